import { filter } from '../../algebra/builders.js';
import type { ColumnSet } from '../../algebra/column-set.js';
import { isEquality } from '../../algebra/derive-dependencies.js';
import type { Join, LogicalPlan } from '../../algebra/logical-plan.js';
import { freeColumns, outputOf } from '../../algebra/logical-properties.js';
import { scalarKey } from '../../scalar/key.js';
import { and, or } from '../../scalar/logic.js';
import type { Column, Scalar } from '../../scalar/scalar.js';
import { conjunctsOf, isFunctionOf, replacing } from '../expressions.js';
import type { Rule, RuleContext } from '../rule.js';
import { testedColumn } from './conditions.js';
import { dropsUnmatchedLeft } from './join.js';

/** Adds to each side whose unmatched rows the join drops the conditions that `infer` finds for it. */
function filterSides(plan: Join, infer: (side: LogicalPlan, other: LogicalPlan) => Scalar[]): Join | undefined {
  if (plan.type === 'full' || plan.conditions.length === 0) return undefined;
  const left = dropsUnmatchedLeft(plan) ? filter(plan.left, infer(plan.left, plan.right)) : plan.left;
  const right = filter(plan.right, infer(plan.right, plan.left));
  return left === plan.left && right === plan.right ? undefined : { ...plan, left, right };
}

/**
 *     (l WHERE a > 5) JOIN r ON l.a = r.a  =>  (l WHERE a > 5) JOIN (r WHERE a > 5) ON l.a = r.a
 *
 * Equal values pass the same comparisons with constants.
 */
const inferAcrossEquality: Rule<Join> = {
  name: 'InferAcrossEquality',
  on: ['join'],
  apply: (plan, context) =>
    filterSides(plan, (side, other) => {
      const inferred: Scalar[] = [];
      for (const condition of plan.conditions) {
        if (!isEquality(condition) || condition.left.kind !== 'column' || condition.right.kind !== 'column') continue;
        const { left, right } = condition;
        const [target, source] = outputOf(side).has(left.id) ? [left, right] : [right, left];
        if (!outputOf(side).has(target.id) || !outputOf(other).has(source.id)) continue;
        const tests = knownTests(other, source);
        if (tests.length > 0)
          inferred.push(...newTests(side, target, tests.map(replacing([source], [target])), context));
      }
      return inferred;
    }),
};

/** A test may be folded away below, where `knownTests` cannot find it, so each is also offered only once. */
function newTests(plan: LogicalPlan, column: Column, tests: readonly Scalar[], context: RuleContext): Scalar[] {
  const known = new Set(knownTests(plan, column).map(scalarKey));
  return tests.filter((test) => !known.has(scalarKey(test)) && context.isFirst(scalarKey(test)));
}

/** The comparisons of an output column with constants that every row of the plan passes. */
function knownTests(plan: LogicalPlan, column: Column): readonly Scalar[] {
  switch (plan.kind) {
    case 'filter': {
      const below = knownTests(plan.input, column);
      const here = plan.conditions.filter((condition) => testedColumn(condition)?.id === column.id);
      return here.length === 0 ? below : below.concat(here);
    }
    case 'project': {
      const source = plan.assignments.find((assignment) => assignment.column.id === column.id)?.value;
      if (!source) return knownTests(plan.input, column);
      return source.kind === 'column' ? knownTests(plan.input, source).map(replacing([source], [column])) : [];
    }
    case 'aggregate':
    case 'window':
    case 'limit':
    case 'series':
      return knownTests(plan.input, column);
    case 'join':
      if (outputOf(plan.left).has(column.id)) return plan.type === 'full' ? [] : knownTests(plan.left, column);
      return plan.type === 'inner' ? knownTests(plan.right, column) : [];
    default:
      return [];
  }
}

/**
 *     l JOIN r ON (l.a = 1 AND r.b = 2) OR (l.a = 3 AND r.b = 4)  =>  the same, with l WHERE a = 1 OR a = 3
 *
 * Whichever branch holds, its conditions on one side hold too.
 */
const inferFromDisjunction: Rule<Join> = {
  name: 'InferFromDisjunction',
  on: ['join'],
  apply(plan, context) {
    const disjunctions = plan.conditions.filter((condition) => condition.kind === 'or' && context.isFirst(condition));
    if (disjunctions.length === 0) return undefined;
    return filterSides(plan, (side) =>
      disjunctions.flatMap(
        (condition) =>
          (freeColumns(condition).isSubsetOf(outputOf(side))
            ? undefined
            : impliedCondition(condition, outputOf(side))) ?? [],
      ),
    );
  },
};

/** A condition on `columns` alone that follows from the given one, and that is safe to try on any row. */
export function impliedCondition(condition: Scalar, columns: ColumnSet): Scalar | undefined {
  if (condition.kind === 'or') {
    const branches: Scalar[] = [];
    for (const branch of condition.operands) {
      const implied = impliedCondition(branch, columns);
      if (!implied) return undefined;
      branches.push(implied);
    }
    return or(branches);
  }
  if (condition.kind === 'and') {
    const parts = conjunctsOf(condition).flatMap((part) => impliedCondition(part, columns) ?? []);
    return parts.length > 0 ? and(parts) : undefined;
  }
  return isFunctionOf(condition, columns) ? condition : undefined;
}

export const INFERENCE_RULES: readonly Rule[] = [inferAcrossEquality, inferFromDisjunction];
