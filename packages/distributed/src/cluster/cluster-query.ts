import { EventEmitter, once } from 'node:events';
import { PlanisphereError } from '@planisphere/cascades';
import type { RowBatch } from '@planisphere/runtime';
import { LostInputs } from '../exchange/fetch-parts.js';
import type { Dispatcher } from '../scheduling/dispatcher.js';
import type { QuerySpec } from '../scheduling/workload-graph.js';
import type { PlacedAttempt, QueryEvent } from '../state/events.js';
import { QueryMachine } from '../state/query-machine.js';
import type { TransitionLog } from '../state/transition-log.js';
import type { PublishedQuery } from '../worker/front-end.js';
import type { TaskSuccess } from '../worker/messages.js';
import { Claims } from './claims.js';
import type { Pool } from './pool.js';
import { type Advice, attemptKey, RECOVERY, referenceTo, type Report } from './protocol.js';
import type { Temporal } from './temporal.js';
import { type WorkflowAddress, WorkflowLink } from './workflow-link.js';

const TICK_MS = 250;
/** Long enough for a worker that is starting to be found. */
const MISTAKE_MS = 2000;
/** A result that is fetched within this time lets its workflow end in the same turn, with no wake. */
const FETCH_MS = 250;

export type Deliver = (batch: RowBatch) => Promise<void> | void;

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
  readonly successes = new Map<string, TaskSuccess>();
  private readonly claims: Claims;
  private readonly link: WorkflowLink;
  private readonly news = new EventEmitter<{ result: []; fetched: [] }>();
  private readonly failure = new AbortController();
  private readonly events: QueryEvent[] = [];
  private readonly lostOutputs = new Set<string>();
  private result: readonly PlacedAttempt[] | undefined;
  private isConsulting = false;
  private isOver = false;
  private troubledMs = 0;

  constructor(private readonly context: QueryContext) {
    const { dispatcher, spec, temporal, address } = context;
    const open = dispatcher.open(spec, (worker) => this.loseWorker(worker));
    this.claims = new Claims(open, () => this.wake());
    this.link = new WorkflowLink(temporal, address, (error) => this.failure.abort(error));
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

  async run(deliver: Deliver, cancel: AbortSignal | undefined): Promise<void> {
    const signal = AbortSignal.any([this.failure.signal, ...(cancel ? [cancel] : [])]);
    const { spec, published } = this.context;
    const ticker = setInterval(() => this.checkForTrouble(), TICK_MS);
    void this.link.run({ query: published.reference, graph: spec.graph });
    try {
      const parts = spec.graph.templates[spec.graph.templates.length - 1].tasks;
      for (let part = 0; part < parts;) {
        while (!this.result) await once(this.news, 'result', { signal });
        if (await this.fetch(this.result[part], deliver, signal)) part++;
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
    for (const success of successes) this.successes.set(attemptKey({ ...success.output, attempt: 0 }), success);
    await this.claims.update(ready, running, successes);
    if (outcome?.kind === 'failed') this.failure.abort(new PlanisphereError(code, outcome.message));
    else if (outcome?.kind === 'succeeded' && this.lostAmong(outcome.outputs).length === 0)
      this.result = outcome.outputs;
    else return;
    if (this.isOver) return;
    if (this.result) this.news.emit('result');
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
      lostOutputs: outcome?.kind === 'succeeded' ? this.lostAmong(outcome.outputs) : [],
      placements: this.claims.placementsOf(ready),
    };
  }

  private lostAmong(outputs: readonly PlacedAttempt[]): PlacedAttempt[] {
    return outputs.filter((output) => this.lostOutputs.has(attemptKey(output)));
  }

  /** False if the output is lost, which is known before any of its rows. */
  private async fetch(output: PlacedAttempt, deliver: Deliver, signal: AbortSignal): Promise<boolean> {
    try {
      for await (const batch of this.context.published.read(referenceTo(output), signal)) await deliver(batch);
      return true;
    } catch (error) {
      if (!(error instanceof LostInputs)) throw error;
      this.lostOutputs.add(attemptKey(output));
      this.result = undefined;
      this.news.emit('fetched');
      this.wake();
      return false;
    }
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
    const { pool, timeoutMs } = this.context;
    const { error = this.link.startError, kind = 'outage' } = pool.trouble ?? {};
    this.troubledMs = error && !this.result ? this.troubledMs + TICK_MS : 0;
    const patienceMs = kind === 'mistake' ? Math.min(MISTAKE_MS, timeoutMs) : timeoutMs;
    if (this.troubledMs > patienceMs) this.failure.abort(error);
  }
}
