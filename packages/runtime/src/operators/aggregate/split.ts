import { type AggregateCall, type Assignment, cast, type IdSource, splitAggregate } from '@planisphere/cascades';

/** Aggregates in two phases: the finals read the partials' columns, and the results read the finals'. */
export interface Phases {
  readonly partials: readonly AggregateCall[];
  readonly finals: readonly AggregateCall[];
  readonly results: readonly Assignment[];
}

export function splitAll(calls: readonly AggregateCall[], ids: IdSource): Phases | undefined {
  const splits = calls.flatMap((call) =>
    call.distinct || call.orderBy?.length ? [] : (splitAggregate(call, ids) ?? []),
  );
  if (splits.length < calls.length) return undefined;
  return {
    partials: splits.flatMap(({ partials }) => partials),
    finals: splits.flatMap(({ finals }) => finals),
    results: splits.map(({ result }, position) => ({ column: calls[position].column, value: result })),
  };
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
