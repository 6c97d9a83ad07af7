import type { Scalar } from '../scalar/scalar.js';
import type { DataType } from '../types/data-type.js';

export interface ColumnDefinition {
  readonly name: string;
  readonly type: DataType;
  readonly notNull: boolean;
  readonly default?: Scalar;
  /** Declared SERIAL. There are no sequences, so every row must be given its number. */
  readonly serial?: true;
}

/** Columns are given by their positions in the table. A key that is not enforced informs estimates alone. */
export interface UniqueKey {
  readonly name: string;
  readonly columns: readonly number[];
  readonly primary: boolean;
  readonly enforced: boolean;
}

export interface ForeignKey {
  readonly name: string;
  readonly columns: readonly number[];
  readonly referencedTable: string;
  readonly referencedColumns: readonly number[];
  readonly enforced: boolean;
}

export interface CheckConstraint {
  readonly name: string;
  /** Its column ids are positions in the table. */
  readonly condition: Scalar;
}

export type TableDistribution =
  | { readonly kind: 'hashed'; readonly columns: readonly number[] }
  | { readonly kind: 'replicated' }
  | { readonly kind: 'arbitrary' };

export interface TableDefinition {
  readonly name: string;
  readonly columns: readonly ColumnDefinition[];
  readonly uniqueKeys: readonly UniqueKey[];
  readonly foreignKeys: readonly ForeignKey[];
  readonly checks: readonly CheckConstraint[];
  readonly distribution: TableDistribution;
}

export interface ViewDefinition {
  readonly name: string;
  readonly columns: readonly Pick<ColumnDefinition, 'name' | 'type'>[];
  /** The text of its query. */
  readonly sql: string;
  /** The tables and views that the query names. */
  readonly dependencies: readonly string[];
}

/** Metadata only. A unique index also gives its table a key of the same name. */
export interface IndexDefinition {
  readonly name: string;
  readonly table: string;
  readonly unique: boolean;
}
