import { setMaxListeners } from 'node:events';
import { setTimeout } from 'node:timers/promises';
import { PlanisphereError } from '@planisphere/cascades';
import type { ExchangeClient } from '../exchange/exchange-client.js';
import { LostOutput } from '../exchange/lost-output.js';
import type { Dispatcher } from '../scheduling/dispatcher.js';
import { addressOfWorker, isWorkerName, poolQueue } from './names.js';
import { HOLD_MS, STATUS, type Status, type StatusRequest } from './status.js';
import type { Temporal } from './temporal.js';

const SEARCH_EVERY_MS = 1000;
const MAX_RETRY_MS = 10_000;
/** Temporal is late once it has missed a few searches. */
const LATE_MS = 3 * SEARCH_EVERY_MS;

export interface PoolContext {
  readonly name: string;
  readonly frontEnd: string;
  readonly temporal: Pick<Temporal, 'address' | 'pollersOf' | 'unreachable'>;
  readonly client: Pick<ExchangeClient, 'call'>;
  readonly dispatcher: Dispatcher;
  isUsing(worker: string): boolean;
}

/** A worker that Temporal lists and that is no member. */
interface Absence {
  readonly error: unknown;
  readonly waitMs: number;
  readonly retryAt: number;
}

/** Why queries cannot go on. */
export interface Trouble {
  readonly error: PlanisphereError;
  /** A pool that was never seen working is more likely a mistake than an outage. */
  readonly kind: 'outage' | 'mistake';
  readonly lastedMs: number;
}

/**
 * A pool's workers, as one front end knows them. Temporal says who has registered, and goes on saying so for minutes
 * after a death. So a worker is a member only while it answers the front end itself, with or without Temporal.
 */
export class Pool {
  /** Resolves once the workers that were there at first have answered or failed to. */
  readonly surveyed: Promise<unknown>;
  private readonly members = new Map<string, Status>();
  private readonly greetings = new Map<string, Promise<void>>();
  private readonly absences = new Map<string, Absence>();
  private readonly closed = new AbortController();
  private lastSearch: { readonly at: number; readonly error?: unknown } = { at: performance.now() };
  private hadMembers = false;
  /** When it last lost a worker, or one began to stop. */
  private shrankAt = performance.now();

  constructor(private readonly context: PoolContext) {
    setMaxListeners(0, this.closed.signal);
    this.surveyed = this.search().then(() => Promise.all(this.greetings.values()));
    void this.keepSearching();
  }

  get name(): string {
    return this.context.name;
  }

  /** The workers that take tasks. */
  get size(): number {
    return [...this.members.values()].filter(({ state }) => state === 'active').length;
  }

  /** The memory limit of its smallest worker. */
  get leastMemory(): number | undefined {
    return this.members.size > 0 ? Math.min(...[...this.members.values()].map(({ memory }) => memory)) : undefined;
  }

  /** Why the workers turn this front end away, if some do and none works for it. */
  get refusal(): PlanisphereError | undefined {
    const errors = this.size > 0 ? [] : [...this.absences.values()].map(({ error }) => error);
    return errors.find(
      (error): error is PlanisphereError => error instanceof PlanisphereError && !(error instanceof LostOutput),
    );
  }

  get trouble(): Trouble | undefined {
    const { at, error = 'no answer' } = this.lastSearch;
    const now = performance.now();
    if (now - at > LATE_MS) {
      // Without a search that failed, it may be this process that has paused.
      const lastedMs = this.lastSearch.error ? now - at : 0;
      return { kind: 'outage', error: this.context.temporal.unreachable(error), lastedMs };
    }
    if (this.size > 0) return undefined;
    return {
      kind: this.hadMembers ? 'outage' : 'mistake',
      error: this.refusal ?? this.emptiness(),
      lastedMs: now - this.shrankAt,
    };
  }

  has(worker: string): boolean {
    return this.members.has(worker);
  }

