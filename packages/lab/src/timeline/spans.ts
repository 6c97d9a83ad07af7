import type { Attempt, Reason, Transition, TransitionLog } from '@planisphere/distributed';

export interface NamedLog {
  readonly name: string;
  readonly log: TransitionLog;
}

/** From and to, in seconds since the first query began. */
export interface Interval {
  readonly start: number;
  readonly end: number;
}

/** An attempt's time in one state. */
export interface Span extends Interval, Attempt {
  readonly query: string;
  /** Why it ended, unless that was in the usual way. */
  readonly reason: Reason | undefined;
}

export interface RunningSpan extends Span {
  readonly worker: string;
}

/** Transition logs, laid out in time. */
export interface Timeline {
  readonly seconds: number;
  readonly queries: readonly (Interval & { readonly name: string })[];
  readonly ready: readonly Span[];
  readonly running: readonly RunningSpan[];
  /** In natural order. */
  readonly workers: readonly string[];
  /** When each worker was first reported lost. */
  readonly losses: ReadonlyMap<string, number>;
}

export function timelineOf(logs: readonly NamedLog[]): Timeline {
  const began = logs.filter(({ log }) => log.events.length > 0).sort((a, b) => a.log.events[0].at - b.log.events[0].at);
  const secondsAt = (at: number): number => Math.max(0, at - began[0].log.events[0].at) / 1000;
  const [ready, running]: [Span[], RunningSpan[]] = [[], []];
  const losses = new Map<string, number>();

  const queries = began.map(({ name, log: { events, transitions } }) => {
    const last = events.reduce((latest, { at }) => Math.max(latest, at), events[0].at);
    const states = new Map<string, Transition>();
    const leave = (key: string, at: number, reason?: Reason): void => {
      const state = states.get(key);
      if (!state) return;
      const { task, attempt, to, worker = '' } = state;
      const span = {
        query: name,
        task,
        attempt,
        worker,
        reason,
        start: secondsAt(state.at),
        end: secondsAt(Math.max(at, state.at)),
      };
      if (to === 'ready') ready.push(span);
      if (to === 'running') running.push(span);
    };
    for (const transition of transitions) {
      const key = `${transition.task.template}.${transition.task.partition}`;
      leave(key, transition.at, transition.reason);
      states.set(key, transition);
    }
    // The log of a query that was cut short has tasks that never left their states.
    for (const key of states.keys()) leave(key, last, 'query-ended');
    for (const event of events) {
      if (event.kind === 'worker-lost' && !losses.has(event.worker)) losses.set(event.worker, secondsAt(event.at));
    }
    return { name, start: secondsAt(events[0].at), end: secondsAt(last) };
  });

  const workers = [...new Set([...running.map(({ worker }) => worker), ...losses.keys()])];
  workers.sort(new Intl.Collator('en', { numeric: true }).compare);
  const seconds = queries.reduce((latest, { end }) => Math.max(latest, end), 0.001);
  return { seconds, queries, ready, running, workers, losses };
}

/** For each of some equal slices of time, the mean number of intervals that are open in it. */
export function meanCounts(
  intervals: readonly Interval[],
  seconds: number,
  slices: number,
): (Interval & { count: number })[] {
  const width = seconds / slices;
  const counts = Array.from({ length: slices }, (_, slice) => ({
    start: slice * width,
    end: (slice + 1) * width,
    count: 0,
  }));
  for (const { start, end } of intervals) {
    for (const slice of counts.slice(Math.floor(start / width), Math.ceil(end / width))) {
      slice.count += Math.max(0, Math.min(end, slice.end) - Math.max(start, slice.start)) / width;
    }
  }
  return counts;
}

/** Deals intervals into the fewest lanes in which none overlap. */
export function intoLanes<Item extends Interval>(intervals: readonly Item[]): Item[][] {
  const lanes: Item[][] = [];
  for (const interval of intervals.toSorted((left, right) => left.start - right.start || left.end - right.end)) {
    const free = lanes.find((lane) => lane[lane.length - 1].end <= interval.start);
    if (free) free.push(interval);
    else lanes.push([interval]);
  }
  return lanes;
}
