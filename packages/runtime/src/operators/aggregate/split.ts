import { type AggregateCall, type Assignment, cast, type IdSource, splitAggregate } from '@planisphere/cascades';

/** Aggregates in two phases: the finals read the partials' columns, and the results read the finals'. */
export interface Phases {
  readonly partials: readonly AggregateCall[];
  readonly finals: readonly AggregateCall[];
  readonly results: readonly Assignment[];
}

export function splitAll(calls: readonly AggregateCall[], ids: IdSource): Phases | undefined {
  const phases = { partials: [] as AggregateCall[], finals: [] as AggregateCall[], results: [] as Assignment[] };
  for (const call of calls) {
    const split = call.distinct || call.orderBy?.length ? undefined : splitAggregate(call, ids);
    if (!split) return undefined;
    phases.partials.push(...split.partials);
    phases.finals.push(...split.finals);
    phases.results.push({ column: call.column, value: split.result });
  }
  return phases;
}

/** An aggregate as simpler ones over the same rows, such as `avg` as `sum` and `count`. A final of one row is that row. */
export function inSimplerTerms(
  call: AggregateCall,
  ids: IdSource,
): { calls: readonly AggregateCall[]; results: readonly Assignment[] } {
  const phases = splitAll([call], ids);
  if (!phases) return { calls: [call], results: [] };
  const finals = phases.finals.map(({ column, args }) => ({ column, value: cast(args[0], column.type) }));
  return { calls: phases.partials, results: [...finals, ...phases.results] };
}
