import { OperatorPrinter } from './operator-printer.js';
import type { PlanNode } from './physical-plan.js';
import { rootOf } from './plan-nodes.js';
import type { Plan, SearchReport } from './plan.js';

/** The plan as an indented tree, one line for each node. `annotate` adds to the end of a node's line. */
export function renderPlan(plan: Plan, annotate?: (node: PlanNode) => string): string {
  const lines = treeLines(plan, rootOf(plan), (node) => node.children, annotate);
  if (plan.search.stopped !== 'complete') lines.push(whyStopped(plan.search));
  for (const hint of plan.hints) if (!hint.met) lines.push(`Hint ${hint.hint} is not met: ${hint.reason}`);
  return lines.join('\n');
}

/** The lines for a part of a plan. */
export function treeLines(
  plan: Plan,
  top: PlanNode,
  childrenOf: (node: PlanNode) => readonly PlanNode[],
  annotate?: (node: PlanNode) => string,
): string[] {
  const printer = new OperatorPrinter(plan.root);
  const lines: string[] = [];
  const render = (node: PlanNode, branch: string, indent: string): void => {
    const estimates = `(${describeEstimates(plan, node, printer)})`;
    const note = annotate?.(node);
    lines.push(`${branch}${printer.describe(node)}  ${estimates}${note ? `  ${note}` : ''}`);
    childrenOf(node).forEach((child, position, { length }) => {
      if (position === length - 1) render(child, `${indent}└─ `, `${indent}   `);
      else render(child, `${indent}├─ `, `${indent}│  `);
    });
  };
  render(top, '', '');
  return lines;
}

export function describeEstimates(plan: Plan, node: PlanNode, printer: OperatorPrinter): string {
  const placement = plan.partitions > 1 ? `, ${printer.distribution(node.distribution)}` : '';
  const source = node.estimateSource === undefined ? '' : ` by ${node.estimateSource}`;
  return `rows ${figure(node.estimatedRows)}${source}, cost ${figure(node.cost)}${placement}`;
}

function figure(value: number): string {
  return value < 1e12 ? String(Math.round(value)) : value.toExponential(2);
}

function whyStopped({ stopped, joinOrder }: SearchReport): string {
  const reason = stopped === 'budget' ? 'more pairs than the budget' : 'too many inputs for an exhaustive search';
  return `Join order is ${joinOrder}: a join has ${reason}.`;
}
