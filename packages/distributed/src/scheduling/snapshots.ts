import type { Attempt } from '../state/events.js';
import type { Resources } from './capacity.js';
import type { WorkerSpec } from './fleet.js';
import { requestsOf, type Scheduler } from './scheduler.js';

/** A task that is queued or running. */
export interface TaskSnapshot extends Attempt {
  readonly query: string;
  readonly pool: string;
  readonly state: 'ready' | 'running';
  readonly worker: string | undefined;
  readonly readyAt: number;
  readonly startedAt: number | undefined;
  /** What it is charged if it runs, and otherwise its demand. */
  readonly memory: number;
  readonly io: number;
  readonly cost: number;
}

export interface WorkerSnapshot extends WorkerSpec {
  readonly draining: boolean;
  readonly used: Resources;
}

export interface PoolSnapshot {
  readonly name: string;
  readonly limits: Resources;
  readonly used: Resources;
}

export function taskSnapshots({ queries }: Scheduler): TaskSnapshot[] {
  return [...queries].flatMap(requestsOf).map(({ stage: { query, demand }, task, attempt, readyAt, place }) => ({
    query: query.id,
    pool: query.pool,
    task,
    attempt,
    state: place ? 'running' : 'ready',
    worker: place?.worker.spec.id,
    readyAt,
    startedAt: place?.startedAt,
    memory: (place?.charge ?? demand).memory,
    io: (place?.charge ?? demand).io,
    cost: demand.cost,
  }));
}

export function workerSnapshots({ fleet }: Scheduler): WorkerSnapshot[] {
  return fleet.all().map(({ spec, draining, capacity }) => ({ ...spec, draining, used: { ...capacity.used } }));
}

export function poolSnapshots({ pools }: Scheduler): PoolSnapshot[] {
  return Array.from(pools, ([name, { limits, used }]) => ({ name, limits, used: { ...used } }));
}
