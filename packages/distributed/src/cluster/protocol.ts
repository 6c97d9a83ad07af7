// What a query's workflow exchanges with its front end and its workers. It runs in Temporal's sandbox too.
import type { ErrorCode } from '@planisphere/cascades';
import type { TaskGraph } from '../graph/task-graph.js';
import type { Attempt, PlacedAttempt, QueryEvent } from '../state/events.js';
import type { Outcome } from '../state/query-machine.js';
import type { Checkpoint } from '../state/task-record.js';
import type { Recovery } from '../state/transition-log.js';
import type { OutputReference, QueryReference, TaskMessage, TaskOutcome, TaskSuccess } from '../worker/messages.js';
import { addressOfWorker } from './names.js';

/** Workers are lost more often than threads are, and a kept output saves rerunning all that came before it. */
export const RECOVERY: Partial<Recovery> = { keepOutputs: true };

/** Tells a workflow that its front end has advice. */
export const WAKE_SIGNAL = 'wake';
/** Asks a workflow for the attempts that are running. */
export const RUNNING_QUERY = 'running';

/** What one run of a workflow hands to the next, which starts with an empty history. */
export interface Carried {
  readonly checkpoint: Checkpoint;
  readonly reported: number;
}

export interface WorkflowInput {
  readonly query: QueryReference;
  readonly graph: TaskGraph;
  readonly carried?: Carried;
}

/**
 * Where a workflow stands. Temporal may undo a workflow's last step and repeat it, so a report states what is and
 * not what changed, and its events say where in the log they go.
 */
export interface Report {
  readonly query: string;
  /** The number of events before these. */
  readonly reported: number;
  readonly events: readonly QueryEvent[];
  readonly successes: readonly TaskSuccess[];
  /** Those that it would start, given a place. */
  readonly ready: readonly Attempt[];
  readonly running: readonly Attempt[];
  /** The workers that it has used and believes to be alive. */
  readonly workers: readonly string[];
  readonly outcome: Outcome | undefined;
  /** Of the last attempt that failed. */
  readonly code: ErrorCode;
}

export type Advice =
  | {
      readonly kind: 'go on';
      readonly lostWorkers: readonly string[];
      /** Parts of the result that could not be fetched. */
      readonly lostOutputs: readonly Attempt[];
      readonly placements: readonly PlacedAttempt[];
    }
  /** The front end has the result, or no longer wants it. */
  | { readonly kind: 'end' };

export interface FrontEndActivities {
  consult(report: Report): Promise<Advice>;
}

/** A task's message, with each worker's name written once however many of the inputs it holds. */
export interface TaskOrder extends Attempt {
  readonly query: QueryReference;
  readonly inputs: Readonly<
    Record<string, readonly (readonly [template: number, partition: number, attempt: number])[]>
  >;
}

export interface WorkerActivities {
  runTask(order: TaskOrder): Promise<TaskOutcome>;
}

export function taskKey({ task }: Attempt): string {
  return `${task.template}.${task.partition}`;
}

export function attemptKey(attempt: Attempt): string {
  return `${taskKey(attempt)}#${attempt.attempt}`;
}

export function referenceTo({ task, attempt, worker }: PlacedAttempt): OutputReference {
  return { task, attempt, address: addressOfWorker(worker) };
}

export function packOrder(
  query: QueryReference,
  { task, attempt }: Attempt,
  outputs: readonly PlacedAttempt[],
): TaskOrder {
  const inputs: Record<string, [number, number, number][]> = {};
  for (const output of outputs) {
    (inputs[output.worker] ??= []).push([output.task.template, output.task.partition, output.attempt]);
  }
  return { query, task, attempt, inputs };
}

export function unpackOrder(order: TaskOrder): TaskMessage {
  const inputs = Object.entries(order.inputs).flatMap(([worker, outputs]) =>
    outputs.map(([template, partition, attempt]) => referenceTo({ task: { template, partition }, attempt, worker })),
  );
  return { ...order, inputs };
}
