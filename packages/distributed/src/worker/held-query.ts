import { setMaxListeners } from 'node:events';
import { statSync } from 'node:fs';
import { checkSignal } from '@planisphere/runtime';
import { loadSharedStore, type Manifests, type QueryWatch } from '@planisphere/storage';
import type { PartFile } from '../exchange/part-files.js';
import { TemporaryFolder, type TemporaryOptions } from '../execution/temporary-folder.js';
import { planTasks, type TaskPlan } from '../graph/plan-tasks.js';
import type { Attempt, QueryReference, TaskSuccess } from './messages.js';
import { validatePlan } from './plan-schema.js';

/** What all of a query's tasks on one worker share. */
export interface OpenQuery {
  readonly id: string;
  readonly tasks: TaskPlan;
  readonly manifests: Manifests;
  readonly folder: TemporaryFolder;
}

export interface HeldOutput extends Pick<TaskSuccess, 'counts' | 'peakBytes'> {
  /** One for each consumer partition, or one that all read. */
  readonly parts: readonly PartFile[];
}

export function bytesOf(parts: readonly PartFile[]): number {
  return parts.reduce((sum, { bytes }) => sum + bytes, 0);
}

function keyOf({ task, attempt }: Attempt): string {
  return `${task.template} ${task.partition} ${attempt}`;
}

function isWhole({ path, bytes }: PartFile): boolean {
  return bytes === 0 || statSync(path, { throwIfNoEntry: false })?.size === bytes;
}

/** All that a worker has of one query: its plan, its running tasks and their outputs. */
export class HeldQuery {
  private readonly outputs = new Map<string, HeldOutput>();
  private readonly running = new Set<Promise<unknown>>();
  private readonly dropped = new AbortController();
  private opening: Promise<OpenQuery> | undefined;
  private dropping: Promise<void> | undefined;

  constructor(
    private readonly reference: QueryReference,
    private readonly options: TemporaryOptions,
    readonly watch: QueryWatch,
  ) {}

  /** An attempt that is delivered twice keeps its first output, which consumers may already have read. */
  async run(
    attempt: Attempt,
    given: AbortSignal | undefined,
    work: (query: OpenQuery, signal: AbortSignal) => Promise<HeldOutput>,
  ): Promise<HeldOutput> {
    const key = keyOf(attempt);
    const held = (): HeldOutput | undefined => {
      const output = this.outputs.get(key);
      return output?.parts.every(isWhole) ? output : undefined;
    };
    const signal = AbortSignal.any(given ? [given, this.dropped.signal] : [this.dropped.signal]);
    checkSignal(signal);
    setMaxListeners(0, signal);
    const running = this.open().then((query) => held() ?? work(query, signal));
    this.running.add(running);
    try {
      const made = await running;
      const output = held() ?? made;
      this.outputs.set(key, output);
      return output;
    } finally {
      this.running.delete(running);
    }
  }

  part(output: Attempt, partition: number): PartFile | undefined {
    const parts = this.outputs.get(keyOf(output))?.parts;
    const part = parts?.at(parts.length === 1 ? 0 : partition);
    return part && isWhole(part) ? part : undefined;
  }

  /** Stops its tasks, and removes its files. */
  drop(): Promise<void> {
    this.dropped.abort();
    return (this.dropping ??= Promise.allSettled(this.running).then(async () => {
      await (await this.opening)?.folder.remove();
    }));
  }

  /** After a failure, the next task tries again. */
  private open(): Promise<OpenQuery> {
    const load = async (): Promise<OpenQuery> => {
      const { readQueryDocument } = await loadSharedStore();
      const { plan, manifests } = await readQueryDocument(this.reference);
      validatePlan(plan);
      return {
        id: this.reference.id,
        tasks: planTasks(plan),
        manifests,
        folder: await TemporaryFolder.create(this.options),
      };
    };
    return (this.opening ??= load().catch((error: unknown) => {
      this.opening = undefined;
      throw error;
    }));
  }
}
