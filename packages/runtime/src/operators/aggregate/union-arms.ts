import type { AggregateOperator, IdSource, PlanNode } from '@planisphere/cascades';
import { type Phases, splitAll } from './split.js';

/** With fewer, grouping twice costs more than storing the arms does. */
const MIN_ROWS_A_GROUP = 8;

/** A grouping that each arm of a UNION ALL can stream into, so that only its groups are stored. */
export interface ArmGrouping {
  readonly node: AggregateOperator & PlanNode;
  readonly phases: Phases;
  /** The filters and projections between the union and the grouping, lowest first. */
  readonly between: readonly PlanNode[];
}

/** `above` has the nodes that the union's rows stream through, lowest first. */
export function armGrouping(above: readonly PlanNode[], ids: IdSource): ArmGrouping | undefined {
  const position = above.findIndex(({ operator }) => operator !== 'Project' && operator !== 'Filter');
  const node: PlanNode | undefined = above[position];
  if (node?.operator !== 'HashAggregate') return undefined;
  if (MIN_ROWS_A_GROUP * node.estimatedRows > node.children[0].estimatedRows) return undefined;
  const phases = splitAll(node.aggregates, ids);
  return phases && { node, phases, between: above.slice(0, position) };
}
