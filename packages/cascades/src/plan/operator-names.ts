import type { OperatorName } from './physical-plan.js';

/** Every physical operator. */
export const OPERATOR_NAMES: readonly OperatorName[] = ['Scan', 'IndexScan', 'Values', 'Series', 'Filter', 'Project', 'HashJoin', 'MergeJoin', 'RangeJoin', 'NestedLoopJoin', 'LookupJoin', 'HashAggregate', 'StreamAggregate', 'Window', 'Sort', 'TopN', 'Limit', 'UnionAll', 'Share', 'SharedScan', 'RecursiveUnion', 'Hash', 'Broadcast', 'Gather', 'Custom'];