  /** Tells the workers, so that none that drains waits for this front end. */
  async close(): Promise<void> {
    const { client, frontEnd } = this.context;
    const farewell: StatusRequest = { frontEnd, knows: 'nothing', needsWorker: false };
    const addresses = [...this.members.keys()].map(addressOfWorker);
    this.closed.abort();
    await Promise.allSettled(addresses.map((address) => client.call(address, farewell, AbortSignal.timeout(HOLD_MS))));
  }

  private emptiness(): PlanisphereError {
    const { name, temporal } = this.context;
    const [silent] = [...this.absences.keys()].slice(-1);
    const message = [
      `the pool "${name}" has no workers${this.members.size > 0 ? ' but those that are stopping' : ''}`,
      ...(silent ? [`the one that registered at ${addressOfWorker(silent)} does not answer`] : []),
      `start one with: planisphere worker --temporal ${temporal.address} --pool ${name}`,
    ];
    return new PlanisphereError('UNAVAILABLE', message.join('; '));
  }

  private async keepSearching(): Promise<void> {
    while (!this.closed.signal.aborted) {
      await setTimeout(SEARCH_EVERY_MS, undefined, this.closed).then(
        () => this.search(),
        () => {},
      );
    }
  }

  private async search(): Promise<void> {
    try {
      const listed = new Set(await this.context.temporal.pollersOf(poolQueue(this.context.name)));
      this.lastSearch = { at: performance.now() };
      for (const worker of this.absences.keys()) if (!listed.has(worker)) this.absences.delete(worker);
      for (const worker of listed) if (this.isDue(worker)) this.greetings.set(worker, this.greet(worker));
    } catch (error) {
      this.lastSearch = { ...this.lastSearch, error };
    }
  }

  private isDue(worker: string): boolean {
    if (!isWorkerName(worker) || this.members.has(worker) || this.greetings.has(worker)) return false;
    return (this.absences.get(worker)?.retryAt ?? 0) <= performance.now();
  }

  private async greet(worker: string): Promise<void> {
    try {
      const status = await this.ask(worker, 'nothing');
      const { slots, memory } = status;
      this.context.dispatcher.join({ id: worker, pool: this.context.name, slots, memory });
      this.absences.delete(worker);
      this.hadMembers = true;
      void this.follow(worker, status);
    } catch (error) {
      this.noteAbsence(worker, error);
    } finally {
      this.greetings.delete(worker);
    }
  }

  private async follow(worker: string, first: Status): Promise<void> {
    try {
      for (let status = first; ; status = await this.ask(worker, status.state)) {
        if (status.state === 'draining' && this.members.get(worker)?.state !== 'draining') {
          this.shrankAt = performance.now();
          this.context.dispatcher.drain(worker);
        }
        this.members.set(worker, status);
      }
    } catch (error) {
      this.noteAbsence(worker, error);
      this.members.delete(worker);
      this.shrankAt = performance.now();
      this.context.dispatcher.leave(worker);
    }
  }

  private async ask(worker: string, knows: StatusRequest['knows']): Promise<Status> {
    const { client, frontEnd, isUsing } = this.context;
    const request: StatusRequest = { frontEnd, knows, needsWorker: knows !== 'draining' || isUsing(worker) };
    const status = STATUS.parse(await client.call(addressOfWorker(worker), request, this.closed.signal));
    if (status.name !== worker) throw new LostOutput(addressOfWorker(worker), 'another worker listens there now');
    return status;
  }

  /** One that had only stalled is soon back, and the dead are asked less and less often. */
  private noteAbsence(worker: string, error: unknown): void {
    const waitMs = Math.min(MAX_RETRY_MS, 2 * (this.absences.get(worker)?.waitMs ?? SEARCH_EVERY_MS / 4));
    this.absences.set(worker, { error, waitMs, retryAt: performance.now() + waitMs });
  }
}
