import { typeName } from '../types/type-name.js';
import { MIRRORED_OPERATORS } from './logic.js';
import type { Comparison, Constant, Scalar } from './scalar.js';
import { operandsOf } from './traversal.js';

const keys = new WeakMap<Scalar, string>();

/** Plans have no key of their own, so two subqueries are equal only when they share the plan object. */
const planNumbers = new WeakMap<object, number>();
let plansSeen = 0;

function planNumber(plan: object): number {
  if (!planNumbers.has(plan)) planNumbers.set(plan, plansSeen++);
  return planNumbers.get(plan) ?? 0;
}

function literalKey({ literal }: Constant): string {
  if (typeof literal === 'string') return JSON.stringify(literal);
  return typeof literal === 'object' && literal !== null
    ? `${literal.months}/${literal.days}/${literal.micros}`
    : String(literal);
}

function comparisonKey({ operator, left, right }: Comparison): string {
  const leftKey = scalarKey(left);
  const rightKey = scalarKey(right);
  return leftKey <= rightKey
    ? `(${leftKey} ${operator} ${rightKey})`
    : `(${rightKey} ${MIRRORED_OPERATORS[operator]} ${leftKey})`;
}

function compositeKey(scalar: Scalar): string {
  switch (scalar.kind) {
    case 'comparison':
      return comparisonKey(scalar);
    case 'and':
    case 'or':
      return `${scalar.kind}(${scalar.operands.map(scalarKey).sort().join()})`;
    case 'call':
      return `${scalar.name}(${scalar.args.map(scalarKey).join()})`;
    case 'cast':
      return `cast(${scalarKey(scalar.operand)},${typeName(scalar.type)})`;
    case 'in':
      return `in(${scalarKey(scalar.operand)},${scalar.values.map(literalKey).sort().join()})`;
    case 'subquery':
      return `${scalar.mode}@${planNumber(scalar.plan)}(${scalarKey(scalar.body)})`;
    default:
      return `${scalar.kind}(${operandsOf(scalar).map(scalarKey).join()})`;
  }
}

/**
 * Text that is equal for scalars that are written alike, whatever the order of a comparison's sides, of the operands of
 * AND and OR, or of an IN list. Calls of a volatile function have equal keys too.
 */
export function scalarKey(scalar: Scalar): string {
  if (scalar.kind === 'column') return `#${scalar.id}`;
  if (scalar.kind === 'constant') return `${literalKey(scalar)}:${typeName(scalar.type)}`;
  let key = keys.get(scalar);
  if (key === undefined) keys.set(scalar, (key = compositeKey(scalar)));
  return key;
}
