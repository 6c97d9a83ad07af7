import type { Limit } from '../../algebra/logical-plan.js';
import { ColumnSet } from '../../algebra/column-set.js';
import type { Column } from '../../scalar/scalar.js';
import type { ExplorationRule } from '../rule.js';
import { addAggregate, finish, splitAll } from './aggregate-steps.js';

/**
 * Aggregates within each partition first, so that the exchange above moves groups instead of rows.
 *
 *     SELECT k, avg(x) FROM t GROUP BY k
 *  => SELECT k, sum(s) / sum(n) FROM (SELECT k, sum(x) s, count(x) n FROM each partition of t GROUP BY k) GROUP BY k
 */
export const splitAggregateInTwo: ExplorationRule = {
  name: 'SplitAggregate',
  optional: true,
  explore(expression, group, memo) {
    if (expression.kind !== 'aggregate' || memo.context.partitions === 1) return undefined;
    const { input, keys, aggregates, phase } = expression;
    const split = (phase === 'whole' || phase === 'eager') && splitAll(aggregates, memo);
    if (!split) return undefined;
    const local = addAggregate(memo, { input, keys, aggregates: split.partials, phase: 'local' });
    const final = { input: local, keys, aggregates: split.finals, phase: 'final', completes: group } as const;
    return finish(memo, final, split.results);
  },
};

/**
 * Removes duplicates in a step of its own, which can be spread by their values when there are few groups or none.
 *
 *     SELECT k, count(DISTINCT x) FROM t GROUP BY k
 *  => SELECT k, count(x) FROM (SELECT DISTINCT k, x FROM t) GROUP BY k
 */
export const splitDistinctAggregate: ExplorationRule = {
  name: 'SplitDistinctAggregate',
  optional: true,
  explore(expression, group, memo) {
    if (expression.kind !== 'aggregate' || expression.phase !== 'whole' || memo.context.partitions === 1)
      return undefined;
    const { input, keys, aggregates } = expression;
    const argument = aggregates[0]?.args[0];
    if (argument?.kind !== 'column') return undefined;
    const isArgument = (column: Pick<Column, 'id'>): boolean => column.id === argument.id;
    const areAlike = aggregates.every(
      ({ distinct, args, filter, orderBy }) =>
        distinct && !filter && !orderBy && args.every((arg) => arg.kind === 'column' && isArgument(arg)),
    );
    if (!areAlike) return undefined;
    const innerKeys = keys.some(isArgument) ? keys : [...keys, argument];
    const values = addAggregate(memo, { input, keys: innerKeys, aggregates: [], phase: 'eager' });
    const plain = aggregates.map((call) => ({ ...call, distinct: false }));
    return { kind: 'aggregate', input: values, keys, aggregates: plain, phase: 'eager', completes: group };
  },
};

/**
 * Takes the first rows of each partition before they are gathered, since the first rows of all are among those.
 *
 *     SELECT * FROM t ORDER BY x LIMIT 10 OFFSET 5
 *  => SELECT * FROM (SELECT * FROM each partition of t ORDER BY x LIMIT 15) ORDER BY x LIMIT 10 OFFSET 5
 */
export const splitLimit: ExplorationRule = {
  name: 'SplitLimit',
  optional: true,
  explore(expression, _group, memo) {
    if (expression.kind !== 'limit' || expression.phase !== 'whole' || memo.context.partitions === 1) return undefined;
    const { input, orderBy, offset, count } = expression;
    if (count === null) return undefined;
    const plan: Limit = { kind: 'limit', input: input.plan, orderBy, offset: 0, count: offset + count };
    const local = memo.add(plan, { ...plan, input, phase: 'local' }, ColumnSet.of(input.liveColumns));
    return { ...expression, input: local, phase: 'final' };
  },
};
