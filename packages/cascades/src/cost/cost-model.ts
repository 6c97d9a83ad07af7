import type { PhysicalJoinType, PhysicalOperator } from '../plan/physical-plan.js';
import type { SortKey } from '../scalar/scalar.js';

/** The input or output of a step, over all partitions. */
export interface RelationShape {
  readonly rows: number;
  /** The columns that later steps read. */
  readonly columnCount: number;
  /** The bytes of those columns in one row. */
  readonly width: number;
  /** The FROM items beneath, sorted. */
  readonly aliases: readonly string[];
}

/** An operator that the search is considering. Fields are computed when they are read. */
export interface CostStep {
  readonly operator: PhysicalOperator['operator'];
  /** Set for every join, and cheaper to read than `details`. */
  readonly joinType: PhysicalJoinType | undefined;
  /** The equalities between a join's sides, and 0 for other operators. */
  readonly keyCount: number;
  /** The share of a join's first input that passes filters made from the second's keys. 1 if it can make none. */
  readonly filterShare: number;
  /** The operator as the plan would state it. */
  readonly details: PhysicalOperator;
  readonly output: RelationShape;
  /** In the order of the plan's children. A join holds its second input in memory. */
  readonly inputs: readonly RelationShape[];
  /** The rows that it reads from a table: all for a scan, and those that the index finds for an index. */
  readonly tableRows: number;
  /** The `callCost` of all its calls to a table, or the cost that a custom operator's rule gave. */
  readonly declaredCost: number;
  /** Of a scan of files: the nanoseconds to decode its columns in all of them. */
  readonly decodingCost?: number;
  readonly partitions: number;
  /** The share of the output's rows in the busiest partition: 1 unless they are spread, and higher for skewed keys. */
  readonly outputShare: number;
  /** The same for an input. */
  inputShare(position: number): number;
  /** The order in which an input arrives, as far as the operator asks for one. */
  inputOrder(position: number): readonly SortKey[];
}

/** Gives the cost of one operator without its inputs: a number that is not negative. A plan costs the sum. */
export interface CostModel {
  (step: CostStep): number;
  /**
   * For an engine whose joins push filters down their first input: the part of a step's cost that stays however few rows
   * stream through it. With this, a join is credited with the rest of that input's cost for the rows that it filters.
   */
  readonly fixedCost?: ((step: CostStep) => number) | undefined;
}
