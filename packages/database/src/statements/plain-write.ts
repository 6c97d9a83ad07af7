import type { LogicalPlan } from '@planisphere/cascades';
import type { Planned } from './write-rows.js';

function sourceOf(plan: LogicalPlan): LogicalPlan {
  return plan.kind === 'project' || plan.kind === 'filter' ? sourceOf(plan.input) : plan;
}

/** Whether a statement updates or deletes what one scan finds. No estimate changes such a plan, so none is worth its time. */
export function isPlainWrite({ kind, query }: Planned): boolean {
  return (kind === 'update' || kind === 'delete') && sourceOf(query.plan).kind === 'scan';
}
