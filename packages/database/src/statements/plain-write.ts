import type { LogicalPlan } from '@planisphere/cascades';
import type { Planned } from './write-rows.js';

function sourceOf(plan: LogicalPlan): LogicalPlan {
  return plan.kind === 'project' || plan.kind === 'filter' ? sourceOf(plan.input) : plan;
}

/**
 * Whether a statement inserts values, or updates or deletes what one scan finds. No estimate changes such a plan, and
 * for a write of one row a careful estimate costs more than all the rest.
 */
export function isPlainWrite({ kind, query }: Planned): boolean {
  const source = sourceOf(query.plan).kind;
  return kind === 'insert' ? source === 'values' : (kind === 'update' || kind === 'delete') && source === 'scan';
}
