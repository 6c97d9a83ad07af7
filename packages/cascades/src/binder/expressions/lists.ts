import type { Expression, InList, Located, QuantifiedArray } from '@planisphere/sql-parser';
import { constant, constantValue } from '../../scalar/constant.js';
import { cast, commonTypeOf, compare } from '../../scalar/conversion.js';
import { scalarKey } from '../../scalar/key.js';
import { and, not, or } from '../../scalar/logic.js';
import type { Comparison, Constant, Scalar } from '../../scalar/scalar.js';
import { columnsOf } from '../../scalar/traversal.js';
import { isExactType } from '../../types/coercion.js';
import { BOOLEAN, REAL, UNKNOWN } from '../../types/data-type.js';
import { equalityKeyFor } from '../../types/order.js';
import type { Value } from '../../types/value.js';
import { at, fail, failUnsupported } from '../failures.js';
import type { Scope } from '../scope.js';
import { castTo } from './casts.js';
import { applyOperator, bindRow, bindSharedRow, compareRows } from './comparisons.js';
import { bindExpression, isUntyped } from './expression.js';
import { parameterConstant, parameterValue } from './parameters.js';
import { shareOperand } from './shared-operands.js';

const NULL_BOOLEAN = constant(null, BOOLEAN);

/** The constants that are compared with one form of the operand: itself, or a cast of it. */
interface Membership {
  readonly first: Comparison;
  readonly keyOf: (value: Value) => Value;
  readonly values: Map<Value, Constant>;
}

/** The OR of equalities with one operand, in which those with constants become `in` scalars. */
function anyEquality(equalities: readonly Comparison[]): Scalar {
  const memberships = new Map<string, Membership>();
  const others: Scalar[] = [];
  let hasNull = false;
  for (const equality of equalities) {
    const { left, right } = equality;
    if (right.kind !== 'constant') others.push(equality);
    else if (right.literal === null) hasNull = true;
    else {
      const key = scalarKey(left);
      const membership = memberships.get(key) ?? {
        first: equality,
        keyOf: equalityKeyFor(left.type),
        values: new Map(),
      };
      memberships.set(key, membership);
      membership.values.set(membership.keyOf(constantValue(right)), right);
    }
  }
  const tests = [...memberships.values()].map(({ first, values }): Scalar =>
    values.size === 1 ? first : { kind: 'in', operand: first.left, values: [...values.values()], type: BOOLEAN },
  );
  return or([...tests, ...others, ...(hasNull ? [NULL_BOOLEAN] : [])]);
}

function isMember(
  operand: Scalar,
  items: readonly Scalar[],
  placeOf: (index: number) => Located,
  scope: Scope,
): Scalar {
  const needle = isUntyped(operand)
    ? cast(operand, commonTypeOf([operand, ...items], 'IN'))
    : shareOperand(operand, placeOf(0), scope);
  return anyEquality(items.map((item, index) => at(placeOf(index), () => compare('=', needle, item))));
}

/** PostgreSQL reads a list of several exact constants as REALs beside a REAL, though `=` would compare doubles. */
function besideReal(items: readonly Scalar[]): readonly Scalar[] {
  const constants = items.filter((item) => columnsOf(item).length === 0);
  if (constants.length < 2 || constants.some(({ type }) => type.kind === 'double')) return items;
  return items.map((item) => (isExactType(item.type) && columnsOf(item).length === 0 ? cast(item, REAL) : item));
}

export function bindInList({ operand, items }: InList, scope: Scope): Scalar {
  if (operand.kind === 'row') {
    const row = bindSharedRow(operand, scope);
    return or(items.map((item) => at(item, () => compareRows('=', row, bindRow(item, scope), item, scope))));
  }
  const needle = bindExpression(operand, scope);
  const values = items.map((item) => bindExpression(item, scope));
  return isMember(needle, needle.type.kind === 'real' ? besideReal(values) : values, (index) => items[index], scope);
}

const ARRAY_ELEMENT = /\s*(?:"((?:[^"\\]|\\.)*)"\s*|([^,{}"\\\s][^,{}"\\]*))(?:,(?!\s*$)|$)/gsy;

/** The elements of text such as `{1, "a b", NULL}`. */
function parseArrayText(text: string, node: Located): Constant[] {
  const inner = /^\{(.*)\}$/s.exec(text.trim())?.[1].trim();
  const matches = [...(inner ?? '').matchAll(ARRAY_ELEMENT)];
  if (matches.reduce((length, [whole]) => length + whole.length, 0) !== inner?.length) {
    fail('INVALID_VALUE', "an array is written as '{1, 2}' or ARRAY[1, 2]", node);
  }
  return matches.map(([, quoted, bare]) => {
    if (bare === undefined) return constant(quoted.replace(/\\(.)/gs, '$1'), UNKNOWN);
    return constant(bare.trim().toUpperCase() === 'NULL' ? null : bare.trim(), UNKNOWN);
  });
}

/** The elements of an array that is spelt out or passed as a parameter; null for the NULL array. */
function bindArray(node: Expression, scope: Scope): readonly Scalar[] | null {
  if (node.kind === 'array') return node.items.map((item) => bindExpression(item, scope));
  if (node.kind === 'cast' && node.type.array) {
    const elementType = { ...node.type, array: false };
    return bindArray(node.operand, scope)?.map((item) => castTo(item, elementType, scope)) ?? null;
  }
  const passed = node.kind === 'parameter' ? parameterValue(node, scope) : undefined;
  if (Array.isArray(passed)) return passed.map(parameterConstant);
  const value = bindExpression(node, scope);
  if (!isUntyped(value)) failUnsupported('an array that is computed', node);
  return typeof value.literal === 'string' ? parseArrayText(value.literal, node) : null;
}

export function bindQuantifiedArray(node: QuantifiedArray, scope: Scope): Scalar {
  const { operator, quantifier, array } = node;
  const operand = bindExpression(node.operand, scope);
  const items = bindArray(array, scope);
  if (items === null) return NULL_BOOLEAN;
  if (operator === '=' && quantifier === 'any') return isMember(operand, items, () => array, scope);
  if (operator === '<>' && quantifier === 'all') return not(isMember(operand, items, () => array, scope));
  const shared = shareOperand(operand, node, scope);
  const tests = items.map((item) => applyOperator(operator, [shared, item]));
  return quantifier === 'any' ? or(tests) : and(tests);
}
