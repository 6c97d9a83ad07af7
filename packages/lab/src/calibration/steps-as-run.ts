import type { CostStep, PlanNode, RelationShape } from '@planisphere/cascades';
import type { Profile } from '@planisphere/database';

/**
 * A plan's steps with the rows that really went through them. A join's filter thins the rows of every operator beneath
 * it, and a fit on the unthinned rows would make those operators look cheap. The model prices only the filter on a scan
 * that a join reads directly, so such a scan keeps the rows that it dropped.
 */
export function stepsAsRun(steps: ReadonlyMap<PlanNode, CostStep>, { nodes }: Profile): CostStep[] {
  const probed = new Set([...steps].flatMap(([node, { joinType }]) => (joinType ? node.children[0] : [])));
  const shapeOf = (node: PlanNode, { rows: estimated, columnCount, width, aliases }: RelationShape): RelationShape => {
    const { rows = estimated, rowsFilteredByJoins = 0 } = nodes.get(node) ?? {};
    return { rows: rows + (probed.has(node) ? rowsFilteredByJoins : 0), columnCount, width, aliases };
  };
  return [...steps].map(([node, step]) => {
    const { operator, joinType, details, tableRows, declaredCost, partitions, outputShare } = step;
    return {
      operator,
      joinType,
      details,
      tableRows,
      declaredCost,
      partitions,
      outputShare,
      output: shapeOf(node, step.output),
      inputs: step.inputs.map((input, position) => shapeOf(node.children[position], input)),
      inputShare: (position) => step.inputShare(position),
      inputOrder: (position) => step.inputOrder(position),
    };
  });
}
