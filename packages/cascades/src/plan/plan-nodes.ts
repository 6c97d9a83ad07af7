import { PlanisphereError } from '../errors.js';
import type { PlanNode } from './physical-plan.js';
import type { Plan } from './plan.js';

/** A caller in JavaScript may give a node in place of its plan. */
export function rootOf(plan: Plan): PlanNode {
  if (plan?.root) return plan.root;
  throw new PlanisphereError('INVALID_ARGUMENT', 'expected a whole plan, as optimize gives it');
}

/** A node and all beneath it, parents before their children. */
export function planNodes(root: PlanNode): PlanNode[] {
  const nodes: PlanNode[] = [];
  const visit = (node: PlanNode): void => {
    nodes.push(node);
    node.children.forEach(visit);
  };
  visit(root);
  return nodes;
}
