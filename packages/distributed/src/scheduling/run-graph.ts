import { PlanisphereError } from '@planisphere/cascades';
import { cancellation, checkSignal } from '@planisphere/runtime';
import type { TaskId } from '../graph/task-graph.js';
import type { Action, Attempt, AttemptEnd, PlacedAttempt, QueryEvent } from '../state/events.js';
import { type Outcome, QueryMachine } from '../state/query-machine.js';
import type { TransitionLog } from '../state/transition-log.js';
import type { Dispatcher, OpenQuery, Ticket } from './dispatcher.js';
import type { RealUse } from './scheduler.js';
import type { QuerySpec } from './workload-graph.js';

/** An attempt that may now run. */
export interface TaskRun<Output> extends PlacedAttempt {
  /** For each of the template's inputs, its producers' outputs in order of partition. */
  readonly inputs: readonly (readonly Output[])[];
  /** Fires when its output is no longer wanted. */
  readonly signal: AbortSignal;
  /** Tells the scheduler what it really needs. */
  correct(use: RealUse): void;
}

/** Runs one query's tasks in this process. */
export interface TaskRunner<Output> {
  /** An attempt that throws frees what it wrote. */
  runTask(run: TaskRun<Output>): Promise<Output>;
  /** Called once for each output but the result's, when no task reads it any longer. */
  discard(output: Output): void;
  /** Whether another attempt might not meet this error. By default every error is the query's own. */
  isFault?(error: unknown): boolean;
  /** Gets the log, however the query ends. */
  onEnd?(log: TransitionLog): void;
}

/** Drives a query's state machine to its end, and gives the last template's outputs. No task runs on after it settles. */
export async function runGraph<Output>(
  dispatcher: Dispatcher,
  query: QuerySpec,
  runner: TaskRunner<Output>,
  signal?: AbortSignal,
): Promise<Output[]> {
  checkSignal(signal);
  const run = new GraphRun(dispatcher, query, runner);
  const cancel = (): void => run.apply({ kind: 'cancelled', at: Date.now() });
  signal?.addEventListener('abort', cancel);
  const outcome = await run.toEnd();
  signal?.removeEventListener('abort', cancel);
  runner.onEnd?.(run.machine.log);

  if (outcome.kind === 'succeeded') return outcome.outputs.map(({ task }) => run.outputOf(task));
  if (outcome.kind === 'cancelled') throw cancellation(signal);
  if (outcome.cause === 'error') throw run.lastError;
  throw new PlanisphereError('LIMIT_EXCEEDED', outcome.message, { cause: run.lastError });
}

/** An attempt from its request until it has returned. */
interface Live extends Attempt {
  readonly ticket: Ticket;
  controller?: AbortController;
}

class GraphRun<Output> {
  readonly machine: QueryMachine;
  lastError: unknown;
  private readonly query: OpenQuery;
  /** By template and partition, the attempt that the state machine waits for. */
  private readonly current: Live[][];
  private readonly outputs: Output[][];
  /** The attempts that were told to stop and still run. They may be reading outputs, which so cannot be freed yet. */
  private stopping = 0;
  private readonly garbage: Output[] = [];
  private finish: (outcome: Outcome) => void = () => {};

  constructor(
    dispatcher: Dispatcher,
    spec: QuerySpec,
    private readonly runner: TaskRunner<Output>,
  ) {
    this.machine = new QueryMachine(spec.graph);
    this.current = spec.graph.templates.map(() => []);
    this.outputs = spec.graph.templates.map(() => []);
    this.query = dispatcher.open(spec, (worker) => this.apply({ kind: 'worker-lost', worker, at: Date.now() }));
  }

  toEnd(): Promise<Outcome> {
    return new Promise((resolve) => {
      this.finish = resolve;
      this.apply({ kind: 'submitted', at: Date.now() });
    });
  }

  outputOf({ template, partition }: TaskId): Output {
    return this.outputs[template][partition];
  }

  apply(event: QueryEvent): void {
    for (const action of this.machine.apply(event)) this.perform(action);
    this.tidy();
  }

  private perform(action: Action): void {
    const { template, partition } = action.task;
    switch (action.kind) {
      case 'queue':
        return void this.awaitPlace(action);
      case 'run':
        return void this.run(this.current[template][partition], action.worker);
      case 'stop':
        return this.stop(this.current[template][partition]);
      case 'discard':
        return void this.garbage.push(this.outputOf(action.task));
    }
  }

  private async awaitPlace({ task, attempt }: Attempt): Promise<void> {
    const live = { task, attempt, ticket: this.query.request({ task, attempt }) };
    this.current[task.template][task.partition] = live;
    const worker = await live.ticket.worker;
    if (worker === undefined || this.current[task.template][task.partition] !== live) return;
    this.apply({ kind: 'placed', task, attempt, worker, at: Date.now() });
  }

  private async run(live: Live, worker: string): Promise<void> {
    const { task, attempt, ticket } = live;
    const { signal } = (live.controller = new AbortController());
    const inputs = this.machine.graph.templates[task.template].inputs.map(({ template, from }) =>
      from === 'same' ? [this.outputs[template][task.partition]] : [...this.outputs[template]],
    );
    let end: AttemptEnd = { kind: 'succeeded' };
    try {
      // The runner starts only once the machine's other actions are done, since it may cancel the query at once.
      await Promise.resolve();
      const output = await this.runner.runTask({ task, attempt, worker, inputs, signal, correct: ticket.correct });
      if (signal.aborted) this.garbage.push(output);
      else this.outputs[task.template][task.partition] = output;
    } catch (error) {
      if (!signal.aborted) this.lastError = error;
      const message = error instanceof Error ? error.message : String(error);
      end = { kind: 'failed', cause: this.runner.isFault?.(error) ? 'fault' : 'error', message };
    }
    ticket.release();
    if (signal.aborted) this.stopping--;
    this.apply({ ...end, task, attempt, at: Date.now() });
  }

  /** A running attempt keeps its place until it returns, since it holds its memory until then. */
  private stop({ ticket, controller }: Live): void {
    if (!controller) return ticket.release();
    this.stopping++;
    controller.abort();
  }

  private tidy(): void {
    if (this.stopping > 0) return;
    for (const output of this.garbage.splice(0)) this.runner.discard(output);
    if (!this.machine.outcome) return;
    this.query.close();
    this.finish(this.machine.outcome);
  }
}
