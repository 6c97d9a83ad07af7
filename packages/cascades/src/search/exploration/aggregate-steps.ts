import { aggregate } from '../../algebra/builders.js';
import { propertiesOf } from '../../algebra/logical-properties.js';
import type { AggregateExpression, Expression } from '../../memo/expression.js';
import type { Group } from '../../memo/group.js';
import type { Memo } from '../../memo/memo.js';
import { splitAggregate } from '../../functions/aggregates.js';
import type { AggregateCall, Assignment } from '../../scalar/scalar.js';

/** Aggregates in two steps: `finals` read the columns of `partials`, and `results` read those of `finals`. */
export interface Split {
  readonly partials: readonly AggregateCall[];
  readonly finals: readonly AggregateCall[];
  readonly results: readonly Assignment[];
}

/** Undefined unless every aggregate can be split. */
export function splitAll(aggregates: readonly AggregateCall[], memo: Memo): Split | undefined {
  const partials: AggregateCall[] = [];
  const finals: AggregateCall[] = [];
  const results: Assignment[] = [];
  for (const call of aggregates) {
    const split = splitAggregate(call, memo.context.ids);
    if (!split) return undefined;
    partials.push(...split.partials);
    finals.push(...split.finals);
    results.push({ column: call.column, value: split.result });
  }
  return { partials, finals, results };
}

export type AggregateStep = Omit<AggregateExpression, 'kind'>;

/** A new group for an aggregate that a rule has made. */
export function addAggregate(memo: Memo, step: AggregateStep, inputPlan = step.input.plan): Group {
  const plan = aggregate(inputPlan, step.keys, step.aggregates);
  return memo.add(plan, { kind: 'aggregate', ...step }, propertiesOf(plan).output);
}

/** The expression that runs an aggregate's last step and computes the aggregate's own columns from it. */
export function finish(memo: Memo, lastStep: AggregateStep, results: readonly Assignment[]): Expression {
  // A result that is just one of the last step's aggregates takes that aggregate's place.
  const copies = new Map(results.flatMap(({ column, value }) => (value.kind === 'column' ? [[value.id, column]] : [])));
  const aggregates = lastStep.aggregates.map((call) => ({
    ...call,
    column: copies.get(call.column.id) ?? call.column,
  }));
  const assignments = results.filter(({ value }) => value.kind !== 'column');
  const step = { ...lastStep, aggregates };
  if (assignments.length === 0) return { kind: 'aggregate', ...step };
  return { kind: 'project', input: addAggregate(memo, step), assignments };
}
