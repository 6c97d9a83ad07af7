import { aggregate, distinctColumns, nullLike, project } from '../../algebra/builders.js';
import { ColumnSet } from '../../algebra/column-set.js';
import type { IdSource } from '../../algebra/id-source.js';
import type { Aggregate } from '../../algebra/logical-plan.js';
import { propertiesOf } from '../../algebra/logical-properties.js';
import { isNeverNull } from '../../algebra/nullability.js';
import { aggregateScalars, columnOf } from '../../algebra/plan-structure.js';
import { splitAggregate } from '../../functions/aggregates.js';
import { isVolatile } from '../../functions/calls.js';
import { constant } from '../../scalar/constant.js';
import { cast } from '../../scalar/conversion.js';
import { scalarKey } from '../../scalar/key.js';
import { choose, isNull } from '../../scalar/logic.js';
import type { AggregateCall, Assignment, Column, Scalar } from '../../scalar/scalar.js';
import { mapItems } from '../../scalar/traversal.js';
import { isNumericType } from '../../types/coercion.js';
import { partition, replacing } from '../expressions.js';
import type { Rule } from '../rule.js';

const PICK_ONE_VALUE = new Set(['min', 'max', 'any_value', 'bool_and', 'bool_or']);

/** Aggregates computed in two steps: `finals` merge `partials`, and `results` make the original columns of those. */
export interface TwoSteps {
  readonly partials: readonly AggregateCall[];
  readonly finals: readonly AggregateCall[];
  readonly results: readonly Assignment[];
}

export function splitAggregates(calls: readonly AggregateCall[], ids: IdSource): TwoSteps | undefined {
  const steps = calls.flatMap((call) => splitAggregate(call, ids) ?? []);
  if (steps.length < calls.length) return undefined;
  return {
    partials: steps.flatMap((step) => step.partials),
    finals: steps.flatMap((step) => step.finals),
    results: steps.map((step, index) => ({ column: calls[index].column, value: step.result })),
  };
}

/** What an aggregate gives for a group of one row, for the functions where that is a simple expression. */
function valueOfOneRow({ name, args, filter, column: { type } }: AggregateCall): Scalar | undefined {
  if (name === 'count') {
    const [zero, one] = [constant(0, type), constant(1, type)];
    const counted = args.length === 0 ? one : choose(isNull(args[0]), zero, one);
    return filter ? choose(filter, counted, zero) : counted;
  }
  if (!PICK_ONE_VALUE.has(name) && !((name === 'sum' || name === 'avg') && isNumericType(type))) return undefined;
  const value = cast(args[0], type);
  return filter ? choose(filter, value, nullLike(value)) : value;
}

export function valuesOfOneRow(calls: readonly AggregateCall[]): Scalar[] | undefined {
  const values = calls.flatMap((call) => valueOfOneRow(call) ?? []);
  return values.length === calls.length ? values : undefined;
}

/**
 *     SELECT id, sum(a), count(*) FROM t GROUP BY id  =>  SELECT id, a, 1 FROM t
 *     SELECT DISTINCT id, a FROM t                    =>  SELECT id, a FROM t
 *
 * Grouping on a key makes groups of one row.
 */
const removeAggregateOnKey: Rule<Aggregate> = {
  name: 'RemoveAggregateOnKey',
  on: ['aggregate'],
  apply({ input, keys, aggregates }) {
    if (keys.length === 0 || !propertiesOf(input).isKey(ColumnSet.of(keys))) return undefined;
    const values = valuesOfOneRow(aggregates);
    return (
      values &&
      project(
        input,
        aggregates.map(({ column }, index) => ({ column, value: values[index] })),
      )
    );
  },
};

/**
 *     SELECT DISTINCT a FROM (SELECT DISTINCT a, b FROM t)  =>  SELECT DISTINCT a FROM t
 *
 * The outer step removes every duplicate that the inner one does.
 */
const mergeDistincts: Rule<Aggregate> = {
  name: 'MergeDistincts',
  on: ['aggregate'],
  apply(plan) {
    const { input, keys, aggregates } = plan;
    if (aggregates.length > 0 || keys.length === 0 || input.kind !== 'aggregate') return undefined;
    return ColumnSet.of(keys).isSubsetOf(ColumnSet.of(input.keys)) ? { ...plan, input: input.input } : undefined;
  },
};

/**
 *     count(id)        =>  count(*)
 *     max(DISTINCT a)  =>  max(a)
 *
 * `id` holds no NULL, and repeats do not change a maximum.
 */
