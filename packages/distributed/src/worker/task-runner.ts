import { createReadStream } from 'node:fs';
import { mkdir, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { crc32 } from 'node:zlib';
import { PlanisphereError } from '@planisphere/cascades';
import { checkSignal, type Runtime, Slots } from '@planisphere/runtime';
import type { SharedTables } from '@planisphere/storage';
import type { ServedPart } from '../exchange/exchange-server.js';
import { type Fetch, fetchParts } from '../exchange/fetch-parts.js';
import { type FileTask, runFileTask } from '../execution/file-task.js';
import { producersOf, type TaskGraph, type TaskId } from '../graph/task-graph.js';
import { bytesOf, type HeldOutput, type OpenQuery } from './held-query.js';
import type { OutputReference, TaskMessage } from './messages.js';

/** The scheduler decides how many tasks a worker has at once. This only lets one of them have the worker to itself. */
const TURNS = 2 ** 20;
const CHECKSUM_CHUNK_BYTES = 2 ** 20;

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

async function describePart(path: string, bytes: number): Promise<ServedPart> {
  let checksum = 0;
  if (bytes > 0) {
    const highWaterMark = Math.min(bytes, CHECKSUM_CHUNK_BYTES);
    for await (const chunk of createReadStream(path, { highWaterMark, end: bytes - 1 }))
      checksum = crc32(chunk, checksum);
  }
  return { path, bytes, checksum };
}

/** Takes a task from its message to its output: fetches its inputs, opens its tables and computes. */
export class TaskRunner {
  private readonly turns = new Slots(TURNS);
  private folders = 0;

  constructor(
    private readonly runtime: Runtime,
    private readonly tables: SharedTables,
    private readonly exchange: Pick<Fetch, 'client' | 'self'>,
  ) {}

  async run(query: OpenQuery, message: TaskMessage, signal: AbortSignal): Promise<HeldOutput> {
    const { task } = message;
    const producers = inputsInOrder(query.tasks.graph, message);
    const folder = await this.newFolder(query);
    try {
      const consumer = { query: query.id, partition: task.partition };
      const paths = await fetchParts(producers, { ...this.exchange, consumer, folder, signal });
      const inputs = new Map(producers.map(({ task }): [number, string[]] => [task.template, []]));
      paths.forEach((path, index) => path && inputs.get(producers[index].task.template)?.push(path));
      const compute = (): Promise<HeldOutput> => this.compute(query, task, inputs, signal);
      return await this.turns.run(compute, signal).catch((error: unknown) => {
        // It may have lacked only the memory that other tasks held.
        if (error instanceof PlanisphereError && error.code === 'OUT_OF_MEMORY')
          return this.turns.run(compute, signal, TURNS);
        throw error;
      });
    } catch (error) {
      checkSignal(signal);
      throw query.folder.explain(error);
    } finally {
      await rm(folder, { recursive: true, force: true });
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
    const folder = await this.newFolder(query);
    let [writtenBytes, keptBytes] = [0, 0];
    const onWrite = (bytes: number): void => {
      writtenBytes += bytes;
      query.folder.charge(bytes);
    };
    try {
      const { sizes, counts, peakBytes } = await this.tables.using(manifests, signal, (tables) =>
        runFileTask({ runtime, tables, tasks, task, inputs, folder, signal, onWrite }),
      );
      const parts: ServedPart[] = [];
      for (const [part, bytes] of sizes.entries()) parts.push(await describePart(join(folder, String(part)), bytes));
      checkSignal(signal);
      keptBytes = bytesOf(parts);
      return { parts, counts, peakBytes };
    } finally {
      query.folder.refund(writtenBytes - keptBytes);
      if (keptBytes === 0) await rm(folder, { recursive: true, force: true });
    }
  }

  private async newFolder(query: OpenQuery): Promise<string> {
    const folder = join(query.folder.path, String(this.folders++));
    // The query's own folder is made again if someone has cleaned it away.
    await mkdir(folder, { recursive: true, mode: 0o700 });
    return folder;
  }
}
