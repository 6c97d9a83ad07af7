import { PlanisphereError } from '../errors.js';
import type { Group } from '../memo/group.js';
import type { Memo } from '../memo/memo.js';
import type { OperatorName, PlanNode } from '../plan/physical-plan.js';
import { planNodes } from '../plan/plan-nodes.js';

/** The search uses an operator that the engine lacks only when no plan can do without. This then names it. */
export function checkOperators(root: PlanNode, available: ReadonlySet<OperatorName> | undefined): void {
  const lacking = available && planNodes(root).find((node) => !available.has(node.operator));
  if (!lacking) return;
  const place = lacking.aliases.length > 0 ? ` for ${lacking.aliases.join(', ')}` : '';
  throw new PlanisphereError(
    'UNSUPPORTED',
    `the query needs the operator ${lacking.operator}${place}, which the engine lacks`,
  );
}

/** The only reason for a query to have no plan at all is a table that cannot be scanned. */
export function noPlanError(memo: Memo, isReadable: (group: Group) => boolean): PlanisphereError {
  const needs = memo.keyedScans.flatMap(({ group, expression: { scan, access } }) => {
    const key = access.requiredKey.map((position) => scan.table.columns[position].name).join(', ');
    return isReadable(group) ? [] : [`${scan.alias} (${key})`];
  });
  if (needs.length === 0) return new PlanisphereError('INTERNAL', 'the search found no plan');
  return new PlanisphereError(
    'INVALID_QUERY',
    `no plan gives every table its required key; constants or a join must give ${needs.join(' and ')}`,
  );
}
