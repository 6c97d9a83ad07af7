import { aggregate, distinctColumns, nullLike, project } from '../../algebra/builders.js';
import type { Arm, GroupingSets, LogicalPlan } from '../../algebra/logical-plan.js';
import { ownColumns } from '../../algebra/plan-structure.js';
import { copyArm } from '../../algebra/rename-columns.js';
import { constant } from '../../scalar/constant.js';
import type { AggregateCall, Assignment } from '../../scalar/scalar.js';
import type { Rule } from '../rule.js';
import { sharePlan } from '../shares/share-plan.js';
import { splitAggregates } from './aggregate.js';

/**
 *     SELECT a, sum(x) FROM t GROUP BY ROLLUP (a, b)
 *       =>  WITH finest AS (SELECT a, b, sum(x) AS s FROM t GROUP BY a, b)
 *           SELECT a, sum(s) FROM finest GROUP BY a, b UNION ALL ... GROUP BY a UNION ALL SELECT NULL, sum(s) FROM finest
 *
 * Every set's groups are unions of the finest ones. If an aggregate cannot be merged, the sets share the input instead.
 */
export const lowerGroupingSets: Rule<GroupingSets> = {
  name: 'LowerGroupingSets',
  required: true,
  on: ['groupingSets'],
  apply(plan, { ids }) {
    const steps = splitAggregates(plan.aggregates, ids);
    const allKeys = distinctColumns(plan.keys.map((key) => key.input));
    const shared = sharePlan('groups', steps ? aggregate(plan.input, allKeys, steps.partials) : plan.input, ids);
    const arms = plan.sets.map((_, index) =>
      copyArm(groupOneSet(plan, index, shared.reader, steps?.finals ?? plan.aggregates, steps?.results ?? []), ids),
    );
    return shared.around({ kind: 'unionAll', arms, columns: ownColumns(plan) });
  },
};

function groupOneSet(
  plan: GroupingSets,
  index: number,
  input: LogicalPlan,
  aggregates: readonly AggregateCall[],
  results: readonly Assignment[],
): Arm {
  const set = plan.sets[index];
  const keys = distinctColumns(set.map((position) => plan.keys[position].input));
  const outputs = plan.keys.map((key, position) => ({ column: key.output, value: set.includes(position) ? key.input : nullLike(key.output) }));
  const setIndex = { column: plan.setIndex, value: constant(index, plan.setIndex.type) };
  return { plan: project(aggregate(input, keys, aggregates), [...outputs, setIndex, ...results]), columns: ownColumns(plan) };
}
