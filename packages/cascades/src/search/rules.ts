import type { ExpressionKind, ExpressionOfKind } from '../memo/expression.js';
import { ENFORCERS } from './enforcers.js';
import { aggregateEagerly } from './exploration/eager-aggregation.js';
import { splitAggregateInTwo, splitDistinctAggregate, splitLimit } from './exploration/two-phase.js';
import { hashAggregate, hashWindow, streamAggregate, window } from './implementation/aggregates.js';
import { indexScan, lookupJoin } from './implementation/indexes.js';
import { hashJoin, holdPreservedSide, mergeJoin, nestedLoopJoin, rangeJoin } from './implementation/joins.js';
import { limit, topN } from './implementation/limits.js';
import { filter, project, series } from './implementation/row-operators.js';
import { scan, values } from './implementation/sources.js';
import { recursiveUnion, share, sharedScan, unionAll } from './implementation/unions-and-shares.js';
import type { ExplorationRule, ImplementationRule, SearchRule } from './rule.js';

/** Join orders are not among these: the join enumerator puts them all into the memo at once. */
export const EXPLORATION_RULES: readonly ExplorationRule[] = [
  aggregateEagerly,
  splitDistinctAggregate,
  splitAggregateInTwo,
  splitLimit,
];

/** Of two operators that cost the same, the one whose rule comes first wins. */
export const IMPLEMENTATION_RULES: {
  readonly [Kind in ExpressionKind]: readonly ImplementationRule<ExpressionOfKind[Kind]>[];
} = {
  scan: [scan, indexScan],
  values: [values],
  series: [series],
  filter: [filter],
  project: [project],
  join: [hashJoin, mergeJoin, rangeJoin, nestedLoopJoin, lookupJoin],
  aggregate: [hashAggregate, streamAggregate],
  window: [window, hashWindow],
  limit: [topN, limit],
  unionAll: [unionAll],
  share: [share],
  sharedScan: [sharedScan],
  recursiveUnion: [recursiveUnion],
};

/** Skips an operator once it and some of its inputs cost more than the best plan so far. It never changes the winner. */
export const pruneByCost: SearchRule = { name: 'PruneByCost', optional: true };

const ALL_RULES: readonly SearchRule[] = [
  ...EXPLORATION_RULES,
  ...Object.values(IMPLEMENTATION_RULES).flat(),
  ...ENFORCERS,
  holdPreservedSide,
  pruneByCost,
];

/** The names of the search's rules that `disabledRules` accepts. */
export const OPTIONAL_SEARCH_RULES: readonly string[] = ALL_RULES.filter((rule) => rule.optional).map(
  (rule) => rule.name,
);
