import type { Option, SetOption, Show, Span, TransactionControl } from '@planisphere/sql-parser';
import type { LogicalQuery } from '../algebra/logical-plan.js';
import type { Catalog } from '../catalog/catalog.js';
import type { TableDefinition, TableDistribution } from '../catalog/table.js';

/** A query, or `DESCRIBE` or `SHOW TABLES`, which are queries over constants. */
export interface BoundQuery {
  readonly kind: 'query';
  readonly query: LogicalQuery;
}

/** Any CREATE, ALTER or DROP that runs no query. To apply it: drop, create, alter, and publish `catalog`. */
export interface SchemaChange {
  readonly kind: 'schemaChange';
  readonly catalog: Catalog;
  readonly dropped: readonly TableDefinition[];
  readonly created: readonly TableDefinition[];
  /** New definitions of tables that keep their columns and rows. The rows must be checked against new constraints. */
  readonly altered: readonly TableDefinition[];
}

/** `CREATE TABLE AS`: a change that creates `table`, then an insert into it. */
export interface BoundCreateTableAs {
  readonly kind: 'createTableAs';
  readonly change: SchemaChange;
  readonly table: TableDefinition;
  readonly query: LogicalQuery;
}

/** The query gives every column of the table, in order and with its type. */
export interface BoundInsert {
  readonly kind: 'insert';
  readonly table: TableDefinition;
  /** The positions of the identity columns that take their next numbers. The query gives NULL for them. */
  readonly numbered: readonly number[];
  readonly query: LogicalQuery;
}

/** The query gives each row to change once: its `ROW_ID`, then its values for the `assigned` columns. */
export interface BoundUpdate {
  readonly kind: 'update';
  readonly table: TableDefinition;
  /** The positions of the columns that `SET` names. */
  readonly assigned: readonly number[];
  /** Of `ADD PARTITION`, whose rows only move: it is applied after the query has run, and before they do. */
  readonly change?: SchemaChange;
  readonly query: LogicalQuery;
}

/** The query gives the `ROW_ID` of each row to remove, once. */
export interface BoundDelete {
  readonly kind: 'delete';
  readonly table: TableDefinition;
  /** Of `DROP PARTITION`: it is applied after the query has run. */
  readonly change?: SchemaChange;
  readonly query: LogicalQuery;
}

/** No table outside `tables` has an enforced foreign key to one of them. */
export interface BoundTruncate {
  readonly kind: 'truncate';
  readonly tables: readonly TableDefinition[];
}

/** `COPY ... FROM`. Columns that the file lacks take their defaults. */
export interface BoundCopy {
  readonly kind: 'copy';
  readonly table: TableDefinition;
  /** For each field of the file, its position in the table. */
  readonly columns: readonly number[];
  readonly path: string;
  /** As written: the reader of the format checks them. */
  readonly options: readonly Option[];
  readonly span: Span;
}

/** `EXPLAIN` of a statement that runs a query. The options are as written. */
export interface BoundExplain {
  readonly kind: 'explain';
  readonly options: readonly Option[];
  readonly statement: BoundQuery | BoundCreateTableAs | BoundInsert | BoundUpdate | BoundDelete;
}

/** `ANALYZE`, of every table when it names none. */
export interface BoundAnalyze {
  readonly kind: 'analyze';
  readonly tables: readonly TableDefinition[];
}

/** `ALTER TABLE ... SET DISTRIBUTED` or `ALTER DATABASE SET PARTITIONS`: where rows are to lie. */
export type BoundRedistribution =
  | { readonly kind: 'redistribute'; readonly table: TableDefinition; readonly distribution: TableDistribution }
  | { readonly kind: 'repartition'; readonly partitions: number };

/** `CANCEL REDISTRIBUTION`, of one table or of all. */
export interface BoundCancelRedistribution {
  readonly kind: 'cancelRedistribution';
  readonly table: TableDefinition | undefined;
}

/** A statement with its names and types resolved. Those that name nothing in the catalog stay as they were parsed. */
export type BoundStatement =
  | BoundQuery
  | SchemaChange
  | BoundCreateTableAs
  | BoundInsert
  | BoundUpdate
  | BoundDelete
  | BoundTruncate
  | BoundCopy
  | BoundExplain
  | BoundAnalyze
  | BoundRedistribution
  | BoundCancelRedistribution
  | SetOption
  | Show
  | TransactionControl;
