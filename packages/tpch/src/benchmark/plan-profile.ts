import type { Database, PlanNode } from '@planisphere/database';
import { shortHash } from '../queries/digest.js';
import type { QueryReport } from './report.js';

function shapeOf(node: PlanNode): unknown {
  return [node.operator, 'type' in node ? node.type : null, node.aliases, node.children.map(shapeOf)];
}

/** Takes a run of its own, since counting rows would slow the timed ones. */
export async function profilePlan(
  db: Database,
  sql: string,
  signal: AbortSignal | undefined,
): Promise<Pick<QueryReport, 'rows' | 'planDigest' | 'intermediateRows'>> {
  const plan = await db.explain(sql);
  const { profile, rowCount } = await db.run(plan, { signal, profile: true });
  const intermediateRows = [...(profile?.nodes.values() ?? [])].reduce((sum, { rows }) => sum + rows, 0);
  return { rows: rowCount, planDigest: shortHash(shapeOf(plan.root)), intermediateRows };
}
