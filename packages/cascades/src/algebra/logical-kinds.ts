import type { LogicalPlan } from './logical-plan.js';

/** The kind of every logical operator. */
export const LOGICAL_KINDS: readonly LogicalPlan['kind'][] = [
  'scan',
  'values',
  'series',
  'filter',
  'project',
  'join',
  'aggregate',
  'groupingSets',
  'window',
  'limit',
  'unionAll',
  'setOperation',
  'share',
  'sharedScan',
  'recursiveUnion',
];
