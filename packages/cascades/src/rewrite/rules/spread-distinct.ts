import { aggregate, nullLike, project } from '../../algebra/builders.js';
import type { Aggregate } from '../../algebra/logical-plan.js';
import { emptyValue } from '../../functions/aggregates.js';
import { constant } from '../../scalar/constant.js';
import { compare } from '../../scalar/conversion.js';
import { and, choose } from '../../scalar/logic.js';
import type { AggregateCall, Assignment, Scalar } from '../../scalar/scalar.js';
import { BIGINT } from '../../types/data-type.js';
import { partition } from '../expressions.js';
import type { Rule } from '../rule.js';

/**
 *     SELECT count(DISTINCT a), count(DISTINCT b), sum(x) FROM t
 *       =>  SELECT count(a), count(b), any_value(s) FILTER (WHERE i = 2) FROM (
 *             SELECT i, CASE i WHEN 0 THEN a END AS a, CASE i WHEN 1 THEN b END AS b, sum(x) FILTER (WHERE i = 2) AS s
 *             FROM t, generate_series(0, 2) AS i GROUP BY 1, 2, 3)
 *
 * Each DISTINCT has its own copy of the rows, and the other aggregates share the last. Duplicates then go in a grouping
 * that any number of partitions can share. It is slower, so it is not among the default rules: it is for values that
 * do not fit in one partition.
 */
export const spreadDistinct: Rule<Aggregate> = {
  name: 'SpreadDistinct',
  on: ['aggregate'],
  apply({ input, keys, aggregates }, { ids }) {
    const [distinct, plain] = partition(
      aggregates,
      (call) => call.distinct && call.args.length === 1 && !call.orderBy?.length,
    );
    if (distinct.length === 0) return undefined;
    const index = ids.column('copy', BIGINT);
    const inCopy = (copy: number, filter?: Scalar): Scalar =>
      and([compare('=', index, constant(copy, BIGINT)), ...(filter ? [filter] : [])]);
    const values = distinct.map(({ args: [arg], filter }, copy): Assignment => ({
      column: ids.column('value', arg.type),
      value: choose(inCopy(copy, filter), arg, nullLike(arg)),
    }));
    const whole = plain.map((call) => ({
      ...call,
      column: ids.column(call.column.name, call.column.type),
      filter: inCopy(distinct.length, call.filter),
    }));
    const picked = whole.map(({ column }): AggregateCall => ({
      column: ids.column(column.name, column.type),
      name: 'any_value',
      args: [column],
      distinct: false,
      filter: inCopy(distinct.length),
    }));
    const count = constant(distinct.length + Math.min(1, plain.length), BIGINT);
    const copies = project({ kind: 'series', input, count, index }, values);
    const groups = aggregate(copies, [...keys, index, ...values.map(({ column }) => column)], whole);
    const ofValues = distinct.map(({ column, name }, copy): AggregateCall => ({
      column,
      name,
      args: [values[copy].column],
      distinct: false,
    }));
    const results = plain.map((call, position): Assignment => ({
      column: call.column,
      value: { kind: 'coalesce', operands: [picked[position].column, emptyValue(call)], type: call.column.type },
    }));
    return project(aggregate(groups, keys, [...ofValues, ...picked]), results);
  },
};
