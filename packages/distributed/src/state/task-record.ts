import type { TaskId } from '../graph/task-graph.js';
import type { TaskState } from './transition-log.js';

/** What the state machine remembers of a task. */
export interface TaskRecord {
  readonly task: TaskId;
  state: TaskState;
  /** The attempt that is ready or running, and otherwise the last that started. */
  attempt: number;
  worker: string;
  /** The worker of each attempt that had a fault or timed out. */
  faults: readonly string[];
}

type SavedTask = readonly [state: number, attempt: number, worker: number, isHeld: number, ...faults: number[]];

/** The tasks of a running query as JSON, in about 10 bytes each. */
export interface Checkpoint {
  readonly workers: readonly string[];
  readonly templates: readonly (readonly SavedTask[])[];
}

const STATES: readonly TaskState[] = ['blocked', 'ready', 'running', 'succeeded', 'failed'];

export function newRecords(template: number, tasks: number): TaskRecord[] {
  const records: TaskRecord[] = [];
  for (let partition = 0; partition < tasks; partition++) {
    records.push({ task: { template, partition }, state: 'blocked', attempt: 0, worker: '', faults: [] });
  }
  return records;
}

export function saveRecords(records: readonly TaskRecord[][], isHeld: (task: TaskId) => boolean): Checkpoint {
  const workers = [...new Set(records.flat().flatMap(({ worker, faults }) => [worker, ...faults]))];
  const save = ({ task, state, attempt, worker, faults }: TaskRecord): SavedTask => [
    STATES.indexOf(state),
    attempt,
    workers.indexOf(worker),
    Number(isHeld(task)),
    ...faults.map((blamed) => workers.indexOf(blamed)),
  ];
  return { workers, templates: records.map((tasks) => tasks.map(save)) };
}

export function savedRecord(checkpoint: Checkpoint, task: TaskId): { record: TaskRecord; isHeld: boolean } {
  const [state, attempt, worker, isHeld, ...faults] = checkpoint.templates[task.template][task.partition];
  const nameOf = (position: number): string => checkpoint.workers[position];
  const record = { task, state: STATES[state], attempt, worker: nameOf(worker), faults: faults.map(nameOf) };
  return { record, isHeld: isHeld === 1 };
}
