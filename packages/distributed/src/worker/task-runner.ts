import { mkdirSync, rmSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { PlanisphereError } from '@planisphere/cascades';
import { checkSignal, type Runtime, Slots } from '@planisphere/runtime';
import type { SharedTables } from '@planisphere/storage';
import { type Fetch, fetchParts } from '../exchange/fetch-parts.js';
import { describePart, type PartFile } from '../exchange/part-files.js';
import { type FileTask, runFileTask } from '../execution/file-task.js';
import { producersOf, type TaskGraph, type TaskId } from '../graph/task-graph.js';
import { bytesOf, type HeldOutput, type OpenQuery } from './held-query.js';
import type { OutputReference, TaskMessage } from './messages.js';

/** The scheduler decides how many tasks a worker has at once. This only lets one of them have the worker to itself. */
const TURNS = 2 ** 20;

function nameOf({ template, partition }: TaskId): string {
  return `${template}.${partition}`;
}

/** Throws unless the task is one of the graph's, and has an output of each of its producers. */
function inputsInOrder(graph: TaskGraph, { task, inputs }: TaskMessage): OutputReference[] {
  const refuse = (fault: string): never => {
    throw new PlanisphereError('INVALID_ARGUMENT', `task ${nameOf(task)} ${fault}`);
  };
  if (!(task.partition < graph.templates[task.template]?.tasks)) refuse("is not one of its query's");
  const given = new Map(inputs.map((input) => [nameOf(input.task), input]));
  return producersOf(graph, task).map(
    (producer) => given.get(nameOf(producer)) ?? refuse(`lacks its input from task ${nameOf(producer)}`),
  );
}

/** Takes a task from its message to its output: fetches its inputs, opens its tables and computes. */
export class TaskRunner {
  private readonly turns = new Slots(TURNS);
  private lastTurn = 0;
  private folders = 0;

  constructor(
    private readonly runtime: Runtime,
    private readonly tables: SharedTables,
    private readonly exchange: Pick<Fetch, 'client' | 'self'>,
  ) {}

  async run(query: OpenQuery, message: TaskMessage, signal: AbortSignal): Promise<HeldOutput> {
    const { task } = message;
    const producers = inputsInOrder(query.tasks.graph, message);
    try {
      return await this.withInputs(query, task, producers, signal, (inputs) =>
        this.takeTurn(() => this.compute(query, task, inputs, signal), signal),
      );
    } catch (error) {
      checkSignal(signal);
      throw query.folder.explain(error);
    }
  }

  private async withInputs(
    query: OpenQuery,
    { partition }: TaskId,
    producers: readonly OutputReference[],
    signal: AbortSignal,
    work: (inputs: FileTask['inputs']) => Promise<HeldOutput>,
  ): Promise<HeldOutput> {
    const inputs = new Map(producers.map(({ task }): [number, string[]] => [task.template, []]));
    if (producers.length === 0) return work(inputs);
    const folder = this.newFolder(query);
    try {
      const paths = await fetchParts(producers, {
        ...this.exchange,
        consumer: { query: query.id, partition },
        folder,
        signal,
      });
      paths.forEach((path, index) => path && inputs.get(producers[index].task.template)?.push(path));
      return await work(inputs);
    } finally {
      rmSync(folder, { recursive: true, force: true });
    }
  }

  /** Work that runs out of memory beside other tasks may have lacked only what they held, so it runs again alone. */
  private async takeTurn(work: () => Promise<HeldOutput>, signal: AbortSignal): Promise<HeldOutput> {
    const [startsAlone, turn] = [this.turns.isIdle, ++this.lastTurn];
    try {
      return await this.turns.run(work, signal);
    } catch (error) {
      const wasAlone = startsAlone && this.lastTurn === turn;
      if (wasAlone || !(error instanceof PlanisphereError) || error.code !== 'OUT_OF_MEMORY') throw error;
      return this.turns.run(work, signal, TURNS);
    }
  }

  private async compute(
    query: OpenQuery,
    task: TaskId,
    inputs: FileTask['inputs'],
    signal: AbortSignal,
  ): Promise<HeldOutput> {
    const { runtime } = this;
    const { tasks } = query;
    const scanned = tasks.graph.templates[task.template].tables;
    const manifests = new Map([...query.manifests].filter(([table]) => scanned.includes(table)));
    const folder = this.newFolder(query);
    let [writtenBytes, keptBytes] = [0, 0];
    const onWrite = (bytes: number): void => {
      writtenBytes += bytes;
      query.folder.charge(bytes);
    };
    try {
      const { sizes, counts, peakBytes } = await this.tables.using(manifests, signal, (tables) =>
        runFileTask({ runtime, tables, tasks, task, inputs, folder, signal, onWrite }),
      );
      const parts: PartFile[] = [];
      for (const [part, bytes] of sizes.entries()) parts.push(await describePart(join(folder, String(part)), bytes));
      checkSignal(signal);
      keptBytes = bytesOf(parts);
      return { parts, counts, peakBytes };
    } finally {
      query.folder.refund(writtenBytes - keptBytes);
      if (keptBytes === 0) await rm(folder, { recursive: true, force: true });
    }
  }

  private newFolder(query: OpenQuery): string {
    const folder = join(query.folder.path, String(this.folders++));
    // The query's own folder is made again if someone has cleaned it away.
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    return folder;
  }
}
