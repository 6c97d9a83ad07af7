import { filter } from '../../algebra/builders.js';
import { ColumnSet } from '../../algebra/column-set.js';
import type { LogicalPlan, Share, SharedScan } from '../../algebra/logical-plan.js';
import { withField } from '../../algebra/map-scalars.js';
import { mapInputs, withPlan } from '../../algebra/plan-structure.js';
import { scalarKey } from '../../scalar/key.js';
import { and, or } from '../../scalar/logic.js';
import type { Scalar } from '../../scalar/scalar.js';
import { replacing } from '../expressions.js';
import type { PlanRule } from '../rule.js';
import { impliedCondition } from '../rules/inference.js';

interface Reader {
  readonly scan: SharedScan;
  readonly conditions: readonly Scalar[];
}

/**
 *     WITH w AS (q) ... w WHERE year = 2001 ... w WHERE year = 2002  =>  WITH w AS (q WHERE year IN (2001, 2002)) ...
 *
 * No reader wants the other rows. Each column gets a condition of its own, which can sink further than one on many.
 */
export const pushFiltersIntoShares: PlanRule = {
  name: 'PushFiltersIntoShares',
  apply(root, context) {
    const readers = new Map<number, Reader[]>();
    const addReader = (scan: SharedScan, conditions: readonly Scalar[]): void => {
      readers.get(scan.id)?.push({ scan, conditions });
    };
    const visit = (plan: LogicalPlan): LogicalPlan => {
      if (plan.kind === 'sharedScan') addReader(plan, []);
      if (plan.kind === 'filter' && plan.input.kind === 'sharedScan') {
        addReader(plan.input, plan.conditions);
        return plan;
      }
      if (plan.kind !== 'share') return mapInputs(plan, visit);

      const own: Reader[] = [];
      readers.set(plan.id, own);
      const body = visit(plan.body);
      const conditions = commonConditions(plan, own);
      if (conditions.length > 0) context.fired(pushFiltersIntoShares);
      const definition = withPlan(plan.definition, visit(context.normalize(filter(plan.definition.plan, conditions))));
      return withField(withField(plan, 'definition', definition), 'body', body);
    };
    return visit(root);
  },
};

function commonConditions({ definition }: Share, readers: readonly Reader[]): Scalar[] {
  if (readers.length === 0 || readers.some(({ conditions }) => conditions.length === 0)) return [];
  const wanted = readers.map(({ scan, conditions }) => {
    const shared = scan.columns.map(({ position }) => definition.columns[position]);
    return replacing(
      scan.columns.map(({ column }) => column),
      shared,
    )(and(conditions));
  });
  return definition.columns.flatMap(({ id }) => {
    const implied = wanted.flatMap((condition) => impliedCondition(condition, ColumnSet.ofId(id)) ?? []);
    if (implied.length < wanted.length) return [];
    return or([...new Map(implied.map((condition) => [scalarKey(condition), condition])).values()]);
  });
}
