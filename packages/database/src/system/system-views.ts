import type { ComputedView } from '@planisphere/cascades';
import type { Snapshot } from '@planisphere/storage';
import { historyViews } from '../learning/history.js';
import type { StatementContext } from '../statements/statement-context.js';
import { redistributionsView } from './redistributions.js';
import { skewView } from './skew.js';
import { workloadViews } from './workload-views.js';

/** Every `system.*` view, as one statement sees it. None gives its rows until the statement names it. */
export function systemViews(context: StatementContext, snapshot: Snapshot): ComputedView[] {
  return [
    ...historyViews(() => context.knowledge.history),
    ...workloadViews(context.workload),
    skewView(snapshot),
    redistributionsView(context.store),
  ];
}
