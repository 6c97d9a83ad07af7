import type { TableDefinition } from '../catalog/table.js';
import type { AggregateCall, Assignment, Column, Scalar, SortKey, WindowCall } from '../scalar/scalar.js';

/** The position of a hidden BIGINT column that identifies a stored row, for UPDATE and DELETE. */
export const ROW_ID = -1;

/** A column that is read from a position in a table or a shared result. */
export interface SourceColumn {
  readonly column: Column;
  readonly position: number;
}

/** Reads some columns of a table. */
export interface Scan {
  readonly kind: 'scan';
  readonly table: TableDefinition;
  readonly alias: string;
  readonly columns: readonly SourceColumn[];
}

/** Without rows it is the empty relation; with one row and no columns, a SELECT without FROM. */
export interface Values {
  readonly kind: 'values';
  readonly columns: readonly Column[];
  readonly rows: readonly (readonly Scalar[])[];
}

/** Repeats each input row `count` times (none if NULL), numbering the copies from 0 in the BIGINT `index`. */
export interface Series {
  readonly kind: 'series';
  readonly input: LogicalPlan;
  readonly count: Scalar;
  readonly index: Column;
}

/** Keeps the rows for which every condition is TRUE. */
export interface Filter {
  readonly kind: 'filter';
  readonly input: LogicalPlan;
  readonly conditions: readonly Scalar[];
}

/** Adds columns computed from the input's. The input's own pass through; those that nobody reads cost nothing. */
export interface Project {
  readonly kind: 'project';
  readonly input: LogicalPlan;
  readonly assignments: readonly Assignment[];
}

/**
 * `single` is a left join that fails if a left row has two matches. `semi` and `anti` give left columns only.
 * `mark` gives each left row once, with a boolean.
 */
export type JoinType = 'inner' | 'left' | 'full' | 'single' | 'semi' | 'anti' | 'mark';

/** `column` says whether the row has a match; with a `test`, it is the three-valued OR of the test over the matches. */
export interface Mark {
  readonly column: Column;
  readonly test?: Scalar;
}

/** Before decorrelation, the right side may refer to the left's columns (LATERAL). */
export interface Join {
  readonly kind: 'join';
  readonly type: JoinType;
  readonly left: LogicalPlan;
  readonly right: LogicalPlan;
  readonly conditions: readonly Scalar[];
  readonly mark?: Mark;
}

/** The keys keep their ids. Without keys it gives exactly one row; without aggregates it is DISTINCT. */
export interface Aggregate {
  readonly kind: 'aggregate';
  readonly input: LogicalPlan;
  readonly keys: readonly Column[];
  readonly aggregates: readonly AggregateCall[];
}

/** Made by the binder, and lowered to plain aggregates by the rewrites. */
export interface GroupingSets {
  readonly kind: 'groupingSets';
  readonly input: LogicalPlan;
  /** Each output has a new id, because it is NULL in the sets that leave its input out. */
  readonly keys: readonly { readonly input: Column; readonly output: Column }[];
  /** Positions in `keys`. */
  readonly sets: readonly (readonly number[])[];
  /** An INTEGER: the position in `sets` of the set that made the row. */
  readonly setIndex: Column;
  readonly aggregates: readonly AggregateCall[];
}

/** Adds one column for each function. */
export interface Window {
  readonly kind: 'window';
  readonly input: LogicalPlan;
  readonly partitionBy: readonly Column[];
  readonly orderBy: readonly SortKey[];
  readonly functions: readonly WindowCall[];
}

/** A slice of the input in the given order. An order without a slice is a requirement on the query, not an operator. */
export interface Limit {
  readonly kind: 'limit';
  readonly input: LogicalPlan;
  readonly orderBy: readonly SortKey[];
  readonly offset: number;
  readonly count: number | null;
}

/** An input, and which of its columns feed its parent's, by position and with the same types. */
export interface Arm {
  readonly plan: LogicalPlan;
  readonly columns: readonly Column[];
}

/** The rows of every arm, in new columns. */
export interface UnionAll {
  readonly kind: 'unionAll';
  readonly arms: readonly Arm[];
  readonly columns: readonly Column[];
}

/** Made by the binder, and lowered to joins by the rewrites. */
export interface SetOperation {
  readonly kind: 'setOperation';
  readonly operation: 'intersect' | 'except';
  readonly all: boolean;
  readonly left: Arm;
  readonly right: Arm;
  readonly columns: readonly Column[];
}

/** Computes `definition` once, for the shared scans in `body`, and gives the rows of `body`. */
export interface Share {
  readonly kind: 'share';
  readonly id: number;
  readonly name: string;
  readonly definition: Arm;
  readonly body: LogicalPlan;
  /** What MATERIALIZED or NOT MATERIALIZED asked for. */
  readonly materialized?: boolean;
}

/** Reads an enclosing share, or the rows that an enclosing recursive union found in its last round. */
export interface SharedScan {
  readonly kind: 'sharedScan';
  readonly id: number;
  readonly alias: string;
  readonly columns: readonly SourceColumn[];
  /** Positions on which no two of the shared rows agree. */
  readonly key?: readonly number[];
}

/** The rows of `anchor`, then those that `step` makes of the last round, until a round finds none. */
export interface RecursiveUnion {
  readonly kind: 'recursiveUnion';
  readonly id: number;
  readonly distinct: boolean;
  readonly anchor: Arm;
  readonly step: Arm;
  /** No round need start once this many rows are found. */
  readonly enoughRows?: number;
  readonly columns: readonly Column[];
}

/** What a query computes, whatever the algorithms. */
export type LogicalPlan =
  | Scan
  | Values
  | Series
  | Filter
  | Project
  | Join
  | Aggregate
  | GroupingSets
  | Window
  | Limit
  | UnionAll
  | SetOperation
  | Share
  | SharedScan
  | RecursiveUnion;

/** A column of the result, under the name that the query gives it. */
export interface OutputColumn {
  readonly name: string;
  readonly column: Column;
}

/** What the binder gives the rewrites, and the rewrites give the search. */
export interface LogicalQuery {
  readonly plan: LogicalPlan;
  readonly outputs: readonly OutputColumn[];
  readonly orderBy: readonly SortKey[];
}
