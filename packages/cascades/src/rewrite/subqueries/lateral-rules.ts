import { filter, join, project } from '../../algebra/builders.js';
import { isEquality } from '../../algebra/derive-dependencies.js';
import type { Join, LogicalPlan } from '../../algebra/logical-plan.js';
import { freeColumns, outputOf, propertiesOf } from '../../algebra/logical-properties.js';
import { mapJoinScalars, mapScalars } from '../../algebra/map-scalars.js';
import { keepsRightColumns, mapInputs, scalarsOf } from '../../algebra/plan-structure.js';
import { mayFail } from '../../functions/calls.js';
import { scalarKey } from '../../scalar/key.js';
import type { Assignment, Scalar } from '../../scalar/scalar.js';
import { mapOperands } from '../../scalar/traversal.js';
import { Inliner, isFunctionOf, reads } from '../expressions.js';
import type { Rule } from '../rule.js';
import { joinUnnested, unnestDependentJoin } from './dependent-join.js';
import { nullUnlessMatched } from './hoister.js';
import { pullUpConditions } from './pull-up.js';
import { separateEmptyValues } from './unnester.js';

/** Whether the right side reads columns of the left. */
function isLateral({ left, right }: Join): boolean {
  const { outer } = propertiesOf(right);
  return !outer.isEmpty && outer.intersects(outputOf(left));
}

/**
 *     l JOIN LATERAL (SELECT l.a / r.b FROM r)  =>  SELECT l.a / r.b FROM l JOIN LATERAL r
 *
 * Above the join both sides' columns are at hand, and only the rows that match are computed.
 */
const liftLateralProject: Rule<Join> = {
  name: 'LiftLateralProject',
  on: ['join'],
  apply(plan, { ids }) {
    const { right, type } = plan;
    if (right.kind !== 'project' || !isLateral(plan)) return undefined;
    const values = right.assignments.map(({ value }) => value);
    const isInTheWay = values.some((value) => mayFail(value) || freeColumns(value).intersects(outputOf(plan.left)));
    if (!isInTheWay && (type === 'left' || type === 'single')) return undefined;
    const inliner = new Inliner(right.assignments);
    if (!scalarsOf(plan).every(inliner.accepts)) return undefined;

    const inlined = { ...mapJoinScalars(plan, inliner.inline), right: right.input };
    if (!keepsRightColumns(type)) return inlined;
    if (type === 'inner') return project(inlined, right.assignments);
    const [marked, guarded] = nullUnlessMatched(right.input, values, ids);
    const assignments = right.assignments.map(({ column }, index) => ({ column, value: guarded[index] }));
    return project({ ...inlined, right: marked }, assignments);
  },
};

/**
 *     l JOIN LATERAL generate_series(1, l.n)  =>  each row of l, repeated n times
 *
 * A series repeats the rows of its input, which can as well be the join.
 */
const liftLateralSeries: Rule<Join> = {
  name: 'LiftLateralSeries',
  on: ['join'],
  apply(plan) {
    const { type, left, right, conditions } = plan;
    if (type !== 'inner' || right.kind !== 'series' || !isLateral(plan)) return undefined;
    return filter({ ...right, input: join('inner', left, right.input, []) }, conditions);
  },
};

/**
 *     l SEMI JOIN LATERAL (r WHERE r.a = l.a AND r.b <> l.b)  =>  l SEMI JOIN r ON r.a = l.a AND r.b <> l.b
 *
 * A filter on the right side and a join condition both choose the right rows that a left row can match.
 */
const pullUpLateralFilter: Rule<Join> = {
  name: 'PullUpLateralFilter',
  on: ['join'],
  apply(plan) {
    if (!isLateral(plan)) return undefined;
    const pulled = pullUpConditions(plan.right, outputOf(plan.left));
    if (pulled.conditions.length === 0) return undefined;
    const ordinary = { ...plan, right: pulled.plan, conditions: [...pulled.conditions, ...plan.conditions] };
    return isLateral(ordinary) ? undefined : ordinary;
  },
};

/**
 *     l JOIN LATERAL q(r.a = l.a + 1)  =>  (SELECT *, a + 1 AS k FROM l) JOIN LATERAL q(r.a = k)
 *
 * The value is fixed for each left row. As a column it is equal to an inner one, so that no domain is needed.
 */
const computeLateralKeys: Rule<Join> = {
  name: 'ComputeLateralKeys',
  on: ['join'],
  apply(plan, { ids }) {
    if (!isLateral(plan)) return undefined;
    const outer = outputOf(plan.left);
    const keys = new Map<string, Assignment>();
    const toKey = (value: Scalar): Scalar => {
      if (value.kind === 'column' || !reads(value, outer) || !isFunctionOf(value, outer)) return value;
      const key = keys.get(scalarKey(value)) ?? { column: ids.column('key', value.type), value };
      keys.set(scalarKey(value), key);
      return key.column;
    };
    const visit = (node: LogicalPlan): LogicalPlan =>
      propertiesOf(node).outer.intersects(outer)
        ? mapScalars(mapInputs(node, visit), (scalar) => (isEquality(scalar) ? mapOperands(scalar, toKey) : scalar))
        : node;
    const right = visit(plan.right);
    return keys.size > 0 ? { ...plan, left: project(plan.left, [...keys.values()]), right } : undefined;
  },
};

/**
 *     l JOIN LATERAL (SELECT count(*) AS n FROM r WHERE r.a = l.a)
 *       =>  SELECT coalesce(n, 0) FROM l LEFT JOIN (SELECT a, count(*) AS n FROM r GROUP BY a) g ON g.a = l.a
 *
 * A left row without a group gets each aggregate's value on empty input.
 */
const decorrelateScalarAggregate: Rule<Join> = {
  name: 'DecorrelateScalarAggregate',
  on: ['join'],
  apply(plan, { ids }) {
    const { left, right, type, conditions } = plan;
    if (type !== 'inner' || right.kind !== 'aggregate' || right.keys.length > 0 || !isLateral(plan)) return undefined;
    const { grouped, restored } = separateEmptyValues(right, ids);
    const joined = joinUnnested(join('left', left, grouped, []), ids, (unnester) => unnester.unnestGroups(grouped));
    return filter(project(joined, restored), conditions);
  },
};

/**
 *     l JOIN LATERAL q(l.a)  =>  l JOIN q(d.a) ON l.a IS NOT DISTINCT FROM d.a,  where d = SELECT DISTINCT a FROM l
 *
 * The right side is computed for all values of the outer columns at once, and each left row picks out its own rows.
 */
const decorrelateJoin: Rule<Join> = {
  name: 'DecorrelateJoin',
  required: true,
  on: ['join'],
  apply: (plan, { ids }) => (isLateral(plan) ? unnestDependentJoin(plan, ids) : undefined),
};

/** After these, the other rules can take it that no join is lateral. */
export const LATERAL_RULES: readonly Rule[] = [
  liftLateralProject,
  liftLateralSeries,
  pullUpLateralFilter,
  computeLateralKeys,
  decorrelateScalarAggregate,
  decorrelateJoin,
];
