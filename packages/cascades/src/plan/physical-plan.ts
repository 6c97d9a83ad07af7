import type { JoinType, Mark, SourceColumn } from '../algebra/logical-plan.js';
import type { TablePartitioning } from '../catalog/table.js';
import type { AggregateCall, Assignment, Column, Scalar, SortKey, WindowCall } from '../scalar/scalar.js';

/** Where the rows of a step lie among the partitions. */
export type Distribution =
  | { readonly kind: 'hashed'; readonly columns: readonly Column[] }
  | { readonly kind: 'single' | 'replicated' | 'arbitrary' };

/** What every node of a plan has. */
export interface PlanNodeBase {
  readonly children: readonly PlanNode[];
  /** The columns that the node's parent reads. */
  readonly columns: readonly Column[];
  /** The FROM items beneath, sorted. */
  readonly aliases: readonly string[];
  readonly estimatedRows: number;
  /** If an estimator was asked for the node's rows: who gave them, and the id of the step that it was asked about. */
  readonly estimateSource?: string;
  readonly step?: number;
  /** Of the whole subtree. */
  readonly cost: number;
  readonly distribution: Distribution;
  /** The order of its rows, if its parent or the query relies on one. */
  readonly order?: readonly SortKey[];
}

/** A column that is read from a table, with its position and name there. */
export interface TableColumn extends SourceColumn {
  readonly name: string;
}

/** Gives rows in the order in which they are stored. */
export interface ScanOperator {
  readonly operator: 'Scan';
  readonly table: string;
  readonly alias: string;
  readonly reads: readonly TableColumn[];
  readonly conditions: readonly Scalar[];
  /** The positions of the columns whose `sorted` statistic the plan relies on. */
  readonly sortedOn?: readonly number[];
  /** The table's user partitions, of which the conditions and the joins above may rule some out. */
  readonly partitioning?: TablePartitioning;
}

/** A read through one of the indexes that the option `access` declares. */
export interface TableRead {
  readonly table: string;
  readonly alias: string;
  readonly reads: readonly TableColumn[];
  readonly index: string;
  /** What the index answers: `=` or `IN` with constants on leading columns, and then bounds on the next. */
  readonly indexConditions: readonly Scalar[];
}

/** An ordered index gives its rows ascending, with NULLs last. `conditions` are tested on the rows that it finds. */
export interface IndexScanOperator extends TableRead {
  readonly operator: 'IndexScan';
  readonly conditions: readonly Scalar[];
}

/** Its one child is the left side. For each left row, in order, it reads the matching rows of a table. */
export interface LookupJoinOperator extends TableRead {
  readonly operator: 'LookupJoin';
  readonly type: 'inner' | 'left' | 'semi' | 'anti';
  /** Each gives an indexed column, on the right, a value from the left row. */
  readonly keys: readonly JoinKey[];
  /** The source tests these on its own rows. */
  readonly tableConditions: readonly Scalar[];
  /** Checked on each pair of rows. */
  readonly conditions: readonly Scalar[];
}

/** Anything that JSON can hold. */
export type JsonValue = null | boolean | number | string | readonly JsonValue[] | { readonly [key: string]: JsonValue };

/** An operator of your own, from the rule or property called `name`. */
export interface CustomOperator {
  readonly operator: 'Custom';
  readonly name: string;
  readonly data: JsonValue;
  /** The columns that it reads from its children. */
  readonly reads: readonly Column[];
  /** The columns that it gives besides those that it passes on. */
  readonly defines: readonly Column[];
}

/** Each row has a value for each of `defines`, and refers to no column. */
export interface ValuesOperator {
  readonly operator: 'Values';
  readonly defines: readonly Column[];
  readonly rows: readonly (readonly Scalar[])[];
}

/** Repeats each input row `count` times, numbering the copies from 0 in `index`. */
export interface SeriesOperator {
  readonly operator: 'Series';
  readonly count: Scalar;
  readonly index: Column;
}

/** Keeps the rows for which every condition is TRUE. */
export interface FilterOperator {
  readonly operator: 'Filter';
  readonly conditions: readonly Scalar[];
}

/** Adds columns to its input's. */
export interface ProjectOperator {
  readonly operator: 'Project';
  readonly assignments: readonly Assignment[];
}

/** The `right` types keep, or test, the rows of the right child, and do not keep the order of the left. */
export type PhysicalJoinType = JoinType | 'right' | 'rightSemi' | 'rightAnti';

/** An equality between an expression of each child. */
export interface JoinKey {
  readonly left: Scalar;
  readonly right: Scalar;
  /**
   * A NULL key matches nothing (`reject`), or matches NULL (`equal`), or makes a mark NULL as in `IN` (`unknown`).
   * The last is only for the one key of a mark join that has no other condition or test.
   */
  readonly nulls: 'reject' | 'equal' | 'unknown';
}

