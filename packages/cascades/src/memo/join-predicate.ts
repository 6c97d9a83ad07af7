import { isEquality } from '../algebra/derive-dependencies.js';
import type { Mark } from '../algebra/logical-plan.js';
import { isVolatile } from '../functions/calls.js';
import type { JoinKey } from '../plan/physical-plan.js';
import { MIRRORED_OPERATORS } from '../scalar/logic.js';
import type { Column, Comparison, Scalar } from '../scalar/scalar.js';
import { columnsOf } from '../scalar/traversal.js';
import { BOOLEAN } from '../types/data-type.js';

/** A join's conditions, with the equalities between its two sides set apart. */
export interface JoinPredicate {
  readonly keys: readonly JoinKey[];
  readonly conditions: readonly Scalar[];
  readonly mark: Mark | undefined;
}

type SideTest = (column: Column) => boolean;

export function splitPredicate(all: readonly Scalar[], mark: Mark | undefined, isLeft: SideTest): JoinPredicate {
  const keys: JoinKey[] = [];
  const conditions: Scalar[] = [];
  for (const condition of all) {
    const equality = isEquality(condition) && acrossSides(condition, isLeft);
    if (!equality) conditions.push(condition);
    else
      keys.push({ left: equality.left, right: equality.right, nulls: equality.operator === '=' ? 'reject' : 'equal' });
  }
  const test = all.length === 0 && mark?.test && acrossSides(mark.test, isLeft);
  if (!test || test.operator !== '=') return { keys, conditions, mark };
  return {
    keys: [{ left: test.left, right: test.right, nulls: 'unknown' }],
    conditions,
    mark: { column: mark.column },
  };
}

/** The condition as a comparison of something from the left side with something from the right, if it is one. */
export function acrossSides(condition: Scalar, isLeft: SideTest): Comparison | undefined {
  if (condition.kind !== 'comparison') return undefined;
  const { operator, left, right } = condition;
  const [first, second] = [sideOf(left, isLeft), sideOf(right, isLeft)];
  if (!first || !second || first === second) return undefined;
  if (first === 'left') return condition;
  return { ...condition, operator: MIRRORED_OPERATORS[operator], left: right, right: left };
}

function sideOf(scalar: Scalar, isLeft: SideTest): 'left' | 'right' | undefined {
  if (scalar.kind === 'column') return isLeft(scalar) ? 'left' : 'right';
  const columns = columnsOf(scalar);
  if (columns.length === 0 || isVolatile(scalar)) return undefined;
  if (columns.every(isLeft)) return 'left';
  return columns.some(isLeft) ? undefined : 'right';
}

export function keyCondition({ left, right, nulls }: JoinKey): Comparison {
  return { kind: 'comparison', operator: nulls === 'equal' ? 'is not distinct from' : '=', left, right, type: BOOLEAN };
}

/** The predicate as a join without keys states it. */
export function withoutKeys({ keys, conditions, mark }: JoinPredicate): { conditions: Scalar[]; mark?: Mark } {
  if (mark && keys[0]?.nulls === 'unknown') {
    return { conditions: [], mark: { column: mark.column, test: keyCondition(keys[0]) } };
  }
  return { conditions: [...keys.map(keyCondition), ...conditions], ...(mark && { mark }) };
}
