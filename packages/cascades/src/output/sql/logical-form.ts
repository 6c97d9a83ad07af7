import { aggregate, filter, project } from '../../algebra/builders.js';
import type { Arm, JoinType, LogicalPlan, Mark, SourceColumn } from '../../algebra/logical-plan.js';
import type { ColumnDefinition, TableDefinition } from '../../catalog/table.js';
import type { JoinKey, PhysicalJoinType, PlanNode, TableRead } from '../../plan/physical-plan.js';
import { compare } from '../../scalar/conversion.js';
import type { Scalar } from '../../scalar/scalar.js';
import { refuseSql } from './words.js';

type JoinNode = Extract<PlanNode, { readonly type: PhysicalJoinType }>;

const MIRRORED_TYPES = { right: 'left', rightSemi: 'semi', rightAnti: 'anti' } as const;

/** What a subtree computes, with its joins in the same order. Exchanges and sorts leave no trace. */
export function logicalForm(node: PlanNode): LogicalPlan {
  const inputs = node.children.map(logicalForm);
  const [input] = inputs;
  switch (node.operator) {
    case 'Scan':
      return filter(scanOf(node), node.conditions);
    case 'IndexScan':
      return filter(scanOf(node), [...node.indexConditions, ...node.conditions]);
    case 'LookupJoin':
      return joinOf(node, input, filter(scanOf(node), [...node.indexConditions, ...node.tableConditions]));
    case 'HashJoin':
    case 'MergeJoin':
    case 'RangeJoin':
    case 'NestedLoopJoin':
      return joinOf(node, input, inputs[1]);
    case 'Values':
      return { kind: 'values', columns: node.defines, rows: node.rows };
    case 'Series':
      return { kind: 'series', input, count: node.count, index: node.index };
    case 'Filter':
      return filter(input, node.conditions);
    case 'Project':
      return project(input, node.assignments);
    case 'HashAggregate':
    case 'StreamAggregate':
      return aggregate(input, node.keys, node.aggregates);
    case 'Window':
    case 'HashWindow':
      return { kind: 'window', input, partitionBy: node.partitionBy, orderBy: node.orderBy, functions: node.functions };
    case 'TopN':
    case 'Limit': {
      const orderBy = node.operator === 'TopN' ? node.orderBy : (node.children[0].order ?? []);
      return { kind: 'limit', input, orderBy, offset: node.offset, count: node.count };
    }
    case 'UnionAll':
      return { kind: 'unionAll', columns: node.defines, arms: armsOf(inputs, node.arms) };
    case 'RecursiveUnion': {
      const [anchor, step] = armsOf(inputs, node.arms);
      return { kind: 'recursiveUnion', id: node.id, distinct: node.distinct, anchor, step, columns: node.defines };
    }
    case 'Share':
      return {
        kind: 'share',
        id: node.id,
        name: node.name,
        definition: { plan: input, columns: node.shared },
        body: inputs[1],
      };
    case 'SharedScan':
      return { kind: 'sharedScan', id: node.id, alias: node.alias, columns: node.reads };
    case 'Sort':
    case 'Hash':
    case 'Broadcast':
    case 'Gather':
      return input;
    case 'Custom':
      return refuseSql(`the operator ${node.name}`);
  }
}

function armsOf(plans: readonly LogicalPlan[], columns: readonly Arm['columns'][]): Arm[] {
  return plans.map((plan, position) => ({ plan, columns: columns[position] }));
}

/** A scan of a table that has just the columns which are read. */
function scanOf({ table: name, alias, reads }: Pick<TableRead, 'table' | 'alias' | 'reads'>): LogicalPlan {
  const definitions = reads.map(({ name, column }): ColumnDefinition => ({ name, type: column.type, notNull: false }));
  const table: TableDefinition = {
    name,
    columns: definitions,
    uniqueKeys: [],
    foreignKeys: [],
    checks: [],
    distribution: { kind: 'arbitrary' },
  };
  return {
    kind: 'scan',
    table,
    alias,
    columns: reads.map(({ column }, position): SourceColumn => ({ column, position })),
  };
}

function keyCondition({ left, right, nulls }: JoinKey): Scalar {
  return compare(nulls === 'equal' ? 'is not distinct from' : '=', left, right);
}

/** The conditions that a pair of rows must meet, whatever the join's method, and its mark. */
function predicateOf(node: JoinNode): { readonly conditions: readonly Scalar[]; readonly mark?: Mark } {
  const mark = 'mark' in node ? node.mark : undefined;
  const keys = 'keys' in node ? node.keys : [];
  if (mark && keys[0]?.nulls === 'unknown') return { conditions: [], mark: { ...mark, test: keyCondition(keys[0]) } };
  const bounds = 'bounds' in node ? node.bounds.map(({ operator, value }) => compare(operator, node.key, value)) : [];
  return { conditions: [...keys.map(keyCondition), ...bounds, ...node.conditions], ...(mark && { mark }) };
}

function joinOf(node: JoinNode, first: LogicalPlan, second: LogicalPlan): LogicalPlan {
  const join = (type: JoinType, left: LogicalPlan, right: LogicalPlan): LogicalPlan => ({
    kind: 'join',
    type,
    left,
    right,
    ...predicateOf(node),
  });
  const { type } = node;
  const isMirrored = type === 'right' || type === 'rightSemi' || type === 'rightAnti';
  return isMirrored ? join(MIRRORED_TYPES[type], second, first) : join(type, first, second);
}
