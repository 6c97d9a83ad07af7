import type { TaskId } from '../graph/task-graph.js';
import type { TaskState } from './transition-log.js';

/** What the state machine remembers of a task. */
export interface TaskRecord {
  readonly task: TaskId;
  state: TaskState;
  /** The attempt that is ready or running, and otherwise the last that started. */
  attempt: number;
  worker: string;
  faults: number;
}

type SavedTask = readonly [state: number, attempt: number, worker: number, faults: number, isHeld: number];

/** The tasks of a running query as JSON, in about 13 bytes each. */
export interface Checkpoint {
  readonly workers: readonly string[];
  readonly templates: readonly (readonly SavedTask[])[];
}

const STATES: readonly TaskState[] = ['blocked', 'ready', 'running', 'succeeded', 'failed'];

export function newRecords(template: number, tasks: number): TaskRecord[] {
  const records: TaskRecord[] = [];
  for (let partition = 0; partition < tasks; partition++) {
    records.push({ task: { template, partition }, state: 'blocked', attempt: 0, worker: '', faults: 0 });
  }
  return records;
}

export function saveRecords(records: readonly TaskRecord[][], isHeld: (task: TaskId) => boolean): Checkpoint {
  const workers = [...new Set(records.flat().map(({ worker }) => worker))];
  const save = ({ task, state, attempt, worker, faults }: TaskRecord): SavedTask => [
    STATES.indexOf(state),
    attempt,
    workers.indexOf(worker),
    faults,
    Number(isHeld(task)),
  ];
  return { workers, templates: records.map((tasks) => tasks.map(save)) };
}

export function savedRecord(checkpoint: Checkpoint, task: TaskId): { record: TaskRecord; isHeld: boolean } {
  const [state, attempt, worker, faults, isHeld] = checkpoint.templates[task.template][task.partition];
  const record = { task, state: STATES[state], attempt, worker: checkpoint.workers[worker], faults };
  return { record, isHeld: isHeld === 1 };
}