const simplifyAggregateCalls: Rule<Aggregate> = {
  name: 'SimplifyAggregateCalls',
  on: ['aggregate'],
  apply(plan) {
    const aggregates = mapItems(plan.aggregates, (call) => {
      if (call.distinct) return PICK_ONE_VALUE.has(call.name) ? { ...call, distinct: false } : call;
      const counted = call.name === 'count' ? call.args.at(0) : undefined;
      const isPlain = counted?.kind === 'column' || counted?.kind === 'constant';
      return isPlain && isNeverNull(counted, propertiesOf(plan.input).notNull) ? { ...call, args: [] } : call;
    });
    return aggregates === plan.aggregates ? undefined : { ...plan, aggregates };
  },
};

/**
 *     SELECT sum(a), avg(a), avg(b)  =>  SELECT sum(a), sum(a) / count(a), sum(b) / count(b)
 *
 * The parts can then be shared with the other aggregates. An average that stands alone is left whole.
 */
const expandAverages: Rule<Aggregate> = {
  name: 'ExpandAverages',
  on: ['aggregate'],
  apply(plan, { ids }) {
    const [averages, others] = partition(plan.aggregates, (call) => call.name === 'avg' && !call.distinct);
    if (averages.length === 0 || plan.aggregates.length === 1) return undefined;
    const steps = splitAggregates(averages, ids);
    const merged = steps && valuesOfOneRow(steps.finals);
    if (!merged) return undefined;
    const inline = replacing(steps.finals.map(columnOf), merged);
    const results = steps.results.map(({ column, value }) => ({ column, value: inline(value) }));
    return project({ ...plan, aggregates: [...others, ...steps.partials] }, results);
  },
};

/**
 *     SELECT sum(a), sum(a)  =>  SELECT s, s FROM (SELECT sum(a) AS s)
 */
const mergeDuplicateAggregates: Rule<Aggregate> = {
  name: 'MergeDuplicateAggregates',
  on: ['aggregate'],
  apply(plan) {
    if (plan.aggregates.length < 2) return undefined;
    const firstByKey = new Map<string, Column>();
    const copies: Assignment[] = [];
    const aggregates = plan.aggregates.filter((call) => {
      if (call.orderBy?.length) return true;
      const key = `${call.name} ${call.distinct} ${call.args.length} ${aggregateScalars(call).map(scalarKey).join()}`;
      const first = firstByKey.get(key);
      const isCopy = first !== undefined && !aggregateScalars(call).some(isVolatile);
      if (isCopy) copies.push({ column: call.column, value: first });
      else firstByKey.set(key, call.column);
      return !isCopy;
    });
    return copies.length > 0 ? project({ ...plan, aggregates }, copies) : undefined;
  },
};

/**
 *     SELECT k, count(DISTINCT a), sum(b) FROM t GROUP BY k
 *       =>  SELECT k, count(a), sum(s) FROM (SELECT k, a, sum(b) AS s FROM t GROUP BY k, a) GROUP BY k
 *
 * The inner step leaves each value once in each group. All the DISTINCT calls must have the same argument.
 */
const splitDistinctAggregates: Rule<Aggregate> = {
  name: 'SplitDistinctAggregates',
  on: ['aggregate'],
  apply({ input, keys, aggregates }, { ids }) {
    const [distinct, plain] = partition(aggregates, (call) => call.distinct);
    const value = distinct.at(0)?.args[0];
    if (!value || isVolatile(value)) return undefined;
    const isAlike = (call: AggregateCall): boolean =>
      aggregateScalars(call).length === 1 && scalarKey(call.args[0]) === scalarKey(value);
    const steps = distinct.every(isAlike) ? splitAggregates(plain, ids) : undefined;
    if (!steps) return undefined;

    const column =
      value.kind === 'column' && propertiesOf(input).output.has(value.id) ? value : ids.column('value', value.type);
    const values = column === value ? input : project(input, [{ column, value }]);
    const inner = aggregate(values, distinctColumns([...keys, column]), steps.partials);
    const overValues = distinct.map((call) => ({ ...call, args: [column], distinct: false }));
    return project(aggregate(inner, keys, [...overValues, ...steps.finals]), steps.results);
  },
};

export const AGGREGATE_RULES: readonly Rule[] = [
  removeAggregateOnKey,
  mergeDistincts,
  simplifyAggregateCalls,
  expandAverages,
  mergeDuplicateAggregates,
  splitDistinctAggregates,
];