/** The right child is held in memory, and the left streams past it in order. */
interface JoinOperator {
  readonly type: PhysicalJoinType;
  /** Checked on each pair of rows that the keys or bounds let through. */
  readonly conditions: readonly Scalar[];
  readonly mark?: Mark;
}

/** Holds its right child in a table by the keys, and looks up each left row there. */
export interface HashJoinOperator extends JoinOperator {
  readonly operator: 'HashJoin';
  readonly keys: readonly JoinKey[];
}

/** Both children are sorted ascending on the keys, which are columns that reject NULL. */
export interface MergeJoinOperator extends JoinOperator {
  readonly operator: 'MergeJoin';
  readonly keys: readonly JoinKey[];
}

/** Holds for a pair of rows when `key operator value`; the value is computed from the left row. */
export interface RangeBound {
  readonly operator: '<' | '<=' | '>' | '>=';
  readonly value: Scalar;
}

/** Sorts the right child on `key` itself, and searches it for the rows within each left row's bounds. */
export interface RangeJoinOperator extends JoinOperator {
  readonly operator: 'RangeJoin';
  readonly key: Scalar;
  readonly bounds: readonly RangeBound[];
}

/** Tests every pair of rows. */
export interface NestedLoopJoinOperator extends JoinOperator {
  readonly operator: 'NestedLoopJoin';
}

/** The streaming one needs its input sorted on its keys, in the order listed, and keeps that order. */
export interface AggregateOperator {
  readonly operator: 'HashAggregate' | 'StreamAggregate';
  readonly keys: readonly Column[];
  readonly aggregates: readonly AggregateCall[];
}

/**
 * A `Window` needs its input sorted on `partitionBy`, in any direction, and then on `orderBy`, and keeps that order. A
 * `HashWindow` takes any order, and its functions are all aggregates of whole partitions.
 */
export interface WindowOperator {
  readonly operator: 'Window' | 'HashWindow';
  readonly partitionBy: readonly Column[];
  readonly orderBy: readonly SortKey[];
  readonly functions: readonly WindowCall[];
}

/** Orders each partition's rows. */
export interface SortOperator {
  readonly operator: 'Sort';
  readonly orderBy: readonly SortKey[];
}

/** A sort that keeps only a slice of each partition's rows. */
export interface TopNOperator {
  readonly operator: 'TopN';
  readonly orderBy: readonly SortKey[];
  readonly offset: number;
  readonly count: number;
}

/** Keeps the order of its input. */
export interface LimitOperator {
  readonly operator: 'Limit';
  readonly offset: number;
  readonly count: number | null;
}

/** `arms` has, for each child, the columns that feed `defines`. */
export interface UnionAllOperator {
  readonly operator: 'UnionAll';
  readonly defines: readonly Column[];
  readonly arms: readonly (readonly Column[])[];
}

/** Stores `shared` from its first child, and gives the rows of its second, in their order. */
export interface ShareOperator {
  readonly operator: 'Share';
  readonly id: number;
  readonly name: string;
  readonly shared: readonly Column[];
}

/** Reads its own partition's part of a share, or of a recursive union's last round. */
export interface SharedScanOperator {
  readonly operator: 'SharedScan';
  readonly id: number;
  readonly alias: string;
  readonly reads: readonly SourceColumn[];
}

/** The children are the anchor and the step. */
export interface RecursiveUnionOperator {
  readonly operator: 'RecursiveUnion';
  /** No round need start once this many rows are found. */
  readonly enoughRows?: number;
  readonly id: number;
  readonly distinct: boolean;
  readonly defines: readonly Column[];
  readonly arms: readonly (readonly Column[])[];
}

/** Sends each row to the partition that its keys hash to. Of a replicated input it reads one copy, as all exchanges do. */
export interface HashExchangeOperator {
  readonly operator: 'Hash';
  readonly keys: readonly Column[];
}

/** Sends every row to every partition. */
export interface BroadcastOperator {
  readonly operator: 'Broadcast';
}

/** Brings all rows to one partition. With `orderBy`, it merges parts that are each in that order. */
export interface GatherOperator {
  readonly operator: 'Gather';
  readonly orderBy: readonly SortKey[];
}

/** What a node does, without its children and estimates. */
export type PhysicalOperator =
  | ScanOperator
  | IndexScanOperator
  | LookupJoinOperator
  | CustomOperator
  | ValuesOperator
  | SeriesOperator
  | FilterOperator
  | ProjectOperator
  | HashJoinOperator
  | MergeJoinOperator
  | RangeJoinOperator
  | NestedLoopJoinOperator
  | AggregateOperator
  | WindowOperator
  | SortOperator
  | TopNOperator
  | LimitOperator
  | UnionAllOperator
  | ShareOperator
  | SharedScanOperator
  | RecursiveUnionOperator
  | HashExchangeOperator
  | BroadcastOperator
  | GatherOperator;

/** The name of a physical operator. */
export type OperatorName = PhysicalOperator['operator'];

/** Plain JSON, with all that an engine needs to run it. */
export type PlanNode = PhysicalOperator & PlanNodeBase;
