import { scannedColumns } from '../algebra/derive-dependencies.js';
import type { Scan } from '../algebra/logical-plan.js';
import type { Column, Scalar } from '../scalar/scalar.js';
import type { PhysicalExpression } from '../search/physical-expression.js';
import type { Distribution, PhysicalOperator, PlanNode } from './physical-plan.js';

const ARBITRARY: Distribution = { kind: 'arbitrary' };

/** Where a node's rows lie. That meets what was required of it, and may say more. */
export function deliveredDistribution(
  operator: PhysicalOperator,
  expression: PhysicalExpression,
  children: readonly PlanNode[],
): Distribution {
  const required = expression.goal.required.distribution;
  const [logical] = expression.output.expressions;
  const isScan = operator.operator === 'Scan' || operator.operator === 'IndexScan';
  if (isScan && logical.kind === 'scan' && expression.partitions > 1) return storedAs(logical.scan);
  if (required.kind === 'single' || required.kind === 'replicated') return { kind: required.kind };
  if (operator.operator === 'Hash') return { kind: 'hashed', columns: operator.keys };
  if ('keys' in required && (required.kind === 'hashed' || operator.operator === 'UnionAll')) {
    if (required.keys.every(isColumn)) return { kind: 'hashed', columns: required.keys };
  }
  return placingChild(operator, children)?.distribution ?? ARBITRARY;
}

function isColumn(scalar: Scalar): scalar is Column {
  return scalar.kind === 'column';
}

function storedAs(scan: Scan): Distribution {
  const { distribution } = scan.table;
  if (distribution.kind !== 'hashed') return distribution;
  const columns = scannedColumns(scan, distribution.columns);
  return columns ? { kind: 'hashed', columns } : ARBITRARY;
}

/** The child whose rows stay where they are and keep their values. */
function placingChild(operator: PhysicalOperator, children: readonly PlanNode[]): PlanNode | undefined {
  if (operator.operator === 'UnionAll') return undefined;
  if (operator.operator === 'Share') return children[1];
  if (!('type' in operator) || operator.operator === 'LookupJoin') return children[0];
  if (operator.type === 'full') return undefined;
  return operator.type.startsWith('right') || children[0].distribution.kind === 'replicated'
    ? children[1]
    : children[0];
}
