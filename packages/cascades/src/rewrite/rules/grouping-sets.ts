import { aggregate, distinctColumns, nullLike, project } from '../../algebra/builders.js';
import type { IdSource } from '../../algebra/id-source.js';
import type { Arm, GroupingSets, LogicalPlan } from '../../algebra/logical-plan.js';
import { ownColumns } from '../../algebra/plan-structure.js';
import { copyArm } from '../../algebra/rename-columns.js';
import { constant } from '../../scalar/constant.js';
import type { AggregateCall, Assignment, Column } from '../../scalar/scalar.js';
import { partition } from '../expressions.js';
import type { Rule } from '../rule.js';
import { sharePlan } from '../shares/share-plan.js';
import { splitAggregates } from './aggregate.js';

/** Coarser groups are stored for this many sets or more. For fewer, storing them costs more than it saves. */
const MIN_SETS_FOR_SHARE = 3;

/** Rows from which sets can be computed: by grouping with `aggregates`, and then applying each of `results` in turn. */
interface Stage {
  readonly rows: LogicalPlan;
  readonly aggregates: readonly AggregateCall[];
  readonly results: readonly (readonly Assignment[])[];
}

/**
 *     SELECT a, sum(x) FROM t GROUP BY ROLLUP (a, b)
 *       =>  WITH g AS (SELECT a, b, sum(x) AS s FROM t GROUP BY a, b)
 *           SELECT a, sum(s) FROM g GROUP BY a, b UNION ALL ... GROUP BY a UNION ALL SELECT NULL, sum(s) FROM g
 *
 * Every set's groups are unions of the finest ones, and in a long ROLLUP of those of the set before it.
 * If an aggregate cannot be merged, the sets share the input instead.
 */
export const lowerGroupingSets: Rule<GroupingSets> = {
  name: 'LowerGroupingSets',
  required: true,
  on: ['groupingSets'],
  apply(plan, { ids }) {
    const arms: Arm[] = [];
    const lower = (sets: readonly number[], source: Stage): LogicalPlan => {
      const keys = keysOf(plan, sets);
      const grouped = groupPartially(source, keys, ids);
      const shared = sharePlan('groups', grouped.rows, ids);
      const stage = { ...grouped, rows: shared.reader };
      const [finest, coarser] = partition(sets, (set) => keysOf(plan, [set]).length === keys.length);
      const goesOn =
        grouped !== source && coarser.length >= MIN_SETS_FOR_SHARE && keysOf(plan, coarser).length < keys.length;
      for (const set of goesOn ? finest : sets) arms.push(copyArm(groupOneSet(plan, set, stage), ids));
      return shared.around(goesOn ? lower(coarser, stage) : { kind: 'unionAll', arms, columns: ownColumns(plan) });
    };
    return lower([...plan.sets.keys()], { rows: plan.input, aggregates: plan.aggregates, results: [] });
  },
};

/** The input columns of the sets at the given positions. */
function keysOf(plan: GroupingSets, sets: readonly number[]): Column[] {
  return distinctColumns(sets.flatMap((set) => plan.sets[set].map((position) => plan.keys[position].input)));
}

/** The stage itself if its aggregates cannot be merged. */
function groupPartially(stage: Stage, keys: readonly Column[], ids: IdSource): Stage {
  const steps = splitAggregates(stage.aggregates, ids);
  if (!steps) return stage;
  return {
    rows: aggregate(stage.rows, keys, steps.partials),
    aggregates: steps.finals,
    results: [steps.results, ...stage.results],
  };
}

function groupOneSet(plan: GroupingSets, set: number, { rows, aggregates, results }: Stage): Arm {
  const keys = plan.keys.map(({ input, output }, position) => ({
    column: output,
    value: plan.sets[set].includes(position) ? input : nullLike(output),
  }));
  const labels = [...keys, { column: plan.setIndex, value: constant(set, plan.setIndex.type) }];
  const groups = aggregate(rows, keysOf(plan, [set]), aggregates);
  return { plan: [...results, labels].reduce<LogicalPlan>(project, groups), columns: ownColumns(plan) };
}
