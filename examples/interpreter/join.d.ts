import {
  type HashJoinOperator,
  type LookupJoinOperator,
  type NestedLoopJoinOperator,
  type Row,
} from 'planisphere/cascades';
import type { Relation } from './interpreter.js';
export declare function groupBy(rows: readonly Row[], keyOf: (row: Row) => string): Map<string, Row[]>;
/** A hash join. Without keys all right rows share one bucket, which makes it a nested loop. */
export declare function join(
  node: HashJoinOperator | NestedLoopJoinOperator | LookupJoinOperator,
  left: Relation,
  right: Relation,
): Relation;
