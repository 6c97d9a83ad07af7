import type { FileLocation } from '../binder/referenced-files.js';
import type { Constant, Scalar } from '../scalar/scalar.js';
import type { DataType } from '../types/data-type.js';

/** A column of a table. Its default reads no column. */
export interface ColumnDefinition {
  readonly name: string;
  readonly type: DataType;
  readonly notNull: boolean;
  readonly default?: Scalar;
  /** Whether `INSERT` numbers the rows: always, or when it gives the column no value, as for SERIAL. */
  readonly identity?: 'always' | 'by default';
}

/** Columns are given by their positions in the table. A key that is not enforced informs estimates alone. */
export interface UniqueKey {
  readonly name: string;
  readonly columns: readonly number[];
  readonly primary: boolean;
  readonly enforced: boolean;
}

/** Columns by position, in this table and in the referenced one. A key that is not enforced informs estimates alone. */
export interface ForeignKey {
  readonly name: string;
  readonly columns: readonly number[];
  readonly referencedTable: string;
  readonly referencedColumns: readonly number[];
  readonly enforced: boolean;
}

/** A condition that no row makes FALSE. */
export interface CheckConstraint {
  readonly name: string;
  /** Its column ids are positions in the table. */
  readonly condition: Scalar;
}

/** Where the rows lie among partitions: by the hash of some columns, in all of them, or anywhere. */
export type TableDistribution =
  | { readonly kind: 'hashed'; readonly columns: readonly number[] }
  | { readonly kind: 'replicated' }
  | { readonly kind: 'arbitrary' };

/**
 * A range includes `from` and excludes `to`, and is unbounded where one is absent. One of the kind `below` starts
 * where the range beneath it ends. The default partition has the values that no other has.
 */
export type UserPartition = { readonly name: string } & (
  | { readonly kind: 'below'; readonly to?: Constant | undefined }
  | { readonly kind: 'between'; readonly from?: Constant | undefined; readonly to?: Constant | undefined }
  | { readonly kind: 'list'; readonly values: readonly Constant[] }
  | { readonly kind: 'default' }
);

/** How `PARTITION BY` divides a table's rows, by the value of the column at one position. */
export interface TablePartitioning {
  readonly method: 'range' | 'list';
  readonly column: number;
  readonly partitions: readonly UserPartition[];
}

/** An external table's files. The optional fields are known once they have been opened. */
export interface TableFiles extends FileLocation {
  readonly format?: string;
  /** The positions of the columns that `key=value` folders give. */
  readonly partitionColumns?: readonly number[];
}

/** A table with its names resolved, as a catalog holds it and a scan refers to it. */
export interface TableDefinition extends Lifetime {
  readonly name: string;
  readonly columns: readonly ColumnDefinition[];
  readonly uniqueKeys: readonly UniqueKey[];
  readonly foreignKeys: readonly ForeignKey[];
  readonly checks: readonly CheckConstraint[];
  readonly distribution: TableDistribution;
  readonly partitioning?: TablePartitioning;
  /** Where the rows of an external table lie. */
  readonly files?: TableFiles;
}

/** A named query, which is bound again in each statement that reads it. */
export interface ViewDefinition extends Lifetime {
  readonly name: string;
  readonly columns: readonly Pick<ColumnDefinition, 'name' | 'type'>[];
  /** The text of its query. */
  readonly sql: string;
  /** The tables and views that the query names. */
  readonly dependencies: readonly string[];
  /** The files that the query names. */
  readonly files?: readonly FileLocation[];
  /** Of a view over files, whose columns may change: how many of them it names itself. */
  readonly namedColumns?: number;
  /** Of a view that `PARTITION OF` made: the table whose partition of the same name it shows. */
  readonly partitionOf?: string;
}

/** Metadata only. A unique index also gives its table a key of the same name. */
export interface IndexDefinition {
  readonly name: string;
  readonly table: string;
  readonly unique: boolean;
}

/** How long a table or a view lasts. */
export interface Lifetime {
  /** Of a temporary one in a durable database: the opening of the database with which it ends. */
  readonly session?: string;
}
