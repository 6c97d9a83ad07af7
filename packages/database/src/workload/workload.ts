import { inspect } from 'node:util';
import { PlanisphereError } from '@planisphere/cascades';
import type { TransitionLog } from '@planisphere/distributed';
import type { ManagedQuery } from './managed-query.js';
import type { WorkloadManager } from './workload-manager.js';

/** A query that waits or runs. Memory and I/O are in bytes. */
export interface QueryStatus {
  readonly id: number;
  /** A `paused` query is a stream that has given up its place until its reader is back. */
  readonly state: 'waiting' | 'running' | 'paused';
  readonly application: string;
  readonly group: string;
  readonly pool: string;
  readonly sql: string;
  readonly submittedAt: Date;
  readonly startedAt: Date | undefined;
  /** More than 1 if it had to give way and start over. */
  readonly runs: number;
  readonly estimatedCost: number;
  readonly estimatedMemory: number;
  readonly estimatedIo: number;
  readonly reservedMemory: number;
  readonly usedMemory: number;
  readonly peakMemory: number;
}

export function statusOf(query: ManagedQuery): QueryStatus {
  const { id, origin, estimate, standing, submittedAt, startedAt, runs } = query;
  return {
    id,
    state: standing.state === 'stalled' ? 'paused' : standing.state,
    application: origin.application,
    group: origin.group,
    pool: query.pool.definition.name,
    sql: origin.sql.replace(/^[\s;]+/, ''),
    submittedAt,
    startedAt,
    runs,
    estimatedCost: estimate.cost,
    estimatedMemory: estimate.memory,
    estimatedIo: estimate.io,
    reservedMemory: standing.reserved,
    usedMemory: query.usedBytes,
    peakMemory: query.peakBytes,
  };
}

export function checkQueryId(id: unknown): number {
  if (typeof id === 'number' && Number.isInteger(id)) return id;
  throw new PlanisphereError('INVALID_ARGUMENT', `a query's id must be a whole number, but is ${inspect(id)}`);
}

/** `db.workload`: watches and cancels the queries of all connections. */
export class Workload {
  readonly #manager: WorkloadManager;

  constructor(manager: WorkloadManager) {
    this.#manager = manager;
  }

  /** Those that wait or run, oldest first. */
  queries(): QueryStatus[] {
    return this.#manager.queries.map(statusOf);
  }

  /** Has a query reject with the code `CANCELLED`. Gives false if it neither waits nor runs. */
  cancel(id: number): boolean {
    return this.#manager.cancel(checkQueryId(id));
  }

  /** What became of the tasks of one of the last 100 queries that ended, as plain JSON. */
  transitionLog(id: number): TransitionLog | undefined {
    return structuredClone(this.#manager.logs.get(checkQueryId(id)));
  }
}
