import type { OutputColumn } from '../algebra/logical-plan.js';
import type { PlanNode } from './physical-plan.js';

/** How far the search went. */
export interface SearchReport {
  /**
   * `complete`: every join order without needless cross products was considered.
   * `budget`: a join had more pairs than the budget allows. `relations`: a join had too many inputs to count its pairs.
   */
  readonly stopped: 'complete' | 'budget' | 'relations';
  /** The least thorough method that any join of the query fell back to. */
  readonly joinOrder: 'exhaustive' | 'linearized' | 'greedy';
  readonly groups: number;
  readonly joinPairs: number;
}

/** What became of one hint. */
export type HintReport =
  | { readonly hint: string; readonly met: true }
  | { readonly hint: string; readonly met: false; readonly reason: string };

/** An optimized query, as plain JSON. */
export interface Plan {
  readonly root: PlanNode;
  /** The result's columns, in order. Each is among the root's `columns`. */
  readonly outputs: readonly OutputColumn[];
  /** The number of partitions that it was made for. */
  readonly partitions: number;
  readonly search: SearchReport;
  readonly hints: readonly HintReport[];
}
