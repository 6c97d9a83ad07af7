import { type Database, type Plan, type PlanNode, qError } from '@planisphere/database';
import { shortHash } from '../queries/digest.js';
import type { QueryReport } from './report.js';

function shapeOf(node: PlanNode): unknown {
  return [node.operator, 'type' in node ? node.type : null, node.aliases, node.children.map(shapeOf)];
}

/** Equal for plans with the same operators in the same places, whatever their estimates. */
export function planDigest(plan: Plan): string {
  return shortHash(shapeOf(plan.root));
}

/** Takes a run of its own, since counting rows would slow the timed ones. */
export async function profilePlan(
  db: Database,
  sql: string,
  signal: AbortSignal | undefined,
): Promise<Pick<QueryReport, 'rows' | 'planDigest' | 'intermediateRows' | 'qErrors' | 'peakBytes'>> {
  const { plan, profile, rowCount } = await db.query(sql, [], { signal, profile: true });
  const nodes = [...(profile?.nodes ?? [])];
  return {
    rows: rowCount,
    planDigest: planDigest(plan ?? (await db.explain(sql))),
    intermediateRows: nodes.reduce((sum, [, { rows }]) => sum + rows, 0),
    qErrors: nodes.flatMap(([{ estimatedRows }, { rows, partial }]) => (partial ? [] : qError(estimatedRows, rows))),
    peakBytes: profile?.peakBytes ?? 0,
  };
}
