import type { Catalog } from '../../catalog/catalog.js';
import type { SchemaDescription, TableDescription, ViewDescription } from '../../catalog/descriptions.js';
import { nameKey } from '../../catalog/names.js';
import type { ColumnStatistics, TableStatistics } from '../../catalog/statistics.js';
import type { TableDefinition, UniqueKey } from '../../catalog/table.js';
import { typeName } from '../../types/type-name.js';

/** The part of a catalog that one optimization uses. */
export class SchemaExcerpt {
  /** The whole catalog, which notes the statistics that are read from it. */
  readonly catalog: Catalog;
  /** Names that a provider answered with a table of another name. */
  readonly synonyms = new Map<string, string>();
  private readonly tables = new Map<string, TableDefinition>();
  private readonly views = new Map<string, ViewDescription>();
  private readonly columnsRead = new Map<string, Map<string, ColumnStatistics>>();

  constructor(
    private readonly whole: Catalog,
    names: readonly string[],
  ) {
    this.catalog = whole.withStatistics((table) => this.watchedStatistics(table.name));
    for (const name of names) this.include(name);
    const parents = [...this.tables.values()].flatMap((table) => table.foreignKeys);
    for (const { referencedTable } of parents) this.include(referencedTable);
  }

  has(table: string): boolean {
    return this.tables.has(this.whole.table(table)?.name ?? table);
  }

  describe(): SchemaDescription {
    const { types, functions } = this.whole.declarations;
    return {
      tables: Array.from(this.tables.values(), (table) => this.describeTable(table)),
      views: [...this.views.values()],
      types: Array.from(types.values(), ({ name }) => name),
      functions: [...functions.values()].flat().map(({ name, parameters, returns, traits }) => ({
        name,
        parameters: parameters.map(typeName),
        returns: typeName(returns),
        ...traits,
      })),
    };
  }

  private include(name: string): void {
    const entry = this.whole.entry(name);
    if (!entry || this.views.has(entry.definition.name)) return;
    if (nameKey(name) !== nameKey(entry.definition.name)) this.synonyms.set(name, entry.definition.name);
    if (entry.kind === 'table') this.tables.set(entry.definition.name, entry.definition);
    if (entry.kind !== 'view') return;
    const view = entry.definition;
    for (const dependency of view.dependencies) this.include(dependency);
    this.views.set(view.name, { name: view.name, columns: view.columns.map((column) => column.name), sql: view.sql });
  }

  private watchedStatistics(table: string): TableStatistics | undefined {
    const statistics = this.whole.statistics(table);
    if (!statistics?.columns) return statistics;
    const read = this.columnsRead.get(table) ?? new Map<string, ColumnStatistics>();
    this.columnsRead.set(table, read);
    const columns = new Proxy(statistics.columns, {
      get(target, name: string) {
        if (Object.hasOwn(target, name)) read.set(name, target[name]);
        return target[name];
      },
    });
    return { rows: statistics.rows, columns };
  }

  private describeTable(table: TableDefinition): TableDescription {
    const { name, uniqueKeys, distribution } = table;
    const keys = (isWanted: (key: UniqueKey) => boolean): string[][] =>
      uniqueKeys.filter(isWanted).map((key) => columnNames(table, key.columns));
    const rows = this.whole.statistics(name)?.rows;
    return {
      name,
      columns: table.columns.map(({ name, type, notNull }) => ({
        name,
        type: typeName(type),
        ...(notNull && { notNull }),
      })),
      primaryKey: keys((key) => key.enforced && key.primary)[0],
      uniqueKeys: keys((key) => key.enforced && !key.primary),
      unenforcedKeys: keys((key) => !key.enforced),
      foreignKeys: table.foreignKeys.flatMap(({ columns, referencedTable, referencedColumns, enforced }) => {
        const parent = this.tables.get(referencedTable);
        if (!parent) return [];
        return [
          {
            columns: columnNames(table, columns),
            table: parent.name,
            referencedColumns: columnNames(parent, referencedColumns),
            enforced,
          },
        ];
      }),
      distributedBy:
        distribution.kind === 'hashed'
          ? columnNames(table, distribution.columns)
          : distribution.kind === 'replicated'
            ? 'replicated'
            : undefined,
      statistics:
        rows === undefined ? undefined : { rows, columns: Object.fromEntries(this.columnsRead.get(name) ?? []) },
    };
  }
}

function columnNames(table: TableDefinition, positions: readonly number[]): string[] {
  return positions.map((position) => table.columns[position].name);
}
