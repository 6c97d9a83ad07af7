import { setImmediate } from 'node:timers/promises';
import type { OpenQuery, Ticket } from '../scheduling/dispatcher.js';
import type { Attempt, PlacedAttempt } from '../state/events.js';
import type { TaskSuccess } from '../worker/messages.js';
import { attemptKey } from './protocol.js';

interface Claim {
  readonly ticket: Ticket;
  placed?: PlacedAttempt;
}

/** Keeps one query's tickets at the dispatcher in line with what its workflow reports. */
export class Claims {
  /** Every worker that has been given one of its tasks. */
  readonly workers = new Set<string>();
  private readonly claims = new Map<string, Claim>();

  constructor(
    private readonly query: OpenQuery,
    private readonly onPlaced: () => void,
  ) {}

  /** Resolves when the dispatcher has placed what it can. */
  async update(
    ready: readonly Attempt[],
    running: readonly Attempt[],
    successes: readonly TaskSuccess[],
  ): Promise<void> {
    for (const { output, peakBytes } of successes)
      this.claims.get(attemptKey(output))?.ticket.correct({ memory: peakBytes });
    const wanted = new Set([...ready, ...running].map(attemptKey));
    for (const key of this.claims.keys()) if (!wanted.has(key)) this.release(key);
    for (const attempt of ready) if (!this.claims.has(attemptKey(attempt))) void this.claim(attempt);
    await setImmediate();
  }

  /** The places of those among the attempts that have one. */
  placementsOf(attempts: readonly Attempt[]): PlacedAttempt[] {
    return attempts.flatMap((attempt) => this.claims.get(attemptKey(attempt))?.placed ?? []);
  }

  /** An attempt that had a place there and has not started gets another at the next update. */
  loseWorker(worker: string): void {
    for (const [key, { placed }] of this.claims) if (placed?.worker === worker) this.release(key);
  }

  close(): void {
    this.query.close();
  }

  private async claim(attempt: Attempt): Promise<void> {
    const claim: Claim = { ticket: this.query.request(attempt) };
    this.claims.set(attemptKey(attempt), claim);
    const worker = await claim.ticket.worker;
    if (worker === undefined) return;
    claim.placed = { ...attempt, worker };
    this.workers.add(worker);
    this.onPlaced();
  }

  private release(key: string): void {
    this.claims.get(key)?.ticket.release();
    this.claims.delete(key);
  }
}
