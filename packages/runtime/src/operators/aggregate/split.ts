import {
  type AggregateCall,
  type Assignment,
  type Column,
  type DataType,
  decomposeAggregate,
  DOUBLE,
  type IdSource,
  MOMENT_DOUBLES,
  scalarKey,
  splitAggregate,
  statisticOf,
} from '@planisphere/cascades';

/** An aggregate, or a phase of a statistic, whose partial result is not one value but its moments. */
export interface PhasedCall extends AggregateCall {
  /** It gives this one of the moments in place of the statistic. */
  readonly moment?: number | undefined;
  /** Its arguments are partial moments, of arguments with these types. */
  readonly merges?: readonly DataType[];
}

/** Aggregates in two phases: the finals read the partials' columns, and the results read the finals'. */
export interface Phases {
  readonly partials: readonly AggregateCall[];
  readonly finals: readonly AggregateCall[];
  readonly results: readonly Assignment[];
}

/** An aggregate as simpler ones over the same rows, such as `avg` as `sum` and `count`. */
export function inSimplerTerms(
  call: PhasedCall,
  ids: IdSource,
): { calls: readonly AggregateCall[]; results: readonly Assignment[] } {
  const parts = call.merges || call.distinct || call.orderBy?.length ? undefined : decomposeAggregate(call, ids);
  if (!parts) return { calls: [call], results: [] };
  return { calls: parts.calls, results: [{ column: call.column, value: parts.result }] };
}

/** Statistics of the same inputs share their partial moments. */
function splitStatistic(call: PhasedCall, ids: IdSource, known: Map<string, Column[]>): Phases | undefined {
  const { column, name, args, filter, moment, merges = args.map(({ type }) => type) } = call;
  if (!statisticOf(name, merges)) return undefined;
  const key = JSON.stringify([args.map(scalarKey), filter && scalarKey(filter)]);
  const shared = known.get(key);
  const moments = shared ?? Array.from({ length: MOMENT_DOUBLES }, () => ids.column('moment', DOUBLE));
  known.set(key, moments);
  const partials = shared ? [] : moments.map((column, moment): PhasedCall => ({ ...call, column, moment }));
  const final: PhasedCall = { column, name, args: moments, distinct: false, merges, moment };
  return { partials, finals: [final], results: [] };
}

function splitSimple(call: AggregateCall, ids: IdSource): Phases | undefined {
  const split = splitAggregate(call, ids);
  return split && { ...split, results: [{ column: call.column, value: split.result }] };
}

export function splitAll(calls: readonly AggregateCall[], ids: IdSource): Phases | undefined {
  if (calls.some((call) => call.distinct || call.orderBy?.length)) return undefined;
  const moments = new Map<string, Column[]>();
  const simpler = calls.map((call) => inSimplerTerms(call, ids));
  const parts = simpler.flatMap((part) => part.calls);
  const splits = parts.flatMap((call) => splitStatistic(call, ids, moments) ?? splitSimple(call, ids) ?? []);
  if (splits.length < parts.length) return undefined;
  return {
    partials: splits.flatMap(({ partials }) => partials),
    finals: splits.flatMap(({ finals }) => finals),
    results: [...splits, ...simpler].flatMap(({ results }) => results),
  };
}
