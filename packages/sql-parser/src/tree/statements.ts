import type { Expression, OrderItem, TypeName } from './expressions.js';
import type { AlterPartitions, CreatePartition, Partitioning } from './partitions.js';
import type { FileLocation, FileReference, FromItem, Query, SelectItem, WithClause } from './queries.js';
import type { Located, Name, QualifiedName } from './source.js';
import type { CancelQuery, WorkloadDefinition } from './workloads.js';

/** Any statement. */
export type Statement =
  | Query
  | Insert
  | Update
  | Delete
  | Truncate
  | Copy
  | CreateTable
  | CreateTableAs
  | CreatePartition
  | CreateView
  | CreateIndex
  | CreateSchema
  | AlterTable
  | AlterPartitions
  | Redistribute
  | Repartition
  | CancelRedistribution
  | Comment
  | Drop
  | Explain
  | Analyze
  | SetOption
  | Show
  | ShowTables
  | Describe
  | TransactionControl
  | WorkloadDefinition
  | CancelQuery;

/** `INSERT INTO table (columns) query`. */
export interface Insert extends Located {
  readonly kind: 'insert';
  readonly with: WithClause | undefined;
  readonly table: QualifiedName;
  readonly columns: readonly Name[];
  /** Undefined for `DEFAULT VALUES`. */
  readonly source: Query | undefined;
  readonly returning: readonly SelectItem[];
}

/** `UPDATE table SET ... [FROM ...] [WHERE ...]`. */
export interface Update extends Located {
  readonly kind: 'update';
  readonly with: WithClause | undefined;
  readonly table: QualifiedName;
  readonly alias: Name | undefined;
  /** `SET (a, b) = (1, 2)` is read as two assignments. */
  readonly assignments: readonly Assignment[];
  readonly from: readonly FromItem[];
  readonly where: Expression | undefined;
  readonly returning: readonly SelectItem[];
}

/** `column = value`. */
export interface Assignment {
  readonly column: Name;
  readonly value: Expression;
}

/** `DELETE FROM table [USING ...] [WHERE ...]`. */
export interface Delete extends Located {
  readonly kind: 'delete';
  readonly with: WithClause | undefined;
  readonly table: QualifiedName;
  readonly alias: Name | undefined;
  readonly using: readonly FromItem[];
  readonly where: Expression | undefined;
  readonly returning: readonly SelectItem[];
}

/** `TRUNCATE a, b [CASCADE]`. */
export interface Truncate extends Located {
  readonly kind: 'truncate';
  readonly tables: readonly QualifiedName[];
  readonly cascade: boolean;
}

/** `COPY table (columns) FROM 'path'`, or `COPY table TO 'path'` where a query may replace the table. */
export interface Copy extends Located {
  readonly kind: 'copy';
  readonly direction: 'from' | 'to';
  readonly subject: CopyTable | Query;
  readonly path: string;
  /** The older `WITH CSV HEADER DELIMITER '|'` gives the same options as the parenthesized form. */
  readonly options: readonly Option[];
}

/** The table of a `COPY`. */
export interface CopyTable extends Located {
  readonly kind: 'table';
  readonly table: QualifiedName;
  readonly columns: readonly Name[];
}

/** An option of `COPY` or `EXPLAIN`. */
export interface Option extends Located {
  /** In lower case. */
  readonly name: string;
  /** A string, number or word (in lower case) as text; a list of names; undefined when the name stands alone. */
  readonly value: string | readonly Name[] | undefined;
}

/** `CREATE TABLE name (...)`. */
export interface CreateTable extends Located {
  readonly kind: 'createTable';
  readonly table: QualifiedName;
  readonly orReplace: boolean;
  readonly ifNotExists: boolean;
  readonly temporary: boolean;
  readonly columns: readonly ColumnDefinition[];
  /** All of them in the order written, those declared on a column included. */
  readonly constraints: readonly Constraint[];
  readonly distribution: Distribution | undefined;
  readonly partitioning?: Partitioning | undefined;
  /** Of `CREATE EXTERNAL TABLE`, which need not list its columns. */
  readonly location?: FileLocation;
}

/** A column of `CREATE TABLE`. */
export interface ColumnDefinition extends Located {
  readonly name: Name;
  readonly type: TypeName;
  readonly notNull: boolean;
  readonly default: Expression | undefined;
  /** `GENERATED ... AS IDENTITY`. */
  readonly identity?: 'always' | 'by default';
}

/** A constraint on a table. */
export type Constraint = KeyConstraint | ForeignKeyConstraint | CheckConstraint;

/** What every constraint has. */
export interface ConstraintBase extends Located {
  readonly name: Name | undefined;
  /** False after `NOT ENFORCED`. */
  readonly enforced: boolean;
}

/** `PRIMARY KEY (columns)` or `UNIQUE (columns)`. */
export interface KeyConstraint extends ConstraintBase {
  readonly kind: 'primaryKey' | 'unique';
  readonly columns: readonly Name[];
}

/** `FOREIGN KEY (columns) REFERENCES table (columns)`. Cascading actions are refused as unsupported. */
export interface ForeignKeyConstraint extends ConstraintBase {
  readonly kind: 'foreignKey';
  readonly columns: readonly Name[];
  readonly referencedTable: QualifiedName;
  /** Empty for the primary key. */
  readonly referencedColumns: readonly Name[];
}

