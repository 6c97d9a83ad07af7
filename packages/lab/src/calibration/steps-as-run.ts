import type { CostStep, PlanNode, RelationShape } from '@planisphere/cascades';
import type { Profile } from '@planisphere/database';

/**
 * A plan's steps with the rows that really went through them, so that the weights are fitted apart from any estimate of
 * what join filters save. A join that reads a scan directly is shown the rows that its filter tested there.
 */
export function stepsAsRun(steps: ReadonlyMap<PlanNode, CostStep>, { nodes }: Profile): CostStep[] {
  const shapeOf = (node: PlanNode, shape: RelationShape, dropped = 0): RelationShape => {
    const { columnCount, width, aliases } = shape;
    return { rows: (nodes.get(node)?.rows ?? shape.rows) + dropped, columnCount, width, aliases };
  };
  return [...steps].map(([node, step]) => {
    const { operator, joinType, keyCount, details, tableRows, declaredCost, partitions, outputShare } = step;
    const dropped = (joinType && nodes.get(node.children[0])?.rowsFilteredByJoins) ?? 0;
    const inputs = step.inputs.map((input, at) => shapeOf(node.children[at], input, at === 0 ? dropped : 0));
    return {
      operator,
      joinType,
      keyCount,
      filterShare: dropped > 0 ? 1 - dropped / inputs[0].rows : 1,
      details,
      tableRows,
      declaredCost,
      partitions,
      outputShare,
      output: shapeOf(node, step.output),
      inputs,
      inputShare: (position) => step.inputShare(position),
      inputOrder: (position) => step.inputOrder(position),
    };
  });
}
