import { setImmediate } from 'node:timers/promises';
import { PlanisphereError } from '@planisphere/cascades';
import type { Standing } from '@planisphere/distributed';
import { type Allowance, cancellation, checkSignal, isOutOfMemory, MemoryAccount } from '@planisphere/runtime';
import type { QueryEstimate } from './query-estimate.js';
import type { ResourcePool } from './resource-pool.js';

/** A stream gives up its place when its reader has been away this long. */
const PAUSE_MS = 100;
/** After this long, no query waits for the stream's memory either. */
const STALL_MS = 2000;
/** While others wait, a guessed reservation is halved this often, down to a multiple of what was really used. */
const [TRIM_MS, TRIM_MARGIN] = [500, 4];
/** The most that a stream's later batches are expected to add, as a share of its limit. */
const STREAM_SHARE = 1 / 4;

/** Who asked for a query. */
export interface QueryOrigin {
  readonly sql: string;
  readonly application: string;
  readonly group: string;
  readonly isUrgent: boolean;
  readonly signal: AbortSignal | undefined;
}

/** Unwinds a run that needs memory which other queries of its pool have. */
class CrowdedOut extends Error {
  constructor(readonly bytes: number) {
    super('The query gave way to others in its resource pool, and starts over');
  }
}

/** One query, from its arrival in a pool until it ends. It is also the allowance of its own memory account. */
export class ManagedQuery implements Allowance {
  readonly signal: AbortSignal;
  readonly submittedAt = new Date();
  startedAt: Date | undefined;
  runs = 0;
  /** False once a reader has had some of its rows. */
  canStartOver = true;
  /** The most that this run has asked to hold. */
  demand = 0;
  private readonly controller = new AbortController();
  private account: MemoryAccount | undefined;
  /** When it began to wait, was started or last trimmed, or was left by its reader. */
  private since = performance.now();
  private waitsForReader = false;
  private waiter: { resolve(): void; reject(error: unknown): void } | undefined;

  constructor(
    readonly id: number,
    readonly origin: QueryOrigin,
    readonly estimate: QueryEstimate,
    readonly pool: ResourcePool,
  ) {
    const { signal } = this.controller;
    this.signal = origin.signal ? AbortSignal.any([origin.signal, signal]) : signal;
  }

  get standing(): Standing {
    return this.pool.admission.standingOf(this);
  }

  get usedBytes(): number {
    return this.account?.usedBytes ?? 0;
  }

  get peakBytes(): number {
    return this.account?.peakBytes ?? 0;
  }

  get limit(): number {
    return this.pool.admission.attainable;
  }

  get limitName(): string {
    const { name, memory } = this.pool.definition;
    return `resource pool "${name}"'s memory${this.limit < memory ? ', less what unread streams hold,' : ''}`;
  }

  /** Runs `work` when the pool has room, and again with more memory each time that it is crowded out. */
  async run<Outcome>(work: (account: MemoryAccount) => Promise<Outcome>): Promise<Outcome> {
    const { pool } = this;
    try {
      pool.enter(this);
      for (;;) {
        await this.turn();
        this.account = new MemoryAccount(pool.account, this);
        try {
          return await work(this.account);
        } catch (error) {
          pool.requeue(this, this.needAfter(error));
        }
      }
    } finally {
      pool.leave(this);
    }
  }

  /** Hands over rows. The query's place may go to another until the reader is back. */
  async deliver(handOver: () => Promise<void>, threads: number): Promise<void> {
    if (this.canStartOver) this.commit(threads);
    this.waitsForReader = true;
    this.since = performance.now();
    try {
      await this.wait(handOver);
    } finally {
      this.waitsForReader = false;
    }
    if (this.standing.state === 'running') return;
    this.pool.resume(this);
    await this.turn();
  }

  cover(bytes: number): void {
    if (bytes > this.standing.reserved && !this.pool.grow(this, bytes)) {
      if (this.canWaitForMore) throw new CrowdedOut(bytes);
      const message = `Out of memory: other queries hold the rest of resource pool "${this.pool.definition.name}"`;
      throw new PlanisphereError('OUT_OF_MEMORY', message);
    }
    this.demand = Math.max(this.demand, bytes);
  }

  cancel(): void {
    this.controller.abort();
  }

  /** Its pool has admitted it. */
  start(): void {
    if (this.canStartOver) {
      this.runs++;
      this.demand = 0;
    }
    this.startedAt ??= new Date();
    this.since = performance.now();
    this.waiter?.resolve();
  }

  /** Gives up what it has had too long, for the sake of the queries that wait. */
  review(now: number): void {
    const { admission, definition } = this.pool;
    const { state, need, reserved } = this.standing;
    const elapsed = now - this.since;
    if (this.waitsForReader) {
      if (state === 'running' && elapsed > PAUSE_MS) admission.pause(this);
      if (state === 'paused' && elapsed > STALL_MS) admission.stall(this, this.usedBytes);
    } else if (this.runs === 0 && elapsed > definition.queueTimeout) {
      const { name, queueTimeout } = definition;
      const message = `The query waited in resource pool "${name}" for its queueTimeout of ${queueTimeout} ms`;
      this.waiter?.reject(this.pool.refuse(message));
    } else if (state === 'running' && !need.isMeasured && this.canStartOver && elapsed > TRIM_MS) {
      admission.trim(this, Math.max(Math.ceil(reserved / 2), TRIM_MARGIN * this.demand));
      this.since = now;
    }
  }

  private get canWaitForMore(): boolean {
    return this.canStartOver && !this.standing.hasAll;
  }

  /** Throws an error that another run would meet too. The machine's memory may also run out because of the others. */
  private needAfter(error: unknown): number {
    if (error instanceof CrowdedOut) return 2 * error.bytes;
    const { room, limits, load } = this.pool.admission;
    if (isOutOfMemory(error) && this.canWaitForMore && load.running > 1 && room < limits.memory) return 2 * room;
    throw error;
  }

  /** Its last chance to start over. It now knows what one batch takes, and reserves that for each thread. */
  private commit(threads: number): void {
    const { demand, limit } = this;
    const later = Math.floor(Math.min(threads * demand, STREAM_SHARE * Math.min(limit, this.pool.admission.room)));
    const needed = Math.min(limit, demand + later);
    if (this.canWaitForMore) this.cover(needed);
    this.pool.trim(this, Math.max(needed, this.usedBytes));
    this.canStartOver = false;
  }

  private async turn(): Promise<void> {
    if (this.standing.state === 'running') return;
    await this.wait();
    // Otherwise a long queue of quick queries would run to its end before any other request was heard.
    await setImmediate();
    checkSignal(this.signal);
  }

  /** Until `work` ends, or without any until `start`. The signal cuts it short. */
  private async wait(work?: () => Promise<void>): Promise<void> {
    const { signal } = this;
    const abort = (): void => this.waiter?.reject(cancellation(signal));
    checkSignal(signal);
    signal.addEventListener('abort', abort);
    try {
      await new Promise<void>((resolve, reject) => {
        this.waiter = { resolve, reject };
        work?.().then(resolve, reject);
      });
    } finally {
      signal.removeEventListener('abort', abort);
    }
  }
}
