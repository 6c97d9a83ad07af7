import { aggregate, exposeAs, project } from '../../algebra/builders.js';
import { ColumnSet } from '../../algebra/column-set.js';
import type { IdSource } from '../../algebra/id-source.js';
import type { Aggregate, LogicalPlan } from '../../algebra/logical-plan.js';
import { columnOf, inputsOf, mapInputs, ownColumns } from '../../algebra/plan-structure.js';
import { copyArm } from '../../algebra/rename-columns.js';
import type { PlanRule } from '../rule.js';
import { splitAggregates } from '../rules/aggregate.js';
import { fuseInputs, type FusedInput } from './fuse-plans.js';
import { sharePlan, type SharedPlan } from './share-plan.js';

/** Each aggregate is compared with this many before it, which keeps the work linear. */
const MAX_CANDIDATES = 32;

/** An aggregate, with the others over the same rows whose groups are the same as its own or coarser. */
interface Family {
  fused: Aggregate;
  readonly head: Aggregate;
  /** For each of the others, how to make its rows from a reader of the fused aggregate. */
  readonly members: Map<Aggregate, (reader: LogicalPlan) => LogicalPlan>;
}

/**
 *     SELECT a, sum(x) FROM q GROUP BY a HAVING sum(x) > (SELECT sum(x) / 100 FROM q)
 *       =>  WITH g AS (SELECT a, sum(x) AS s FROM q GROUP BY a) SELECT * FROM g WHERE s > (SELECT sum(s) / 100 FROM g)
 *
 * Aggregates over the same rows are computed in one pass. What is stored is their groups, which are few.
 */
export const shareAggregates: PlanRule = {
  name: 'ShareAggregates',
  apply(root, context) {
    const { ids } = context;
    const families = findFamilies(root, ids).filter(({ members }) => members.size > 0);
    if (families.length === 0) return root;

    const replacements = new Map<LogicalPlan, LogicalPlan>();
    const shares = families.map((family) => {
      context.fired(shareAggregates);
      return shareFamily(family, replacements, ids);
    });
    const replace = (plan: LogicalPlan): LogicalPlan => replacements.get(plan) ?? mapInputs(plan, replace);
    return context.normalize(shares.reduce<LogicalPlan>((body, shared) => shared.around(body), replace(root)));
  },
};

function findFamilies(root: LogicalPlan, ids: IdSource): Family[] {
  const aggregates: Aggregate[] = [];
  const collect = (plan: LogicalPlan): void => {
    if (plan.kind === 'aggregate') aggregates.push(plan);
    inputsOf(plan).forEach(collect);
  };
  collect(root);

  const families: Family[] = [];
  for (const plan of aggregates.sort((a, b) => b.keys.length - a.keys.length)) {
    const hasJoined = families.slice(-MAX_CANDIDATES).some((family) => admit(family, plan, ids));
    if (!hasJoined) families.push({ fused: plan, head: plan, members: new Map() });
  }
  return families;
}

function admit(family: Family, plan: Aggregate, ids: IdSource): boolean {
  const { keys, aggregates } = family.fused;
  const other = fuseInputs(family.fused, plan);
  const rollUp = other && rollUpFrom(ColumnSet.of(keys), other, ids);
  // Grouping a whole table costs more than a second scan, unless both need the same groups.
  if (!rollUp || (other.input.kind === 'scan' && other.keys.length < keys.length)) return false;
  family.fused = aggregate(other.input, keys, [...aggregates, ...rollUp.stored]);
  const columns = [...other.keys, ...other.aggregates.map(columnOf)];
  family.members.set(plan, (reader) =>
    exposeAs(copyArm({ plan: rollUp.finish(reader), columns }, ids), ownColumns(plan)),
  );
  return true;
}

interface RollUp {
  readonly stored: FusedInput['aggregates'];
  finish(reader: LogicalPlan): LogicalPlan;
}

function rollUpFrom(storedKeys: ColumnSet, { keys, aggregates }: FusedInput, ids: IdSource): RollUp | undefined {
  if (ColumnSet.of(keys).equals(storedKeys)) return { stored: aggregates, finish: (reader) => reader };
  const steps = ColumnSet.of(keys).isSubsetOf(storedKeys) ? splitAggregates(aggregates, ids) : undefined;
  return (
    steps && {
      stored: steps.partials,
      finish: (reader) => project(aggregate(reader, keys, steps.finals), steps.results),
    }
  );
}

function shareFamily(
  { fused, head, members }: Family,
  replacements: Map<LogicalPlan, LogicalPlan>,
  ids: IdSource,
): SharedPlan {
  const shared = sharePlan('groups', fused, ids);
  const columns = ownColumns(head);
  replacements.set(head, exposeAs(copyArm({ plan: shared.reader, columns }, ids), columns));
  for (const [member, read] of members) replacements.set(member, read(shared.reader));
  return shared;
}