/** `CHECK (condition)`. */
export interface CheckConstraint extends ConstraintBase {
  readonly kind: 'check';
  readonly condition: Expression;
}

/** `DISTRIBUTED BY (columns)`, `DISTRIBUTED REPLICATED` or `DISTRIBUTED RANDOMLY`. */
export type Distribution =
  { readonly kind: 'hash'; readonly columns: readonly Name[] } | { readonly kind: 'replicated' | 'random' };

/** `CREATE TABLE name (columns) AS query [WITH NO DATA]`. */
export interface CreateTableAs extends Located {
  readonly kind: 'createTableAs';
  readonly table: QualifiedName;
  readonly orReplace: boolean;
  readonly ifNotExists: boolean;
  readonly temporary: boolean;
  readonly columns: readonly Name[];
  readonly query: Query;
  readonly withData: boolean;
  readonly distribution: Distribution | undefined;
  readonly partitioning?: Partitioning | undefined;
}

/** `CREATE [OR REPLACE] VIEW name (columns) AS query`. */
export interface CreateView extends Located {
  readonly kind: 'createView';
  readonly view: QualifiedName;
  readonly orReplace: boolean;
  readonly ifNotExists: boolean;
  readonly temporary: boolean;
  readonly columns: readonly Name[];
  readonly query: Query;
}

/** `CREATE [UNIQUE] INDEX [name] ON table (keys) [WHERE ...]`. */
export interface CreateIndex extends Located {
  readonly kind: 'createIndex';
  readonly name: Name | undefined;
  readonly unique: boolean;
  readonly ifNotExists: boolean;
  readonly table: QualifiedName;
  readonly keys: readonly OrderItem[];
  readonly where: Expression | undefined;
}

/** `ALTER TABLE name ADD constraint, ...`. Other alterations are refused as unsupported. */
export interface AlterTable extends Located {
  readonly kind: 'alterTable';
  readonly table: QualifiedName;
  readonly ifExists: boolean;
  readonly addedConstraints: readonly Constraint[];
}

/** `DROP TABLE`, `VIEW` or `INDEX`. */
export interface Drop extends Located {
  readonly kind: 'drop';
  readonly object: 'table' | 'view' | 'index';
  readonly names: readonly QualifiedName[];
  readonly ifExists: boolean;
  readonly cascade: boolean;
}

/** `EXPLAIN (options) statement`. `EXPLAIN ANALYZE VERBOSE` gives the options of those names. */
export interface Explain extends Located {
  readonly kind: 'explain';
  readonly options: readonly Option[];
  readonly statement: Statement;
}

/** `ANALYZE [tables]`, also after `VACUUM`. */
export interface Analyze extends Located {
  readonly kind: 'analyze';
  readonly tables: readonly QualifiedName[];
}

/** `CREATE SCHEMA [IF NOT EXISTS] name`. */
export interface CreateSchema extends Located {
  readonly kind: 'createSchema';
  readonly ifNotExists: boolean;
  readonly name: Name;
}

/** `COMMENT ON object name IS 'text'`. */
export interface Comment extends Located {
  readonly kind: 'comment';
  readonly object: 'table' | 'view' | 'column' | 'index' | 'schema';
  readonly name: QualifiedName;
  /** Undefined for `IS NULL`. */
  readonly text: string | undefined;
}

/** `SET name = value`, `SET name TO value` or `RESET name`. */
export interface SetOption extends Located {
  readonly kind: 'set';
  readonly name: Name;
  /** As text, a list joined by commas; undefined for `DEFAULT` and `RESET`. */
  readonly value: string | undefined;
}

/** `SHOW name`, or `SHOW ALL` without one. */
export interface Show extends Located {
  readonly kind: 'show';
  readonly name: Name | undefined;
}

/** `SHOW TABLES`. */
export interface ShowTables extends Located {
  readonly kind: 'showTables';
}

/** `DESCRIBE query`. `DESCRIBE t` has the table's name as its subject. */
export interface Describe extends Located {
  readonly kind: 'describe';
  readonly subject: Query | FileReference | { readonly kind: 'table'; readonly table: QualifiedName };
}

/** `ALTER TABLE name SET distribution`. */
export interface Redistribute extends Located {
  readonly kind: 'redistribute';
  readonly table: QualifiedName;
  readonly ifExists: boolean;
  readonly distribution: Distribution;
}

/** `ALTER DATABASE SET PARTITIONS = count`. */
export interface Repartition extends Located {
  readonly kind: 'repartition';
  /** As written. */
  readonly count: string;
}

/** `ALTER {TABLE name | DATABASE} CANCEL REDISTRIBUTION`. */
export interface CancelRedistribution extends Located {
  readonly kind: 'cancelRedistribution';
  readonly table: QualifiedName | undefined;
  readonly ifExists: boolean;
}

/** `BEGIN`, `COMMIT` or `ROLLBACK`, in any of their spellings. */
export interface TransactionControl extends Located {
  readonly kind: 'transaction';
  readonly action: 'begin' | 'commit' | 'rollback';
  /** Of `BEGIN READ ONLY`. */
  readonly readOnly: boolean;
}
