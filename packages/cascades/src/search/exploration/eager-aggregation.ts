import { project } from '../../algebra/builders.js';
import { ColumnSet } from '../../algebra/column-set.js';
import type { LogicalPlan } from '../../algebra/logical-plan.js';
import { freeColumnsOfAll, propertiesOf } from '../../algebra/logical-properties.js';
import { propagatesNulls } from '../../algebra/nullability.js';
import { aggregateScalars, columnOf } from '../../algebra/plan-structure.js';
import { isVolatile, mayFail } from '../../functions/calls.js';
import type { Group } from '../../memo/group.js';
import { JoinGroup } from '../../join-order/join-group.js';
import type { RelationSet } from '../../join-order/relation-set.js';
import type { AggregateExpression, Expression } from '../../memo/expression.js';
import type { Memo } from '../../memo/memo.js';
import { replacing } from '../../rewrite/expressions.js';
import { valuesOfOneRow } from '../../rewrite/rules/aggregate.js';
import type { AggregateCall, Assignment, Column, ColumnId, Scalar } from '../../scalar/scalar.js';
import { columnsOf, substitute } from '../../scalar/traversal.js';
import { isNumericType } from '../../types/coercion.js';
import type { ExplorationRule } from '../rule.js';
import { finish, splitAll } from './aggregate-steps.js';
import { placeAggregates } from './eager-placement.js';
import { stateOf, WeightedJoinBuilder } from './weighted-rows.js';

/** The aggregates that can be computed from rows and their weights. */
const OF_ANY_TYPE = new Set(['min', 'max', 'bool_and', 'bool_or', 'any_value', 'count']);
const OF_NUMBERS = new Set(['sum', 'avg']);

/** A join that keeps less than this share of an input spends its time reading that input, whatever is done above. */
const MIN_SHARE_OF_INPUT = 0.1;

/**
 * Groups a join's inputs before they are joined, and counts the rows that each group stands for, so that a
 * many-to-many join is never enumerated. The joins between the new aggregates are then ordered like any others.
 *
 *     SELECT sum(a.x) FROM a JOIN b ON a.k = b.k
 *  => SELECT sum(a.x * b.n) FROM (SELECT k, sum(x) x FROM a GROUP BY k) a
 *       JOIN (SELECT k, count(*) n FROM b GROUP BY k) b ON a.k = b.k
 */
export const aggregateEagerly: ExplorationRule = {
  name: 'AggregateEagerly',
  optional: true,
  explore(expression, group, memo) {
    const over = expression.kind === 'aggregate' && expression.phase === 'whole' && asAggregateOverJoin(expression);
    if (!over) return undefined;
    const { root, keys, computedKeys, keyInputs, aggregates } = over;
    const placement = placeAggregates(root, (set) => {
      const unstarted = aggregates.filter((call) => !canStartIn(call, set));
      return [...keyInputs, ...unstarted.flatMap(columnsRead)].filter((column) => set.owns(column));
    });
    const plain = aggregates.filter((call) => !call.distinct);
    const split = placement.hasAggregate && splitAll(plain, memo);
    if (!split) return undefined;

    const builder = new WeightedJoinBuilder(memo, split.partials, canStartIn);
    const rows = builder.build(placement);
    const states = new Map(split.partials.map((partial) => [partial.column.id, stateOf(partial, rows)]));
    const finals = [
      ...split.finals.map((call) => withScalars(call, states)),
      ...aggregates.filter((call) => call.distinct),
    ];
    const input = project(rows.plan, computedKeys);
    const ungrouped = withoutLastStep(memo, input, keys, finals, split.results);
    return ungrouped ?? finish(memo, { ...builder.stepOver(input, keys, finals), completes: group }, split.results);
  },
};

/** Where the steps beneath have already left one row for each group, the results are computed from that row. */
function withoutLastStep(
  memo: Memo,
  input: LogicalPlan,
  keys: readonly Column[],
  finals: readonly AggregateCall[],
  results: readonly Assignment[],
): Expression | undefined {
  const isGrouped = keys.length > 0 && propertiesOf(input).isKey(ColumnSet.of(keys));
  const values = isGrouped && !finals.some((call) => call.distinct) && valuesOfOneRow(finals);
  if (!values) return undefined;
  const inline = replacing(finals.map(columnOf), values);
  const assignments = results.map(({ column, value }) => ({ column, value: inline(value) }));
  const needed = freeColumnsOfAll([...keys, ...assignments.map(({ value }) => value)]);
  return { kind: 'project', input: memo.insert(input, needed), assignments };
}

/** An aggregate whose arguments read a join's columns directly. */
interface AggregateOverJoin {
  readonly root: RelationSet;
  readonly keys: readonly Column[];
  readonly computedKeys: readonly Assignment[];
  /** The join's columns that the keys are, or are computed from. */
  readonly keyInputs: readonly Column[];
  readonly aggregates: readonly AggregateCall[];
}

function asAggregateOverJoin({ input, keys, aggregates }: AggregateExpression): AggregateOverJoin | undefined {
  const [first] = input.expressions;
  const [join, assignments] = first.kind === 'project' ? [first.input, first.assignments] : [input, []];
  if (!(join instanceof JoinGroup) || !aggregates.every(acceptsWeights)) return undefined;
  if (!isWorthShrinking(join)) return undefined;
  const computed = new Map(assignments.map(({ column, value }) => [column.id, value]));
  const conditions = join.set.graph.links.flatMap((link) => link.conditions);
  if ([...computed.values(), ...aggregates.flatMap(aggregateScalars), ...conditions].some(isVolatile)) return undefined;
  return {
    root: join.set,
    keys,
    computedKeys: assignments.filter(({ column }) => keys.some((key) => key.id === column.id)),
    keyInputs: keys.flatMap((key) => columnsOf(computed.get(key.id) ?? key)),
    aggregates: aggregates.map((call) => withScalars(call, computed)),
  };
}

function isWorthShrinking({ rows, set }: JoinGroup): boolean {
  return set.relations.every(({ group }) => rows >= group.rows * MIN_SHARE_OF_INPUT || mayBeLookedUp(group));
}

/** Such a table need not be read whole, and grouping first saves lookups. */
function mayBeLookedUp({ expressions: [first] }: Group): boolean {
  return first.kind === 'scan' && first.access.indexes.length > 0;
}

function acceptsWeights({ name, args, distinct, orderBy }: AggregateCall): boolean {
  if (orderBy) return false;
  return distinct || OF_ANY_TYPE.has(name) || (OF_NUMBERS.has(name) && isNumericType(args[0].type));
}

function withScalars(call: AggregateCall, replacements: ReadonlyMap<ColumnId, Scalar>): AggregateCall {
  const args = call.args.map((arg) => substitute(arg, replacements));
  return { ...call, args, ...(call.filter && { filter: substitute(call.filter, replacements) }) };
}

function columnsRead(call: AggregateCall): Column[] {
  return aggregateScalars(call).flatMap(columnsOf);
}

/**
 * Within a set, an aggregate also meets rows that later joins remove, so it must not fail on them. And it misses the
 * rows that outer joins add, so it must ignore those.
 */
function canStartIn(call: AggregateCall, set: RelationSet): boolean {
  const columns = columnsRead(call);
  if (call.distinct || columns.length === 0 || !columns.every((column) => set.owns(column))) return false;
  if (aggregateScalars(call).some(mayFail)) return false;
  const hasOuterJoin = set.graph.links.some((link) => link.type === 'left');
  return !hasOuterJoin || call.args.some((arg) => propagatesNulls(arg, ColumnSet.of(columns)));
}
