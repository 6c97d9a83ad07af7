import { PlanisphereError } from '@planisphere/cascades';
import { Admission, type MemoryNeed, MemoryForecasts } from '@planisphere/distributed';
import { MemoryAccount, type MemoryPool } from '@planisphere/runtime';
import type { PoolDefinition } from './configuration.js';
import type { ManagedQuery } from './managed-query.js';

/** How often the queries are looked at while any waits. */
const REVIEW_MS = 25;
/** A query that neither was expected to hold this much nor did is not worth remembering. */
const MIN_LEARNED_BYTES = 2 ** 20;

/** What a pool has seen since it was made. */
export interface PoolCounts {
  submitted: number;
  /** Queries that could not start at once. */
  queued: number;
  /** Runs that were given up for want of memory that other queries held. */
  requeued: number;
  /** Queries that found the queue full, or waited too long. */
  refused: number;
  peakRunning: number;
}

/** Drives one pool's admission on the real clock, and holds the account that all its queries are charged to. */
export class ResourcePool {
  readonly admission: Admission<ManagedQuery>;
  readonly account: MemoryAccount;
  /** Those that wait or run, by their ids. */
  readonly queries = new Map<number, ManagedQuery>();
  readonly counts: PoolCounts = { submitted: 0, queued: 0, requeued: 0, refused: 0, peakRunning: 0 };
  private readonly forecasts = new MemoryForecasts();
  private reviews: NodeJS.Timeout | undefined;

  /** A cluster's queries need little of this machine's `memory`, so they do not wait for it. */
  constructor(
    public definition: PoolDefinition,
    private readonly memory: MemoryPool,
    private readonly isClustered: boolean,
  ) {
    this.admission = new Admission(definition);
    this.account = new MemoryAccount(memory);
  }

  /** Queries that are running keep what they have. */
  redefine(definition: PoolDefinition): void {
    this.definition = this.admission.limits = definition;
    this.admit();
  }

  /** The query must `leave`, even if this throws. */
  enter(query: ManagedQuery): void {
    const { admission, counts } = this;
    const { name, queueLength } = this.definition;
    counts.submitted++;
    this.queries.set(query.id, query);
    this.measureRoom();
    const [{ group, isUrgent }, { io, isBrief }] = [query.origin, query.estimate];
    admission.submit(query, { group, isUrgent, io, isBrief, memory: this.needOf(query) });
    this.admit();
    if (admission.standingOf(query).state === 'running') return;
    if (admission.waiting > queueLength) {
      throw this.refuse(`The queue of resource pool "${name}" is full: its queueLength is ${queueLength}`);
    }
    counts.queued++;
  }

  leave(query: ManagedQuery): void {
    this.queries.delete(query.id);
    this.admission.remove(query);
    this.admit();
  }

  refuse(message: string): PlanisphereError {
    this.counts.refused++;
    return new PlanisphereError('LIMIT_EXCEEDED', message);
  }

  /** Reserves `bytes` in all for a running query. One that cannot start over takes what others have not used yet. */
  grow(query: ManagedQuery, bytes: number): boolean {
    const { admission } = this;
    this.measureRoom();
    if (admission.grow(query, bytes)) return true;
    if (query.canStartOver) return false;
    for (const other of this.queries.values()) {
      if (other.canStartOver && admission.standingOf(other).state === 'running') admission.trim(other, other.usedBytes);
    }
    return admission.insist(query, bytes);
  }

  trim(query: ManagedQuery, bytes: number): void {
    this.admission.trim(query, bytes);
    this.admit();
  }

  /** Has a query that was refused memory wait until it can have `bytes`. */
  requeue(query: ManagedQuery, bytes: number): void {
    this.counts.requeued++;
    this.learn(query, bytes);
    this.admission.requeue(query, { bytes, isMeasured: true });
    this.admit();
  }

  resume(query: ManagedQuery): void {
    this.admission.resume(query);
    this.admit();
  }

  /** Corrects what later runs of the same text reserve, even those that are waiting already. */
  learn({ estimate: { key, memory } }: ManagedQuery, bytes: number): void {
    if (Math.max(memory, bytes) < MIN_LEARNED_BYTES || !this.forecasts.record(key, memory, bytes)) return;
    for (const other of this.queries.values()) {
      if (other.runs === 0 && other.estimate.key === key) this.admission.revise(other, this.needOf(other));
    }
  }

  private needOf({ estimate }: ManagedQuery): MemoryNeed {
    return this.forecasts.needOf(estimate.key, estimate.memory);
  }

  private measureRoom(): void {
    if (!this.isClustered) this.admission.room = Math.max(0, this.memory.availableBytes) + this.account.usedBytes;
  }

  private admit(): void {
    const { admission, counts } = this;
    this.measureRoom();
    for (const query of admission.admit()) query.start();
    counts.peakRunning = Math.max(counts.peakRunning, admission.load.running);
    if (admission.waiting > 0) this.reviews ??= setInterval(() => this.review(), REVIEW_MS);
    else if (this.reviews) this.reviews = void clearInterval(this.reviews);
  }

  private review(): void {
    const now = performance.now();
    for (const query of this.queries.values()) query.review(now);
    this.admit();
  }
}
