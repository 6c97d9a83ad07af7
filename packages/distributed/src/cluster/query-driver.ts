import type { ErrorCode } from '@planisphere/cascades';
import type { Action, Attempt, AttemptEnd, PlacedAttempt, QueryEvent } from '../state/events.js';
import { type Outcome, QueryMachine } from '../state/query-machine.js';
import type { TaskOutcome, TaskSuccess } from '../worker/messages.js';
import { MAX_PENDING, MAX_PENDING_BYTES, ORDER_OVERHEAD_BYTES } from './limits.js';
import {
  type Advice,
  attemptKey,
  type Carried,
  packOrder,
  RECOVERY,
  type Report,
  type TaskOrder,
  type WorkflowInput,
} from './protocol.js';

/** An attempt whose worker gave no answer. */
interface Broken {
  readonly kind: 'broken';
  readonly cause: 'timeout' | 'fault';
  readonly message: string;
}

/** An attempt that is on its way to a worker. */
export interface Launch {
  readonly ended: Promise<TaskOutcome | Broken>;
  stop(): void;
}

interface Pending extends Launch {
  readonly placed: PlacedAttempt;
  readonly bytes: number;
}

function endOf(outcome: TaskOutcome | Broken): AttemptEnd {
  switch (outcome.kind) {
    case 'succeeded':
      return { kind: 'succeeded' };
    case 'lostInputs':
      return { kind: 'input-lost', inputs: outcome.inputs.map(({ task, attempt }) => ({ task, attempt })) };
    case 'error':
      return { kind: 'failed', cause: 'error', message: outcome.message };
    case 'failed':
      return { kind: 'failed', cause: 'fault', message: outcome.message };
    case 'broken':
      return { kind: 'failed', cause: outcome.cause, message: outcome.message };
    case 'cancelled':
      return { kind: 'failed', cause: 'fault', message: 'its worker stopped it' };
  }
}

/** A workflow's side of a query: it carries out the state machine's actions, and keeps within Temporal's limits. */
export class QueryDriver {
  /** Whether the front end should be consulted. */
  hasNews = true;
  code: ErrorCode = 'UNAVAILABLE';
  private readonly machine: QueryMachine;
  private readonly ready = new Map<string, Attempt>();
  private readonly pending = new Map<string, Pending>();
  private pendingBytes = 0;
  private readonly workers: Set<string>;
  private reported: number;
  private readonly events: QueryEvent[] = [];
  private readonly successes: TaskSuccess[] = [];
  private isPaused = false;

  constructor(
    private readonly input: WorkflowInput,
    private readonly launch: (worker: string, order: TaskOrder) => Launch,
  ) {
    const { graph, carried } = input;
    this.machine = carried
      ? QueryMachine.restore(graph, RECOVERY, carried.checkpoint)
      : new QueryMachine(graph, RECOVERY);
    this.workers = new Set(carried?.checkpoint.workers.filter(Boolean));
    this.reported = carried?.reported ?? 0;
    if (carried) this.recallReady();
    else this.apply({ kind: 'submitted', at: Date.now() });
  }

  get outcome(): Outcome | undefined {
    return this.machine.outcome;
  }

  get running(): PlacedAttempt[] {
    return [...this.pending.values()].map(({ placed }) => placed);
  }

  /** What the next run needs, once this one is paused and has nothing left to do or tell. */
  get carried(): Carried | undefined {
    if (!this.isPaused || this.hasNews || this.pending.size > 0 || this.outcome) return undefined;
    return { checkpoint: this.machine.checkpoint(), reported: this.reported };
  }

  wake(): void {
    this.hasNews = true;
  }

  /** Starts nothing more. */
  pause(): void {
    this.isPaused = true;
  }

  report(): Report {
    const { reported, running, outcome, code } = this;
    const [events, successes] = [this.events.splice(0), this.successes.splice(0)];
    const ready: Attempt[] = [];
    for (const attempt of this.ready.values()) {
      if (this.isPaused || ready.length + running.length >= MAX_PENDING) break;
      ready.push(attempt);
    }
    this.reported += events.length;
    this.hasNews = false;
    const [query, workers] = [this.input.query.id, [...this.workers]];
    return { query, reported, events, successes, ready, running, workers, outcome, code };
  }

  follow({ lostWorkers, lostOutputs, placements }: Advice & { kind: 'go on' }): void {
    const at = Date.now();
    if (lostOutputs.length > 0) this.apply({ kind: 'output-lost', outputs: lostOutputs, at });
    if (this.outcome) return;
    for (const worker of lostWorkers) {
      this.workers.delete(worker);
      this.apply({ kind: 'worker-lost', worker, at });
    }
    // A placement that must wait is offered again when the next task ends.
    for (const placed of placements)
      if (this.pendingBytes < MAX_PENDING_BYTES) this.apply({ kind: 'placed', ...placed, at });
  }

  private recallReady(): void {
    this.input.carried?.checkpoint.templates.forEach((tasks, template) => {
      for (let partition = 0; partition < tasks.length; partition++) {
        const { task, attempt } = this.machine.outputOf({ template, partition });
        if (this.machine.stateOf(task) === 'ready') this.perform({ kind: 'queue', task, attempt });
      }
    });
  }

  private apply(event: QueryEvent): void {
    this.events.push(event);
    // The front end knows of its own placements.
    if (event.kind !== 'placed') this.hasNews = true;
    for (const action of this.machine.apply(event)) this.perform(action);
  }

  /** Workers keep a query's outputs until it ends, so `discard` asks for nothing. */
  private perform({ kind, ...attempt }: Action): void {
    const key = attemptKey(attempt);
    if (kind === 'queue') this.ready.set(key, attempt);
    if (kind === 'run' || kind === 'stop') this.ready.delete(key);
    if (kind === 'run' && 'worker' in attempt) void this.run(attempt);
    if (kind === 'stop') this.forget(key)?.stop();
  }

  private async run(placed: PlacedAttempt): Promise<void> {
    const { task, attempt, worker } = placed;
    const order = packOrder(this.input.query, placed, this.machine.inputsOf(task));
    const bytes = JSON.stringify(order).length + ORDER_OVERHEAD_BYTES;
    const launch = this.launch(worker, order);
    this.pending.set(attemptKey(placed), { ...launch, placed, bytes });
    this.pendingBytes += bytes;
    this.workers.add(worker);

    const outcome = await launch.ended;
    if (!this.forget(attemptKey(placed))) return;
    if (outcome.kind === 'succeeded') this.successes.push(outcome);
    else this.code = 'code' in outcome ? outcome.code : 'UNAVAILABLE';
    this.apply({ ...endOf(outcome), task, attempt, at: Date.now() });
  }

  private forget(key: string): Pending | undefined {
    const pending = this.pending.get(key);
    this.pending.delete(key);
    this.pendingBytes -= pending?.bytes ?? 0;
    return pending;
  }
}
