import type { TaskGraph } from '../graph/task-graph.js';
import type { Ordering } from '../scheduling/policies.js';

/** The simulated hardware. These are assumptions, of the size that small cloud machines have. */
export const DEFAULT_MODEL = {
  /** The front end hands out one task at a time, in this long. */
  dispatchMs: 2,
  /** What Temporal adds to each task, to start it and to report its end. */
  roundTripMs: 100,
  /** To open the stream from one producer. */
  streamMs: 0.2,
  /** What a task reads from other workers. */
  networkMBPerSecond: 1000,
  /** What a task reads from the shared store, when its worker's cache lacks it. */
  storeMBPerSecond: 500,
  /** A task's cost is divided among these. */
  threads: 4,
  memoryMB: 32_000,
  cacheMB: 64_000,
  /** The mean share by which a task computes for longer than its cost says. A few are far slower. */
  straggle: 0.1,
  /** From a worker's death until the front end knows. */
  detectionMs: 2000,
  /** For a new worker to start. */
  startMs: 5000,
};

export type ClusterModel = Readonly<typeof DEFAULT_MODEL>;

/** The bytes that each of a template's tasks reads. */
export interface Reads {
  readonly inputs: number;
  readonly tables: Readonly<Record<string, number>>;
}

export interface SimulatedQuery {
  readonly name: string;
  /** Its costs are nanoseconds on one thread. */
  readonly graph: TaskGraph;
  /** For each template. */
  readonly reads: readonly Reads[];
}

/** All that decides a simulation's result. */
export interface Scenario extends Ordering {
  readonly queries: readonly SimulatedQuery[];
  /** Each sends the next query as soon as its last has ended. */
  readonly clients: number;
  readonly workers: number;
  readonly slots: number;
  /** The workers that are added during the run, one after another. */
  readonly joins: number;
  /** The mean time between deaths, or Infinity. A new worker replaces each. */
  readonly killEveryMs: number;
  /** The share of attempts that fail by chance. */
  readonly faultRate: number;
  readonly seed: number;
  readonly model: ClusterModel;
}
