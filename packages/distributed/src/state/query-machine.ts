import { producersOf, type TaskGraph, type TaskId } from '../graph/task-graph.js';
import { Dependencies } from './dependencies.js';
import type { Action, Attempt, AttemptEnd, FailureCause, PlacedAttempt, QueryEvent } from './events.js';
import { type Checkpoint, newRecords, savedRecord, saveRecords, type TaskRecord } from './task-record.js';
import {
  DEFAULT_RECOVERY,
  LOG_VERSION,
  type Reason,
  type Recovery,
  type TaskState,
  type Transition,
  type TransitionLog,
} from './transition-log.js';

/** How a query ended. It fails by its own `error`, or when a task has `exhausted` its attempts. */
export type Outcome =
  | { readonly kind: 'succeeded'; readonly outputs: readonly PlacedAttempt[] }
  | { readonly kind: 'failed'; readonly cause: 'error' | 'exhausted'; readonly task: TaskId; readonly message: string }
  | { readonly kind: 'cancelled' };

/**
 * One query's tasks as a function of its events. It has no clock, randomness or I/O, so the same events give the same
 * transitions in process, in a Temporal workflow, in the simulator and in a replay.
 */
export class QueryMachine {
  private readonly recovery: Recovery;
  private readonly dependencies: Dependencies;
  private readonly records: TaskRecord[][];
  private readonly events: QueryEvent[] = [];
  private readonly transitions: Transition[] = [];
  private actions: Action[] = [];
  private now = 0;
  private ending: Outcome | undefined;

  constructor(
    readonly graph: TaskGraph,
    recovery: Partial<Recovery> = {},
  ) {
    this.recovery = { ...DEFAULT_RECOVERY, ...recovery };
    this.dependencies = new Dependencies(graph);
    this.records = graph.templates.map(({ tasks }, template) => newRecords(template, tasks));
  }

  /** Goes on from a checkpoint, with no second `submitted`. The log then holds only what follows. */
  static restore(graph: TaskGraph, recovery: Partial<Recovery>, checkpoint: Checkpoint): QueryMachine {
    const machine = new QueryMachine(graph, recovery);
    for (const { task } of machine.records.flat()) {
      const { record, isHeld } = savedRecord(checkpoint, task);
      machine.records[task.template][task.partition] = record;
      machine.dependencies.setHeld(task, isHeld);
    }
    machine.dependencies.takeTouched();
    return machine;
  }

  checkpoint(): Checkpoint {
    return saveRecords(this.records, (task) => this.dependencies.isHeld(task));
  }

  /** Undefined until the query ends. After a success, the caller frees the result and any outputs that were kept. */
  get outcome(): Outcome | undefined {
    return this.ending;
  }

  get log(): TransitionLog {
    const { graph, recovery, events, transitions } = this;
    return { version: LOG_VERSION, graph, recovery, events, transitions };
  }

  stateOf(task: TaskId): TaskState {
    return this.recordOf(task).state;
  }

  /** The attempt whose output counts, for a task that has succeeded. */
  outputOf(task: TaskId): PlacedAttempt {
    return placedAttempt(this.recordOf(task));
  }

  /** The outputs that a task reads, in the order of `producersOf`. Ask when told to queue or run it. */
  inputsOf(task: TaskId): PlacedAttempt[] {
    return producersOf(this.graph, task).map((producer) => this.outputOf(producer));
  }

  /** Takes an event, of which the first is `submitted`. One that is late or repeated changes nothing. */
  apply(event: QueryEvent): Action[] {
    if (!this.isCurrent(event)) return [];
    this.ending = undefined;
    this.events.push(event);
    this.now = event.at;
    this.actions = [];
    this.react(event);
    if (!this.ending) this.reviewTouched();
    if (this.dependencies.hasResult) this.succeed();
    return this.actions;
  }

  private isCurrent(event: QueryEvent): boolean {
    if (this.ending) return this.ending.kind === 'succeeded' && event.kind === 'output-lost';
    if (!('task' in event)) return event.kind !== 'submitted' || this.events.length === 0;
    const { state, attempt } = this.recordOf(event.task);
    if (attempt !== event.attempt) return false;
    if (state === 'ready') return event.kind === 'placed' || (event.kind === 'failed' && event.cause === 'error');
    return state === 'running' && event.kind !== 'placed';
  }

  private react(event: QueryEvent): void {
    switch (event.kind) {
      case 'submitted':
        return;
      case 'placed':
        return this.start(this.recordOf(event.task), event.worker);
      case 'succeeded':
      case 'failed':
      case 'input-lost':
        return this.finish(this.recordOf(event.task), event);
      case 'worker-lost':
        return this.loseWorker(event.worker);
      case 'output-lost':
        return event.outputs.forEach((output) => this.loseOutput(output));
      case 'cancelled':
        return this.abandon({ kind: 'cancelled' });
    }
  }

  private start(record: TaskRecord, worker: string): void {
    record.worker = worker;
    record.state = 'running';
    this.transitions.push({ at: this.now, to: 'running', ...placedAttempt(record) });
    this.actions.push({ kind: 'run', ...placedAttempt(record) });
  }

  private finish(record: TaskRecord, end: AttemptEnd): void {
    this.dependencies.touch(record.task);
    switch (end.kind) {
      case 'succeeded':
        this.move(record, 'succeeded');
        return this.dependencies.setHeld(record.task, true);
      case 'failed':
        return this.fail(record, end.cause, end.message);
      case 'input-lost':
        this.move(record, 'blocked', 'input-lost');
        return end.inputs.forEach((input) => this.loseOutput(input));
    }
  }

