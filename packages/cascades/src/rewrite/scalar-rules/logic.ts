import { isVolatile } from '../../functions/calls.js';
import { constantValue } from '../../scalar/constant.js';
import { scalarKey } from '../../scalar/key.js';
import { and, not, or } from '../../scalar/logic.js';
import type { ComparisonOperator, Constant, Junction, Scalar, UnaryTest } from '../../scalar/scalar.js';
import { BOOLEAN } from '../../types/data-type.js';
import { equalityKeyFor } from '../../types/order.js';
import { conjunctsOf, isConstant, isNullConstant, isPartial } from '../expressions.js';
import type { ScalarRule } from '../rule.js';

const NEGATED_OPERATORS: Partial<Record<ComparisonOperator, ComparisonOperator>> = {
  '=': '<>',
  '<>': '=',
  '<': '>=',
  '<=': '>',
  '>': '<=',
  '>=': '<',
};

/**
 *     p AND (q AND TRUE)  =>  p AND q
 *     p OR TRUE           =>  TRUE
 *
 * These hold in three-valued logic. `p OR NOT p` is not TRUE there, and is left alone.
 */
const simplifyJunction: ScalarRule<Junction> = {
  name: 'SimplifyJunction',
  on: ['and', 'or'],
  apply({ kind, operands }) {
    if (!operands.some((operand) => operand.kind === kind || isConstant(operand))) return undefined;
    const decisive = operands.find((operand) => isConstant(operand) && operand.literal === (kind === 'or'));
    if (decisive) return decisive;
    if (operands.every(isNullConstant)) return operands[0];
    const reducible = operands.some(
      (operand) => operand.kind === kind || (isConstant(operand) && operand.literal !== null),
    );
    return reducible ? (kind === 'and' ? and : or)(operands) : undefined;
  },
};

/**
 *     NOT (a < b OR p)  =>  a >= b AND NOT p
 *
 * De Morgan's laws hold in three-valued logic, and every type is totally ordered, NaN included.
 */
const pushNegation: ScalarRule<UnaryTest> = {
  name: 'PushNegation',
  on: ['not'],
  apply({ operand }) {
    if (operand.kind === 'not') return operand.operand;
    if (operand.kind === 'and') return or(operand.operands.map(not));
    if (operand.kind === 'or') return and(operand.operands.map(not));
    if (operand.kind !== 'comparison') return undefined;
    const operator = NEGATED_OPERATORS[operand.operator];
    return operator && { ...operand, operator };
  },
};

/**
 *     (p AND q) OR (p AND r)  =>  p AND (q OR r)
 *
 * AND distributes over OR. A join condition that every branch repeats becomes one that a hash join can use.
 */
const factorDisjunction: ScalarRule<Junction> = {
  name: 'FactorDisjunction',
  on: ['or'],
  apply({ operands }) {
    if (!operands.some((operand) => operand.kind === 'and')) return undefined;
    const branches = operands.map(conjunctsOf);
    let common = branches[0];
    for (let index = 1; index < branches.length && common.length > 0; index++) {
      const keys = new Set(branches[index].map(scalarKey));
      common = common.filter((conjunct) => keys.has(scalarKey(conjunct)));
    }
    common = common.filter((conjunct) => !isVolatile(conjunct) && !isPartial(conjunct));
    if (common.length === 0) return undefined;
    const commonKeys = new Set(common.map(scalarKey));
    const remainders = branches.map((branch) => and(branch.filter((conjunct) => !commonKeys.has(scalarKey(conjunct)))));
    return and([...common, or(remainders)]);
  },
};

export interface Membership {
  readonly operand: Scalar;
  readonly values: readonly Constant[];
}

/** Reads `a = 1` and `a IN (1, 2)` alike. */
export function membershipOf(scalar: Scalar): Membership | undefined {
  if (scalar.kind === 'in') return scalar;
  if (scalar.kind !== 'comparison' || scalar.operator !== '=') return undefined;
  const { left, right } = scalar;
  return isConstant(right) && right.literal !== null ? { operand: left, values: [right] } : undefined;
}

/**
 *     a = 1 OR a IN (2, 3) OR p  =>  a IN (1, 2, 3) OR p
 *
 * That is what IN means, and it takes one lookup for each row.
 */
const collectInList: ScalarRule<Junction> = {
  name: 'CollectInList',
  on: ['or'],
  apply({ operands }) {
    const lists = new Map<string, Membership[]>();
    const others: Scalar[] = [];
    for (const branch of operands) {
      const membership = membershipOf(branch);
      if (!membership || isVolatile(branch)) others.push(branch);
      else {
        const key = scalarKey(membership.operand);
        if (!lists.get(key)?.push(membership)) lists.set(key, [membership]);
      }
    }
    if (lists.size + others.length === operands.length) return undefined;
    return or([...[...lists.values()].map(unitedList), ...others]);
  },
};

function unitedList(memberships: readonly Membership[]): Scalar {
  const { operand } = memberships[0];
  const keyOf = equalityKeyFor(operand.type);
  const distinct = new Map(
    memberships.flatMap(({ values }) => values).map((value) => [keyOf(constantValue(value)), value]),
  );
  return { kind: 'in', operand, values: [...distinct.values()], type: BOOLEAN };
}

export const LOGIC_RULES: readonly ScalarRule[] = [simplifyJunction, pushNegation, factorDisjunction, collectInList];
