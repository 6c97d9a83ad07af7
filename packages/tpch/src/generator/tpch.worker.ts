import { closeSync, openSync, writeSync } from 'node:fs';
import type { JobContext, RowBatch } from '@planisphere/database';
import { type Chunk, generateChunk } from './chunks.js';
import { type TextFormat, formatRows } from './format-rows.js';
import { SCHEMA } from './schema.js';

export interface FileTask {
  readonly chunk: Chunk;
  readonly format: TextFormat;
  readonly path: string;
  readonly index: number;
  /** Shared by a file's tasks: where each chunk starts, or -1 until the chunk before it knows its length. */
  readonly positions: BigInt64Array;
}

const WAIT_MILLISECONDS = 50;

export function loadChunk(chunk: Chunk): RowBatch[] {
  return [generateChunk(chunk)];
}

/** Tasks start in order, so the one that this waits for is always running or done. */
function claimPosition({ positions, index }: FileTask, length: number, context: JobContext): number {
  while (Atomics.wait(positions, index, -1n, WAIT_MILLISECONDS) === 'timed-out') context.checkCancelled();
  const position = Atomics.load(positions, index);
  Atomics.store(positions, index + 1, position + BigInt(length));
  Atomics.notify(positions, index + 1);
  return Number(position);
}

/** Writes a chunk at its place in the file, so that no bytes pass between threads. Returns its row count. */
export function writeChunk(task: FileTask, context: JobContext): number {
  const batch = generateChunk(task.chunk);
  const bytes = formatRows(batch, Object.values(SCHEMA[task.chunk.table].columns), task.format);
  const position = claimPosition(task, bytes.length, context);
  const file = openSync(task.path, 'r+');
  try {
    for (let done = 0; done < bytes.length;) done += writeSync(file, bytes, done, bytes.length - done, position + done);
  } finally {
    closeSync(file);
  }
  return batch.rowCount;
}