  private fail(record: TaskRecord, cause: FailureCause, message: string): void {
    this.move(record, 'failed', cause);
    if (cause === 'error') return this.abandon({ kind: 'failed', cause, task: record.task, message });
    record.faults = [...record.faults, record.worker];
    const count = record.faults.length;
    if (count >= this.recovery.maxFaults) this.giveUp(record, `failed ${count} times: ${message}`);
  }

  /** A report of an earlier attempt's output says nothing of the one that replaced it. */
  private loseOutput({ task, attempt }: Attempt): void {
    const record = this.recordOf(task);
    if (record.attempt === attempt && this.dependencies.isHeld(task)) this.discard(record);
  }

  /** Consumers that run elsewhere go on: they may have read their inputs already, and say so if not. */
  private loseWorker(worker: string): void {
    for (const record of this.records.flat()) {
      // A timeout is often the first sign of a worker's death, and then says nothing of the task.
      if (record.faults.includes(worker)) record.faults = record.faults.filter((blamed) => blamed !== worker);
      if (record.worker !== worker) continue;
      if (record.state === 'running') this.stop(record, 'failed', 'worker-lost');
      if (this.dependencies.isHeld(record.task)) this.discard(record);
      this.dependencies.touch(record.task);
    }
  }

  private reviewTouched(): void {
    const touched = this.dependencies.takeTouched();
    const varying = touched.filter((task) => this.graph.templates[task.template].varies && this.mustRerun(task));
    if (varying.length === 0) {
      for (const task of touched) if (!this.ending) this.review(this.recordOf(task));
      return;
    }
    this.undo(varying);
    for (const task of touched) this.dependencies.touch(task);
    this.reviewTouched();
  }

  private mustRerun(task: TaskId): boolean {
    return this.stateOf(task) === 'succeeded' && !this.dependencies.isHeld(task) && this.dependencies.isNeeded(task);
  }

  /** These may give other rows next time, so whatever was made from their last output goes, lest the two be mixed. */
  private undo(varying: readonly TaskId[]): void {
    for (const task of varying) this.move(this.recordOf(task), 'blocked', 'output-lost');
    for (const task of this.dependencies.downstreamOf(varying)) {
      const record = this.recordOf(task);
      if (this.dependencies.isHeld(task)) this.discard(record);
      if (record.state !== 'blocked') this.stop(record, 'blocked', 'input-changed');
    }
  }

  /** Brings a task's state into line with whether it is needed and its inputs exist. */
  private review(record: TaskRecord): void {
    const { dependencies } = this;
    const { task, state } = record;
    if (!dependencies.isNeeded(task)) return this.retire(record);
    if (dependencies.isHeld(task) || state === 'running') return;

    const reason = state === 'succeeded' ? 'output-lost' : undefined;
    if (dependencies.hasInputs(task)) {
      if (state !== 'ready') this.queue(record, reason);
    } else if (state === 'ready') this.stop(record, 'blocked', 'input-lost');
    else if (state !== 'blocked') this.move(record, 'blocked', reason);
  }

  private retire(record: TaskRecord): void {
    if (this.dependencies.isHeld(record.task)) {
      if (!this.recovery.keepOutputs) this.discard(record);
    } else if (record.state !== 'succeeded' && record.attempt > 0) this.stop(record, 'succeeded', 'not-needed');
  }

  private queue(record: TaskRecord, reason: Reason | undefined): void {
    if (record.attempt >= this.recovery.maxAttempts) {
      this.move(record, 'failed', reason);
      return this.giveUp(record, `was run ${record.attempt} times, and workers or their outputs kept being lost`);
    }
    record.attempt++;
    this.move(record, 'ready', reason);
    this.actions.push({ kind: 'queue', task: record.task, attempt: record.attempt });
  }

  private stop(record: TaskRecord, to: TaskState, reason: Reason): void {
    const { task, attempt, state } = record;
    if (isActive(state)) this.actions.push({ kind: 'stop', task, attempt });
    this.move(record, to, reason);
    // An attempt that never started leaves its number to the next.
    if (state === 'ready') record.attempt--;
  }

  private discard(record: TaskRecord): void {
    this.dependencies.setHeld(record.task, false);
    this.actions.push({ kind: 'discard', ...placedAttempt(record) });
  }

  private move(record: TaskRecord, to: TaskState, reason?: Reason): void {
    const transition = { at: this.now, to, task: record.task, attempt: record.attempt };
    record.state = to;
    this.transitions.push(reason ? { ...transition, reason } : transition);
  }

  private succeed(): void {
    this.ending = { kind: 'succeeded', outputs: this.records[this.records.length - 1].map(placedAttempt) };
  }

  private giveUp({ task }: TaskRecord, what: string): void {
    const message = `Task ${task.template}.${task.partition} ${what}`;
    this.abandon({ kind: 'failed', cause: 'exhausted', task, message });
  }

  private abandon(outcome: Outcome): void {
    this.ending = outcome;
    const records = this.records.flat();
    for (const record of records) if (isActive(record.state)) this.stop(record, 'failed', 'query-ended');
    for (const record of records) if (this.dependencies.isHeld(record.task)) this.discard(record);
  }

  private recordOf({ template, partition }: TaskId): TaskRecord {
    return this.records[template][partition];
  }
}

/** The machine as the log's events leave it. Its own log equals the one replayed, unless that was altered. */
export function replay({ graph, recovery, events }: TransitionLog): QueryMachine {
  const machine = new QueryMachine(graph, recovery);
  for (const event of events) machine.apply(event);
  return machine;
}

function isActive(state: TaskState): boolean {
  return state === 'ready' || state === 'running';
}

function placedAttempt({ task, attempt, worker }: TaskRecord): PlacedAttempt {
  return { task, attempt, worker };
}
