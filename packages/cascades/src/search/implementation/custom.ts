import { aggregate, filter, project } from '../../algebra/builders.js';
import type { LogicalPlan } from '../../algebra/logical-plan.js';
import { ownColumns, scalarsOf } from '../../algebra/plan-structure.js';
import type {
  CustomProposal,
  LogicalStep,
  OperatorRule,
  PhysicalProperty,
  Properties,
} from '../../engine/operator-rule.js';
import { PlanisphereError } from '../../errors.js';
import { type Expression, inputGroups } from '../../memo/expression.js';
import type { Group } from '../../memo/group.js';
import { withoutKeys } from '../../memo/join-predicate.js';
import { stepSql } from '../../output/sql/to-sql.js';
import type { CustomOperator } from '../../plan/physical-plan.js';
import { SINGLE } from '../../properties/distribution.js';
import { satisfiesOrder } from '../../properties/order.js';
import { hasProperties, type Requirement, withProperties } from '../../properties/requirement.js';
import { columnsOf } from '../../scalar/traversal.js';
import { StatedExpression } from '../physical-expression.js';
import type { Goal } from '../rule.js';

/** Offers what the caller's own rules propose for an expression. */
export function offerCustomOperators(rules: readonly OperatorRule[], expression: Expression, goal: Goal): void {
  const { group, required, search } = goal;
  const { order, properties = {} } = required;
  const matching = rules.filter((rule) => rule.on.includes(expression.kind) && search.isEnabled(rule));
  if (matching.length === 0 || required.distribution.kind !== 'single') return;
  const plan = planOf(expression, group);
  const inputs = expression.kind === 'join' ? [expression.left, expression.right] : inputGroups(expression);
  const step: LogicalStep = {
    plan,
    columns: group.liveColumns,
    output: group,
    inputs,
    get sql() {
      return stepSql(plan, search.memo.estimatorSearch.sharedDefinition, group.liveColumns);
    },
  };
  for (const rule of matching) {
    const proposal = rule.implement(step, { order, properties });
    if (!proposal || !delivers(proposal.delivers ?? {}, required)) continue;
    if (proposal.inputs && proposal.inputs.length !== inputs.length) {
      refuse(rule.name, `states ${proposal.inputs.length} inputs for a step that has ${inputs.length}`);
    }
    const requirements =
      proposal.inputs?.map((wanted, position) => toRequirement(rule, wanted, inputs[position])) ?? [];
    const isLeaf = requirements.length === 0;
    const columns = {
      reads: isLeaf ? [] : scalarsOf(plan).flatMap(columnsOf),
      defines: isLeaf ? step.columns : ownColumns(plan),
    };
    offer(goal, rule.name, proposal, columns, isLeaf ? [] : inputs, requirements);
  }
}

/** Offers the enforcer of each of the caller's properties that the goal requires. */
export function enforceProperties(known: readonly PhysicalProperty[], goal: Goal): void {
  const { group, required } = goal;
  const wanted = Object.entries(required.properties ?? {});
  for (const [name, value] of wanted) {
    const proposal = known.find((property) => property.name === name)?.enforce(value, group);
    const others = Object.fromEntries(wanted.filter(([other]) => other !== name));
    if (proposal)
      offer(
        goal,
        name,
        proposal,
        { reads: [], defines: [] },
        [group],
        [withProperties(SINGLE, required.order, others)],
      );
  }
}

function offer(
  goal: Goal,
  name: string,
  { data = null, cost }: CustomProposal,
  columns: Pick<CustomOperator, 'reads' | 'defines'>,
  inputs: readonly Group[],
  requirements: readonly Requirement[],
): void {
  if (!(typeof cost === 'number' && cost >= 0))
    refuse(name, `gave the cost ${cost}; expected a number that is not negative`);
  const details = { operator: 'Custom', name, data, ...columns } as const;
  goal.offer(new StatedExpression(goal, details, inputs, requirements, { declaredCost: cost }));
}

function delivers({ order = [], properties = {} }: Properties, required: Requirement): boolean {
  return satisfiesOrder(order, required.order) && hasProperties(properties, required.properties);
}

function toRequirement(rule: OperatorRule, { order = [], properties = {} }: Properties, input: Group): Requirement {
  const stranger = order.find(({ column }) => !input.produces(column));
  if (stranger) refuse(rule.name, `requires an order on ${stranger.column.name}, which that input does not have`);
  return withProperties(SINGLE, order, properties);
}

/** Only a group's first expression is the operator of the group's own plan. */
function planOf(expression: Expression, group: Group): LogicalPlan {
  switch (expression.kind) {
    case 'join': {
      const { type, left, right, predicate } = expression;
      return { kind: 'join', type, left: left.plan, right: right.plan, ...withoutKeys(predicate) };
    }
    case 'filter':
      return filter(expression.input.plan, expression.conditions);
    case 'project':
      return project(expression.input.plan, expression.assignments);
    case 'aggregate':
      return aggregate(expression.input.plan, expression.keys, expression.aggregates);
    default:
      return group.plan;
  }
}

function refuse(name: string, problem: string): never {
  throw new PlanisphereError('INVALID_ARGUMENT', `the rule ${name} ${problem}`);
}
