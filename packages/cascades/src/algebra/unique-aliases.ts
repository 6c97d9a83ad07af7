import { nameKey } from '../catalog/names.js';
import type { LogicalPlan } from './logical-plan.js';
import { inputsOf, mapInputs } from './plan-structure.js';

/** Tells apart the FROM items that share an alias, as PostgreSQL's EXPLAIN does: `t`, `t_1`, `t_2`. */
export function withUniqueAliases(root: LogicalPlan): LogicalPlan {
  const taken = new Set<string>();
  let items = 0;
  const plans = [root];
  for (const plan of plans) {
    if ('alias' in plan) {
      taken.add(nameKey(plan.alias));
      items++;
    } else for (const input of inputsOf(plan)) plans.push(input);
  }
  if (taken.size === items) return root;

  const lastSuffix = new Map<string, number>();
  const visit = (plan: LogicalPlan): LogicalPlan => {
    if (!('alias' in plan)) return mapInputs(plan, visit);
    const key = nameKey(plan.alias);
    let suffix = (lastSuffix.get(key) ?? -1) + 1;
    while (suffix > 0 && taken.has(`${key}_${suffix}`)) suffix++;
    lastSuffix.set(key, suffix);
    return suffix === 0 ? plan : { ...plan, alias: `${plan.alias}_${suffix}` };
  };
  return visit(root);
}
