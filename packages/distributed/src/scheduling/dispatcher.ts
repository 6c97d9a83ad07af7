import type { Attempt } from '../state/events.js';
import type { Resources } from './capacity.js';
import type { WorkerSpec } from './fleet.js';
import type { Ordering } from './policies.js';
import { type RealUse, requestsOf, Scheduler } from './scheduler.js';
import {
  type PoolSnapshot,
  poolSnapshots,
  type TaskSnapshot,
  taskSnapshots,
  type WorkerSnapshot,
  workerSnapshots,
} from './snapshots.js';
import type { QuerySpec, Request, ScheduledQuery } from './workload-graph.js';

/** An attempt's turn in the queue, and then its place on a worker. */
export interface Ticket {
  /** Undefined if the ticket is released first. It waits for as long as its pool has no worker. */
  readonly worker: Promise<string | undefined>;
  /** Replaces the estimate, for this task and for its template's later ones. */
  correct(use: RealUse): void;
  /** Leaves the queue, or frees the place. Once more does nothing. */
  release(): void;
}

/** One query's way to the dispatcher. */
export interface OpenQuery {
  request(attempt: Attempt): Ticket;
  /** Releases all of its tickets. */
  close(): void;
}

/** The scheduler on the real clock. It needs no timer, since only a change that it is told of can make room. */
export class Dispatcher {
  private readonly scheduler: Scheduler;
  private readonly answers = new Map<Request, (worker: string | undefined) => void>();
  private readonly lossListeners = new Map<ScheduledQuery, (worker: string) => void>();
  private isPassDue = false;

  constructor(ordering?: Partial<Ordering>) {
    this.scheduler = new Scheduler(ordering);
  }

  /** A limit that is left out is lifted. Each must be at least 1. */
  setPool(name: string, limits: Partial<Resources>): void {
    this.scheduler.setPool(name, limits);
    this.scheduleSoon();
  }

  removePool(name: string): void {
    this.scheduler.removePool(name);
    this.scheduleSoon();
  }

  join(worker: WorkerSpec): void {
    this.scheduler.join(worker);
    this.scheduleSoon();
  }

  /** The worker keeps its tasks and gets no more. */
  drain(worker: string): void {
    this.scheduler.drain(worker);
    this.scheduleSoon();
  }

  /** Frees the worker's places, and tells every open query. */
  leave(worker: string): void {
    this.scheduler.leave(worker);
    for (const listener of [...this.lossListeners.values()]) listener(worker);
    this.scheduleSoon();
  }

  open(spec: QuerySpec, onWorkerLost?: (worker: string) => void): OpenQuery {
    const query = this.scheduler.open(spec);
    if (onWorkerLost) this.lossListeners.set(query, onWorkerLost);
    return {
      request: (attempt) => this.request(query, attempt),
      close: () => {
        for (const request of requestsOf(query)) this.release(request);
        this.lossListeners.delete(query);
        this.scheduler.close(query);
      },
    };
  }

  tasks(): TaskSnapshot[] {
    return taskSnapshots(this.scheduler);
  }

  workers(): WorkerSnapshot[] {
    return workerSnapshots(this.scheduler);
  }

  pools(): PoolSnapshot[] {
    return poolSnapshots(this.scheduler);
  }

  private request(query: ScheduledQuery, attempt: Attempt): Ticket {
    const earlier = query.stages[attempt.task.template].waiting.get(attempt.task.partition);
    if (earlier) this.release(earlier);
    const request = this.scheduler.request(query, attempt, Date.now());
    const worker = new Promise<string | undefined>((answer) => this.answers.set(request, answer));
    this.scheduleSoon();
    return {
      worker,
      correct: (use) => {
        this.scheduler.correct(request, use);
        this.scheduleSoon();
      },
      release: () => this.release(request),
    };
  }

  private release(request: Request): void {
    this.scheduler.release(request);
    this.answer(request, undefined);
    this.scheduleSoon();
  }

  private answer(request: Request, worker: string | undefined): void {
    this.answers.get(request)?.(worker);
    this.answers.delete(request);
  }

  /** Waits for the caller to finish, so that the tasks that an event makes ready compete for the place it frees. */
  private scheduleSoon(): void {
    if (this.isPassDue || this.answers.size === 0) return;
    this.isPassDue = true;
    void Promise.resolve().then(() => {
      this.isPassDue = false;
      for (const { request, worker } of this.scheduler.schedule(Date.now())) this.answer(request, worker.spec.id);
    });
  }
}
