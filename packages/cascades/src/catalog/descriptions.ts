import type { TableStatistics } from './statistics.js';

/** A column as plain data. `type` is written as in SQL, such as `'DECIMAL(15, 2)'`. */
export interface ColumnDescription {
  readonly name: string;
  readonly type: string;
  readonly notNull?: boolean;
}

/** A foreign key as plain data. The optimizer relies on it unless `enforced` is false. */
export interface ForeignKeyDescription {
  readonly columns: readonly string[];
  readonly table: string;
  /** The primary key of `table` when left out. */
  readonly referencedColumns?: readonly string[];
  readonly enforced?: boolean;
}

/** A table as plain data. Its name may be qualified, as in `'sales.orders'`. The optimizer relies on its keys. */
export interface TableDescription {
  readonly name: string;
  readonly columns: readonly ColumnDescription[];
  readonly primaryKey?: readonly string[];
  readonly uniqueKeys?: readonly (readonly string[])[];
  /** Columns that are unique as a rule, without a promise. They inform estimates alone. */
  readonly unenforcedKeys?: readonly (readonly string[])[];
  readonly foreignKeys?: readonly ForeignKeyDescription[];
  /** The columns whose hash places a row, or `'replicated'`. */
  readonly distributedBy?: readonly string[] | 'replicated';
  readonly statistics?: TableStatistics;
}

/** A view as plain data. `columns` renames those of its query. */
export interface ViewDescription {
  readonly name: string;
  readonly columns?: readonly string[];
  readonly sql: string;
}

/** One signature of a scalar function that the caller's engine has. The optimizer never calls it. */
export interface FunctionDescription {
  readonly name: string;
  readonly parameters: readonly string[];
  readonly returns: string;
  /** As in PostgreSQL. Calls of a `volatile` function, the default, are neither merged, copied nor moved. */
  readonly volatility?: 'immutable' | 'stable' | 'volatile';
  /** Whether a NULL argument always gives NULL. */
  readonly strict?: boolean;
}

/** What the caller's engine has beyond the built-in types and functions. */
export interface CatalogExtensions {
  /** Names of opaque types, such as `uuid`: their values can be compared, grouped, sorted and cast to and from text. */
  readonly types?: readonly string[];
  readonly functions?: readonly FunctionDescription[];
}

/** A whole schema as plain data. A view may read the tables, and the views before it. */
export interface SchemaDescription extends CatalogExtensions {
  readonly tables: readonly TableDescription[];
  readonly views?: readonly ViewDescription[];
}

/** The caller's own source of tables. */
export interface TableProvider extends CatalogExtensions {
  /** Asked at most once for each name, as a query or a foreign key spells it. */
  table(name: string): TableDescription | undefined;
  /** For suggestions, and to list the catalog. */
  tableNames?(): readonly string[];
}
