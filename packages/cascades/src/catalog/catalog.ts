import { applySchema } from '../binder/bind.js';
import { nameKey } from './names.js';
import { readStatistics } from './read-statistics.js';
import type { TableStatistics } from './statistics.js';
import type { IndexDefinition, TableDefinition, ViewDefinition } from './table.js';

/** Gives a table's statistics when the optimizer first needs them. Columns are keyed by their declared spelling. */
export type StatisticsSource = (table: TableDefinition) => TableStatistics | undefined;

/** Tables, views and indexes share one namespace. */
export type CatalogEntry =
  | { readonly kind: 'table'; readonly definition: TableDefinition }
  | { readonly kind: 'view'; readonly definition: ViewDefinition }
  | { readonly kind: 'index'; readonly definition: IndexDefinition };

/** One immutable version of a schema. Names match in any case; `schema.name` is a name like any other. */
export class Catalog {
  static readonly empty = new Catalog(new Map(), () => undefined);

  private constructor(
    private readonly byName: ReadonlyMap<string, CatalogEntry>,
    private readonly source: StatisticsSource,
  ) {}

  /** The schema that a script of CREATE, ALTER and DROP statements leaves, with statistics keyed by table name. */
  static fromSql(ddl: string, statistics: Readonly<Record<string, TableStatistics>> = {}): Catalog {
    const catalog = applySchema(Catalog.empty, ddl);
    const known = readStatistics(statistics, catalog.tables());
    return catalog.withStatistics((table) => known.get(table.name));
  }

  entry(name: string): CatalogEntry | undefined {
    return this.byName.get(nameKey(name));
  }

  /** In the order of their creation. */
  entries(): CatalogEntry[] {
    return [...this.byName.values()];
  }

  table(name: string): TableDefinition | undefined {
    const entry = this.entry(name);
    return entry?.kind === 'table' ? entry.definition : undefined;
  }

  tables(): TableDefinition[] {
    return this.entries().flatMap((entry) => (entry.kind === 'table' ? [entry.definition] : []));
  }

  statistics(name: string): TableStatistics | undefined {
    const table = this.table(name);
    return table && this.source(table);
  }

  /** The same schema with other statistics. It takes constant time, and the source is asked on every use. */
  withStatistics(source: StatisticsSource): Catalog {
    return new Catalog(this.byName, source);
  }

  /** The next version, with an entry added or replaced. The binder checks that this is valid. */
  with(entry: CatalogEntry): Catalog {
    return new Catalog(new Map(this.byName).set(nameKey(entry.definition.name), entry), this.source);
  }

  /** The next version, without an entry. The binder checks that nothing depends on it. */
  without(name: string): Catalog {
    const byName = new Map(this.byName);
    byName.delete(nameKey(name));
    return new Catalog(byName, this.source);
  }
}
