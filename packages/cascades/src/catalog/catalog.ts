import { applySchema } from '../binder/bind.js';
import { readExtensions } from '../binder/descriptions/extensions.js';
import { ProvidedTables } from '../binder/descriptions/provided-tables.js';
import { readSchema } from '../binder/descriptions/schema.js';
import type { DeclaredFunction } from '../functions/declared.js';
import type { OpaqueType } from '../types/data-type.js';
import { checkObject, refuse } from './check-json.js';
import type { CatalogExtensions, SchemaDescription, TableProvider } from './descriptions.js';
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

/** The caller's own types and functions, by the keys of their names. */
export interface Declarations {
  readonly types: ReadonlyMap<string, OpaqueType>;
  readonly functions: ReadonlyMap<string, readonly DeclaredFunction[]>;
}

/** One immutable version of a schema. Names match in any case; `schema.name` is a name like any other. */
export class Catalog {
  static readonly empty = Catalog.declaring({ types: new Map(), functions: new Map() });

  private constructor(
    private readonly byName: ReadonlyMap<string, CatalogEntry>,
    private readonly source: StatisticsSource,
    readonly declarations: Declarations,
    private readonly provided?: ProvidedTables,
    private readonly opened?: ReadonlyMap<string, TableDefinition>,
  ) {}

  /** The schema that a script of CREATE, ALTER and DROP statements leaves, with statistics keyed by table name. */
  static fromSql(
    ddl: string,
    statistics: Readonly<Record<string, TableStatistics>> = {},
    extensions: CatalogExtensions = {},
  ): Catalog {
    if (typeof ddl !== 'string') refuse('the schema', 'must be a string of SQL');
    checkObject(extensions, 'extensions', ['types', 'functions']);
    const catalog = applySchema(Catalog.declaring(readExtensions(extensions, 'extensions')), ddl);
    const known = readStatistics(statistics, catalog.tables());
    return catalog.withStatistics((table) => known.get(table.name));
  }

  /** The schema that plain data describes. All of it is checked at once. */
  static fromObjects(schema: SchemaDescription): Catalog {
    return readSchema(schema, (provider) => Catalog.providing(provider, 'schema'));
  }

  /** A catalog that asks for each table when a query first names it, and keeps the answer. */
  static fromProvider(provider: TableProvider): Catalog {
    if (typeof provider?.table !== 'function') refuse('provider.table', 'must be a function');
    return Catalog.providing(provider, 'provider');
  }

  private static declaring(declarations: Declarations): Catalog {
    return new Catalog(new Map(), () => undefined, declarations);
  }

  private static providing(provider: TableProvider, path: string): Catalog {
    const declarations = readExtensions(provider, path);
    const provided = new ProvidedTables(provider, Catalog.declaring(declarations));
    return new Catalog(new Map(), ({ name }) => provided.statistics(name), declarations, provided);
  }

  entry(name: string): CatalogEntry | undefined {
    const entry = this.byName.get(nameKey(name)) ?? this.provided?.entry(name);
    if (!this.opened || (entry && !(entry.kind === 'table' && entry.definition.files))) return entry;
    const definition = this.opened.get(entry?.definition.name ?? name);
    return definition ? { kind: 'table', definition } : entry;
  }

  /** In the order of their creation. It asks a provider for every table that it lists. */
  entries(): CatalogEntry[] {
    const provided = this.provided?.names().flatMap((name) => this.entry(name) ?? []) ?? [];
    return [...new Set([...provided, ...this.byName.values()])];
  }

  /** The names of the entries of some kinds. It asks a provider for no table. */
  names(...kinds: CatalogEntry['kind'][]): string[] {
    const own = [...this.byName.values()].filter(({ kind }) => kinds.includes(kind));
    const provided = kinds.includes('table') ? (this.provided?.names() ?? []) : [];
    return [...provided, ...own.map(({ definition }) => definition.name)];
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

  /** The statistics of every table, as the JSON that `fromSql` takes. */
  exportStatistics(): Record<string, TableStatistics> {
    return Object.fromEntries(
      this.tables().flatMap((table) => {
        const statistics = this.source(table);
        return statistics ? [[table.name, portable(statistics)]] : [];
      }),
    );
  }

  /** The same schema with other statistics. It takes constant time, and the source is asked on every use. */
  withStatistics(source: StatisticsSource): Catalog {
    return new Catalog(this.byName, source, this.declarations, this.provided, this.opened);
  }

  /** The schema with external tables as their files now are, by their exact names. */
  withFiles(opened: ReadonlyMap<string, TableDefinition> | undefined): Catalog {
    return new Catalog(this.byName, this.source, this.declarations, this.provided, opened);
  }

  /** The schema for a plan with more partitions than the tables have, among which their rows are divided anyhow. */
  unhashed(): Catalog {
    const divided = (table: TableDefinition): TableDefinition =>
      table.distribution.kind === 'hashed' ? { ...table, distribution: { kind: 'arbitrary' } } : table;
    const byName = new Map(this.byName);
    for (const [key, entry] of byName) {
      if (entry.kind === 'table') byName.set(key, { ...entry, definition: divided(entry.definition) });
    }
    const opened = this.opened && new Map([...this.opened].map(([name, table]) => [name, divided(table)]));
    return new Catalog(byName, this.source, this.declarations, this.provided, opened);
  }

  /** The next version, with an entry added or replaced. The binder checks that this is valid. */
  with(entry: CatalogEntry, name = entry.definition.name): Catalog {
    return this.withEntries(new Map(this.byName).set(nameKey(name), entry));
  }

  /** The next version, without an entry that a statement made. The binder checks that nothing depends on it. */
  without(name: string): Catalog {
    const byName = new Map(this.byName);
    byName.delete(nameKey(name));
    return this.withEntries(byName);
  }

  private withEntries(byName: ReadonlyMap<string, CatalogEntry>): Catalog {
    return new Catalog(byName, this.source, this.declarations, this.provided, this.opened);
  }
}

/** `sorted` is a promise about one engine's storage, on which another engine's plans must not rely. */
function portable({ rows, columns = {} }: TableStatistics): TableStatistics {
  const estimates = Object.entries(columns).map(
    ([name, { sorted: _, ...rest }]) => [name, structuredClone(rest)] as const,
  );
  return { rows, columns: Object.fromEntries(estimates) };
}
