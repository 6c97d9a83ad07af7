import { OperatorPrinter } from '../plan/operator-printer.js';
import type { PlanNode } from '../plan/physical-plan.js';
import { planNodes, rootOf } from '../plan/plan-nodes.js';
import type { Plan } from '../plan/plan.js';
import { describeEstimates } from '../plan/render-plan.js';

/** Up to 60 characters, ending with a word where one does. */
const LINE = /.{1,60}(?:\s+|$)|.{60}/gsu;

/** Graphviz reads backslashes and character entities in a label. */
function escaped(text: string): string {
  return text
    .replace(/["\\]/g, '\\$&')
    .replaceAll('&', '&amp;')
    .replace(/\p{Cc}/gu, ' ');
}

/** The plan in Graphviz's DOT language, with rows flowing upward. `annotate` adds a line to a node's box. */
export function toDot(plan: Plan, annotate?: (node: PlanNode) => string): string {
  const printer = new OperatorPrinter(rootOf(plan));
  const nodes = planNodes(plan.root);
  const ids = new Map(nodes.map((node, position) => [node, `n${position}`]));
  const statements = nodes.flatMap((node) => {
    const facts = [printer.describe(node), describeEstimates(plan, node, printer), annotate?.(node) ?? ''];
    const lines = facts.flatMap((fact) => fact.match(LINE) ?? []).map((line) => escaped(line.trimEnd()));
    const edges = node.children.map((child) => `${ids.get(node)} -> ${ids.get(child)}`);
    return [`${ids.get(node)} [label="${lines.join('\\n')}"]`, ...edges];
  });
  const settings = ['ordering=out', 'node [shape=box, fontname="sans-serif"]', 'edge [dir=back]'];
  return ['digraph plan {', ...[...settings, ...statements].map((statement) => `  ${statement};`), '}'].join('\n');
}
