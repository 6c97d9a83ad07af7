import type { Demand, TaskGraph } from '../graph/task-graph.js';
import type { Attempt } from '../state/events.js';
import type { Capacity, Resources } from './capacity.js';
import type { Worker } from './fleet.js';
import type { Holders } from './holders.js';

export interface QuerySpec {
  /** Names it in snapshots. */
  readonly id: string;
  readonly graph: TaskGraph;
  /** The pool whose limits it shares. One that was never set has none. */
  readonly pool?: string;
  /** The pool of workers that runs it, if that has another name. */
  readonly workerPool?: string;
  /** The most tasks that it runs at once. */
  readonly maxRunning?: number;
}

/** A query as the scheduler holds it. */
export interface ScheduledQuery {
  readonly id: string;
  readonly pool: string;
  readonly workerPool: string;
  readonly maxRunning: number;
  readonly stages: Stage[];
  readonly running: Set<Request>;
}

/** A template's tasks. They share a rank and a demand, so if one does not fit, the rest need not be tried. */
export interface Stage {
  readonly query: ScheduledQuery;
  readonly rank: number;
  /** By partition, the oldest first. */
  readonly waiting: Map<number, Request>;
  /** Who holds its tables and its inputs of the same partition. */
  readonly reads: readonly Holders[];
  /** What a worker holds once it has run a task: its tables and its output. */
  readonly leaves: readonly Holders[];
  readonly output: Holders;
  demand: Demand;
  /** Whether `demand` comes from real use. */
  isMeasured: boolean;
}

/** An attempt's claim on a worker, from when it is ready until it is released. */
export interface Request extends Attempt {
  readonly stage: Stage;
  readonly readyAt: number;
  place?: Place;
}

export interface Place {
  readonly worker: Worker;
  readonly pool: Capacity;
  readonly startedAt: number;
  charge: Resources;
}
