import type { TaskId } from '../graph/task-graph.js';
import type { Request, ScheduledQuery } from '../scheduling/workload-graph.js';
import type { Action, Attempt, AttemptEnd, PlacedAttempt, QueryEvent } from '../state/events.js';
import { QueryMachine } from '../state/query-machine.js';
import { type CriticalPath, extend, type Spent, totalOf } from './critical-path.js';
import type { SimulatedQuery } from './scenario.js';
import type { DeathWatch, SimulatedCluster } from './simulated-cluster.js';

/** An attempt that is ready or running. */
interface Pending {
  readonly request: Request;
  /** What led to its being ready. */
  readonly path: CriticalPath;
}

/** One query on the simulated cluster: the real state machine, answered by the model. */
export class SimulatedRun implements DeathWatch {
  readonly machine: QueryMachine;
  readonly scheduled: ScheduledQuery;
  /** Up to its latest event. */
  path: CriticalPath;
  longestWaitMs = 0;
  /** The time for which its tasks had workers computing or reading. */
  busyMs = 0;
  private readonly pending = new Map<string, Pending>();
  private readonly outputs = new Map<string, PlacedAttempt>();
  /** The outputs that died with their workers. */
  private readonly losses: PlacedAttempt[] = [];

  constructor(
    readonly query: SimulatedQuery,
    private readonly cluster: SimulatedCluster,
    private readonly onEnd: (run: SimulatedRun) => void,
  ) {
    const { clock, scheduler, watches } = cluster;
    this.machine = new QueryMachine(query.graph, { keepOutputs: true });
    this.scheduled = scheduler.open({ id: query.name, graph: query.graph });
    this.path = { until: clock.now, spent: {} };
    watches.add(this);
    this.apply({ kind: 'submitted', at: clock.now });
  }

  place({ task, attempt }: Attempt, worker: string): void {
    this.apply({ kind: 'placed', task, attempt, worker, at: this.cluster.clock.now });
  }

  onDeath(worker: string): void {
    for (const output of this.outputs.values()) if (output.worker === worker) this.losses.push(output);
  }

  onDetection(worker: string): void {
    const { now } = this.cluster.clock;
    this.path = extend(this.path, now, {});
    this.apply({ kind: 'worker-lost', worker, at: now });
  }

  private apply(event: QueryEvent): void {
    for (const action of this.machine.apply(event)) this.perform(action);
    if (!this.machine.outcome) return;
    this.cluster.scheduler.close(this.scheduled);
    this.cluster.watches.delete(this);
    this.onEnd(this);
  }

  private perform(action: Action): void {
    const { scheduler, clock } = this.cluster;
    const key = keyOf(action);
    switch (action.kind) {
      case 'queue':
        return void this.pending.set(key, {
          request: scheduler.request(this.scheduled, action, clock.now),
          path: this.path,
        });
      case 'run':
        return this.run(action);
      case 'stop':
        return void this.release(action);
      case 'discard':
        return void this.outputs.delete(key);
    }
  }

  /** A task reads, which fails if an input is lost by the time that it is done, and then it computes. */
  private run(placed: PlacedAttempt): void {
    const { clock, dice, scenario, workers } = this.cluster;
    const worker = workers[placed.worker];
    const queue = clock.now - (this.pending.get(keyOf(placed))?.request.readyAt ?? clock.now);
    const overhead = { dispatch: this.cluster.dispatch(), roundTrip: scenario.model.roundTripMs };
    const reading = worker.read(this.query, placed.task);
    const computing = worker.compute(this.query, placed.task, 1 + dice.exponential(scenario.model.straggle));
    const earlierLosses = this.losses.filter((output) => this.outputs.has(keyOf(output)));
    const lossCount = this.losses.length;
    this.longestWaitMs = Math.max(this.longestWaitMs, queue);

    clock.after(totalOf(overhead) + totalOf(reading), () => {
      const inputs = [...earlierLosses, ...this.losses.slice(lossCount)].filter(({ task }) =>
        this.reads(placed.task, task),
      );
      if (inputs.length > 0) return this.finish(placed, { kind: 'input-lost', inputs }, { queue });
      clock.after(totalOf(computing), () => {
        if (dice.share() < scenario.faultRate) {
          return this.finish(placed, { kind: 'failed', cause: 'fault', message: 'a simulated fault' }, { queue });
        }
        this.finish(placed, { kind: 'succeeded' }, { queue, ...overhead, ...reading, ...computing });
      });
    });
  }

  /** A dead worker tells nothing, and neither does an attempt that was stopped. */
  private finish(placed: PlacedAttempt, end: AttemptEnd, spent: Spent): void {
    const { clock, workers } = this.cluster;
    const pending = workers[placed.worker].isAlive && this.release(placed);
    if (!pending) return;
    if (end.kind === 'succeeded') this.outputs.set(keyOf(placed), placed);
    this.busyMs += totalOf({ ...spent, queue: 0, dispatch: 0, roundTrip: 0 });
    this.path = extend(pending.path, clock.now, spent);
    this.apply({ ...end, task: placed.task, attempt: placed.attempt, at: clock.now });
  }

  private release(attempt: Attempt): Pending | undefined {
    const pending = this.pending.get(keyOf(attempt));
    if (pending) this.cluster.scheduler.release(pending.request);
    this.pending.delete(keyOf(attempt));
    return pending;
  }

  private reads(consumer: TaskId, producer: TaskId): boolean {
    return this.query.graph.templates[consumer.template].inputs.some(
      ({ template, from }) =>
        template === producer.template && (from === 'all' || producer.partition === consumer.partition),
    );
  }
}

function keyOf({ task, attempt }: Attempt): string {
  return `${task.template}.${task.partition}#${attempt}`;
}
