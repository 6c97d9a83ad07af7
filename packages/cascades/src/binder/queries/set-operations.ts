import type { SetOperation } from '@planisphere/sql-parser';
import type { Arm, LogicalPlan } from '../../algebra/logical-plan.js';
import { cast, commonTypeOf } from '../../scalar/conversion.js';
import type { Scalar } from '../../scalar/scalar.js';
import type { DataType } from '../../types/data-type.js';
import { isUntypedNull, UNTYPED_NULL } from '../expressions/expression.js';
import { at, fail } from '../failures.js';
import { checkLimit } from '../limits.js';
import { type Output, type Relation, valueOf } from '../relation.js';
import type { Binding, Surroundings } from '../scope.js';
import { PlanBuilder } from './plan-builder.js';
import { bindBody } from './query.js';
import { distinctRows } from './select.js';

export function commonTypes(node: SetOperation, inputs: readonly Relation[]): DataType[] {
  const construct = node.operator.toUpperCase();
  const [{ outputs }] = inputs;
  inputs.forEach((input, index) => {
    if (input.outputs.length === outputs.length) return;
    const counts = `${outputs.length} and ${input.outputs.length}`;
    fail('INVALID_QUERY', `the sides of ${construct} have ${counts} columns`, node.inputs[index]);
  });
  const valuesAt = (position: number): Scalar[] => inputs.map((input) => valueOf(input.outputs[position]));
  return at(node, () => outputs.map((_, position) => commonTypeOf(valuesAt(position), construct)));
}

/** The relation as an input whose columns have the given types. */
export function armOf({ plan, outputs }: Relation, types: readonly DataType[], binding: Binding): Arm {
  const builder = new PlanBuilder(plan, { binding });
  const columns = outputs.map((output, position) =>
    builder.column(cast(valueOf(output), types[position]), output.name),
  );
  return { plan: builder.build(), columns };
}

/** New columns with the names of the relation's outputs. */
export function freshOutputs({ outputs }: Relation, types: readonly DataType[], { ids }: Binding): Output[] {
  return outputs.map(({ name }, position) => ({ name, column: ids.column(name, types[position]) }));
}

export function combine(node: SetOperation, inputs: readonly Relation[], binding: Binding): Relation {
  const { operator, all } = node;
  const types = commonTypes(node, inputs);
  const arms = at(node, () => inputs.map((input) => armOf(input, types, binding)));
  const outputs = freshOutputs(inputs[0], types, binding).map((output, position) =>
    inputs.every((input) => isUntypedNull(valueOf(input.outputs[position])))
      ? { ...output, untyped: UNTYPED_NULL }
      : output,
  );
  const columns = outputs.map(({ column }) => column);
  if (operator === 'union') {
    const plan: LogicalPlan = { kind: 'unionAll', arms, columns };
    return { plan: all ? plan : distinctRows(plan, columns), outputs, orderBy: [] };
  }
  const [left, right] = arms;
  return { plan: { kind: 'setOperation', operation: operator, all, left, right, columns }, outputs, orderBy: [] };
}

export function bindSetOperation(node: SetOperation, surroundings: Surroundings): Relation {
  const { binding } = surroundings;
  if (node.operator !== 'union') checkLimit(node.inputs.length, 'inputs to one INTERSECT or EXCEPT', node);
  const inputs = node.inputs.map((input) => bindBody(input, surroundings));
  if (node.operator === 'union') return combine(node, inputs, binding);
  commonTypes(node, inputs);
  return inputs.reduce((left, right) => combine(node, [left, right], binding));
}
