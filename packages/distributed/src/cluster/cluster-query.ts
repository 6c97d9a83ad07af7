import { EventEmitter, once } from 'node:events';
import { PlanisphereError } from '@planisphere/cascades';
import type { RowBatch } from '@planisphere/runtime';
import { LostInputs } from '../exchange/fetch-parts.js';
import type { Dispatcher } from '../scheduling/dispatcher.js';
import type { QuerySpec } from '../scheduling/workload-graph.js';
import type { PlacedAttempt, QueryEvent } from '../state/events.js';
import { type Outcome, QueryMachine } from '../state/query-machine.js';
import type { TransitionLog } from '../state/transition-log.js';
import type { PublishedQuery } from '../worker/front-end.js';
import type { TaskSuccess } from '../worker/messages.js';
import { Claims } from './claims.js';
import type { Pool } from './pool.js';
import { type Advice, attemptKey, RECOVERY, referenceTo, type Report, taskKey } from './protocol.js';
import type { Temporal } from './temporal.js';
import { type WorkflowAddress, WorkflowLink } from './workflow-link.js';

const TICK_MS = 250;
/** Long enough for a worker that is starting to be found. */
const LEAST_PATIENCE_MS = 2000;
/** A result that is fetched within this time lets its workflow end in the same turn, with no wake. */
const FETCH_MS = 250;

/** A result that is all in the front end's hands, and needs no worker. */
export interface Fetched {
  readonly first: IteratorResult<RowBatch>;
  readonly rest: AsyncIterator<RowBatch>;
  readonly bytes: number;
  /** One for each task. */
  readonly successes: readonly TaskSuccess[];
}

export interface QueryContext {
  readonly temporal: Temporal;
  readonly pool: Pool;
  readonly dispatcher: Dispatcher;
  readonly timeoutMs: number;
  readonly spec: QuerySpec;
  readonly published: PublishedQuery;
  readonly address: WorkflowAddress;
}

/** The front end's side of a query: it answers the workflow's questions, and fetches the result. */
export class ClusterQuery {
  /** By task, what its last success measured. */
  private readonly successes = new Map<string, TaskSuccess>();
  private readonly claims: Claims;
  private readonly link: WorkflowLink;
  private readonly news = new EventEmitter<{ result: []; fetched: [] }>();
  private readonly failure = new AbortController();
  private readonly events: QueryEvent[] = [];
  private readonly lostOutputs = new Set<string>();
  private result: PlacedAttempt | undefined;
  private isConsulting = false;
  private isOver = false;
  private troubledMs = 0;

  constructor(private readonly context: QueryContext) {
    const { dispatcher, spec, temporal, address } = context;
    const open = dispatcher.open(spec, (worker) => this.loseWorker(worker));
    this.claims = new Claims(open, () => this.wake());
    this.link = new WorkflowLink(temporal, address, (error) => this.fail(error));
  }

  /** Those that have had its tasks. */
  get workers(): ReadonlySet<string> {
    return this.claims.workers;
  }

  /** A query that the front end gave up ends as cancelled. */
  get log(): TransitionLog {
    const machine = new QueryMachine(this.context.spec.graph, RECOVERY);
    for (const event of this.events) machine.apply(event);
    machine.apply({ kind: 'cancelled', at: Math.max(Date.now(), this.events.at(-1)?.at ?? 0) });
    return machine.log;
  }

  async run(cancel: AbortSignal | undefined): Promise<Fetched> {
    const signal = AbortSignal.any([this.failure.signal, ...(cancel ? [cancel] : [])]);
    const { spec, published } = this.context;
    const ticker = setInterval(() => this.checkForTrouble(), TICK_MS);
    void this.link.run({ query: published.reference, graph: spec.graph });
    try {
      for (;;) {
        while (!this.result) await once(this.news, 'result', { signal });
        const fetched = await this.fetch(this.result, signal);
        if (fetched) return fetched;
      }
    } catch (error) {
      throw this.failure.signal.reason ?? error;
    } finally {
      clearInterval(ticker);
      this.isOver = true;
      this.claims.close();
      this.news.emit('fetched');
      this.wake();
    }
  }

