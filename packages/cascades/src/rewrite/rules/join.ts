import { filter, project } from '../../algebra/builders.js';
import type { Join, LogicalPlan } from '../../algebra/logical-plan.js';
import { freeColumns, outputOf, propertiesOf } from '../../algebra/logical-properties.js';
import { mapJoinScalars } from '../../algebra/map-scalars.js';
import { scalarsOf } from '../../algebra/plan-structure.js';
import { isVolatile } from '../../functions/calls.js';
import type { Scalar } from '../../scalar/scalar.js';
import { Inliner } from '../expressions.js';
import type { Rule } from '../rule.js';

/** Whether a left row that matches nothing is dropped, so that it may as well be dropped before the join. */
export function dropsUnmatchedLeft({ type }: Join): boolean {
  return type === 'inner' || type === 'semi';
}

/**
 *     l JOIN r ON l.a = r.a AND r.b > 5  =>  l JOIN (r WHERE b > 5) ON l.a = r.a
 *
 * A row that fails a condition on its own side matches nothing, so it can go unless the join keeps such rows.
 */
const pushJoinConditions: Rule<Join> = {
  name: 'PushJoinConditions',
  on: ['join'],
  apply(plan) {
    if (plan.type === 'full' || plan.conditions.length === 0) return undefined;
    const [leftOutput, rightOutput] = [outputOf(plan.left), outputOf(plan.right)];
    const toLeft: Scalar[] = [];
    const toRight: Scalar[] = [];
    const conditions: Scalar[] = [];
    for (const condition of plan.conditions) {
      const columns = freeColumns(condition);
      const side =
        dropsUnmatchedLeft(plan) && !columns.intersects(rightOutput)
          ? toLeft
          : columns.intersects(leftOutput)
            ? undefined
            : toRight;
      (side && !isVolatile(condition) ? side : conditions).push(condition);
    }
    if (conditions.length === plan.conditions.length) return undefined;
    return { ...plan, left: filter(plan.left, toLeft), right: filter(plan.right, toRight), conditions };
  },
};

/**
 *     l JOIN r ON random() < 0.5  =>  l JOIN r WHERE random() < 0.5
 *
 * It is evaluated once for each pair either way, and a filter is not reordered with the joins.
 */
const liftVolatileConditions: Rule<Join> = {
  name: 'LiftVolatileConditions',
  required: true,
  on: ['join'],
  apply(plan) {
    if (plan.type !== 'inner' || !plan.conditions.some(isVolatile)) return undefined;
    const conditions = plan.conditions.filter((condition) => !isVolatile(condition));
    return filter({ ...plan, conditions }, plan.conditions.filter(isVolatile));
  },
};

/**
 *     t, (VALUES (1)) v(a)  =>  SELECT t.*, 1 AS a FROM t
 *
 * Each row meets the same one row.
 */
const inlineConstantRow: Rule<Join> = {
  name: 'InlineConstantRow',
  on: ['join'],
  apply({ type, left, right, conditions }) {
    if (type !== 'inner') return undefined;
    const inline = (row: LogicalPlan, other: LogicalPlan): LogicalPlan | undefined => {
      if (row.kind !== 'values' || row.rows.length !== 1 || row.rows[0].some(isVolatile)) return undefined;
      return filter(
        project(
          other,
          row.columns.map((column, position) => ({ column, value: row.rows[0][position] })),
        ),
        conditions,
      );
    };
    return inline(right, left) ?? inline(left, right);
  },
};

/**
 *     (SELECT a + 1 AS c FROM t JOIN u) JOIN r  =>  SELECT a + 1 AS c FROM t JOIN u JOIN r
 *
 * The value is the same before and after a join that passes its inputs on, and joins that touch can be reordered.
 */
const liftProjectAboveJoin: Rule<Join> = {
  name: 'LiftProjectAboveJoin',
  on: ['join'],
  apply(plan) {
    if (plan.type === 'full') return undefined;
    return liftProject(plan, 'left') ?? (plan.type === 'inner' ? liftProject(plan, 'right') : undefined);
  },
};

function liftProject(plan: Join, side: 'left' | 'right'): LogicalPlan | undefined {
  const lifted = plan[side];
  if (lifted.kind !== 'project' || !(coversJoin(lifted) || lifted.input.kind === 'values')) return undefined;
  const { accepts, inline } = new Inliner(lifted.assignments);
  if (lifted.assignments.some(({ value }) => isVolatile(value)) || !scalarsOf(plan).every(accepts)) return undefined;
  return project({ ...mapJoinScalars(plan, inline), [side]: lifted.input }, lifted.assignments);
}

function coversJoin(plan: LogicalPlan): boolean {
  return plan.kind === 'project' ? coversJoin(plan.input) : plan.kind === 'join';
}

/**
 *     (WITH w AS (...) q) JOIN r  =>  WITH w AS (...) q JOIN r
 *
 * A share may be computed anywhere above its readers, and joins that touch can be reordered.
 */
export const liftShareAboveJoin: Rule<Join> = {
  name: 'LiftShareAboveJoin',
  on: ['join'],
  apply(plan) {
    const { left, right } = plan;
    if (left.kind === 'share') return { ...left, body: { ...plan, left: left.body } };
    const canRise = right.kind === 'share' && !propertiesOf(right.definition.plan).outer.intersects(outputOf(left));
    return canRise ? { ...right, body: { ...plan, right: right.body } } : undefined;
  },
};

export const JOIN_RULES: readonly Rule[] = [
  pushJoinConditions,
  liftVolatileConditions,
  inlineConstantRow,
  liftProjectAboveJoin,
];
