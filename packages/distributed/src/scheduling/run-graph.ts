import { cancellation, checkSignal } from '@planisphere/runtime';
import type { TaskId } from '../graph/task-graph.js';
import type { Action, Attempt, QueryEvent } from '../state/events.js';
import { type Outcome, QueryMachine } from '../state/query-machine.js';
import type { TransitionLog } from '../state/transition-log.js';
import type { Dispatcher, OpenQuery, Ticket } from './dispatcher.js';
import type { QuerySpec } from './workload-graph.js';

/** A task that may now run. */
export interface TaskRun<Output> {
  readonly task: TaskId;
  /** For each of the template's inputs, its producers' outputs in order of partition. */
  readonly inputs: readonly (readonly Output[])[];
}

/** Runs one query's tasks in this process, where no worker is lost and every error is the query's own. */
export interface TaskRunner<Output> {
  /** A task that throws frees what it wrote. */
  runTask(run: TaskRun<Output>): Promise<Output>;
  /** Called once for each output but the result's, when no task reads it any longer. */
  discard(output: Output): void;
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
  throw outcome.kind === 'cancelled' ? cancellation(signal) : run.error;
}

/** An attempt from its request until it has returned. */
interface Live extends Attempt {
  readonly ticket: Ticket;
  state: 'waiting' | 'running' | 'stopped';
}

class GraphRun<Output> {
  readonly machine: QueryMachine;
  error: unknown;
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
    this.query = dispatcher.open(spec);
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
        return void this.run(this.current[template][partition]);
      case 'stop':
        return this.stop(this.current[template][partition]);
      case 'discard':
        return void this.garbage.push(this.outputOf(action.task));
    }
  }

  private async awaitPlace({ task, attempt }: Attempt): Promise<void> {
    const live: Live = { task, attempt, ticket: this.query.request({ task, attempt }), state: 'waiting' };
    this.current[task.template][task.partition] = live;
    const worker = await live.ticket.worker;
    if (worker !== undefined) this.apply({ kind: 'placed', task, attempt, worker, at: Date.now() });
  }

  private async run(live: Live): Promise<void> {
    const { task, attempt, ticket } = live;
    live.state = 'running';
    const isStopped = (): boolean => live.state === 'stopped';
    const inputs = this.machine.graph.templates[task.template].inputs.map(({ template, from }) =>
      from === 'same' ? [this.outputs[template][task.partition]] : [...this.outputs[template]],
    );
    let end: QueryEvent;
    try {
      // The runner starts only once the machine's other actions are done, since it may cancel the query at once.
      await Promise.resolve();
      const output = await this.runner.runTask({ task, inputs });
      if (isStopped()) this.garbage.push(output);
      else this.outputs[task.template][task.partition] = output;
      end = { kind: 'succeeded', task, attempt, at: Date.now() };
    } catch (error) {
      if (!isStopped()) this.error = error;
      const message = error instanceof Error ? error.message : String(error);
      end = { kind: 'failed', cause: 'error', message, task, attempt, at: Date.now() };
    }
    ticket.release();
    if (isStopped()) this.stopping--;
    this.apply(end);
  }

  /** A running attempt keeps its place until it returns, since it holds its memory until then. */
  private stop(live: Live): void {
    if (live.state === 'waiting') live.ticket.release();
    else this.stopping++;
    live.state = 'stopped';
  }

  private tidy(): void {
    if (this.stopping > 0) return;
    for (const output of this.garbage.splice(0)) this.runner.discard(output);
    if (!this.machine.outcome) return;
    this.query.close();
    this.finish(this.machine.outcome);
  }
}