  async consult(report: Report): Promise<Advice> {
    this.isConsulting = true;
    try {
      if (!this.isOver) await this.hear(report);
      return this.advise(report);
    } finally {
      this.isConsulting = false;
      this.link.heard();
    }
  }

  /** Gives the workflow of a query that has run some time to hear of its end. */
  async dismiss(milliseconds: number): Promise<void> {
    const timer = setTimeout(() => this.link.close(), milliseconds);
    await this.link.closed;
    clearTimeout(timer);
  }

  private async hear({ reported, events, successes, ready, running, outcome, code }: Report): Promise<void> {
    this.events.length = reported;
    this.events.push(...events);
    for (const success of successes) this.successes.set(taskKey(success.output), success);
    await this.claims.update(ready, running, successes);
    if (!outcome || this.isOver || this.lostOf(outcome).length > 0) return;
    if (outcome.kind === 'failed') this.fail(new PlanisphereError(code, outcome.message));
    if (outcome.kind === 'succeeded') [this.result] = outcome.outputs;
    this.news.emit('result');
    await once(this.news, 'fetched', { signal: AbortSignal.timeout(FETCH_MS) }).catch(() => {});
  }

  private advise({ ready, workers, outcome }: Report): Advice {
    if (this.isOver) {
      this.link.close();
      return { kind: 'end' };
    }
    return {
      kind: 'go on',
      lostWorkers: workers.filter((worker) => !this.context.pool.has(worker)),
      lostOutputs: this.lostOf(outcome),
      placements: this.claims.placementsOf(ready),
    };
  }

  private lostOf(outcome: Outcome | undefined): PlacedAttempt[] {
    return outcome?.kind === 'succeeded'
      ? outcome.outputs.filter((output) => this.lostOutputs.has(attemptKey(output)))
      : [];
  }

  /** Undefined if the output is lost. All of it is copied before its first batch is given. */
  private async fetch(output: PlacedAttempt, signal: AbortSignal): Promise<Fetched | undefined> {
    try {
      const rest = this.context.published.read(referenceTo(output), signal)[Symbol.asyncIterator]();
      const bytes = this.successes.get(taskKey(output))?.outputBytes ?? 0;
      return { first: await rest.next(), rest, bytes, successes: [...this.successes.values()] };
    } catch (error) {
      if (!(error instanceof LostInputs)) throw error;
      this.lostOutputs.add(attemptKey(output));
      this.result = undefined;
      this.news.emit('fetched');
      this.wake();
      return undefined;
    }
  }

  /** What becomes of the workflow later must not disturb the reading of a fetched result. */
  private fail(error: unknown): void {
    if (!this.isOver) this.failure.abort(error);
  }

  private loseWorker(worker: string): void {
    this.claims.loseWorker(worker);
    if (this.workers.has(worker)) this.wake();
  }

  /** A consultation that is under way will pass the news on. */
  private wake(): void {
    if (!this.isConsulting) this.link.wake();
  }

  /** Counts turns of a timer, so that a pause of this process is not taken for an outage. */
  private checkForTrouble(): void {
    const { pool, temporal, timeoutMs } = this.context;
    if (temporal.refused.aborted) this.fail(temporal.refused.reason);
    const { error = this.link.startError, kind = 'outage', lastedMs = 0 } = pool.trouble ?? {};
    this.troubledMs = error && !this.result ? this.troubledMs + TICK_MS : 0;
    // A query that comes late in an outage does not wait it out anew.
    const isHopeless = kind === 'mistake' || Math.max(lastedMs, this.troubledMs) > timeoutMs;
    if (isHopeless && this.troubledMs > Math.min(LEAST_PATIENCE_MS, timeoutMs)) this.fail(error);
  }
}
