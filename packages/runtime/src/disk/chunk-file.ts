import { closeSync, openSync, readSync, statSync } from 'node:fs';
import { setImmediate } from 'node:timers/promises';
import { deserialize, serialize } from 'node:v8';
import { PlanisphereError } from '@planisphere/cascades';
import { sliceBatch } from '../cells/batches.js';
import type { RowBatch } from '../cells/column-data.js';
import type { SplitBounds } from '../sources/split-table.js';

// A file of intermediate rows is its chunks, each one serialized RowBatch, then a footer, and then the footer's length.

const VERSION = 1;
const LENGTH_BYTES = 4;

/** Where some rows lie, and what is known of them. */
export interface Chunk {
  readonly path: string;
  readonly offset: number;
  readonly length: number;
  readonly rowCount: number;
  /** The rows before those that count, if only a slice does. */
  readonly skipped?: number | undefined;
  readonly bounds: readonly SplitBounds[];
  /** For each column that is stored as codes, its dictionary. */
  readonly entries: readonly (readonly string[] | undefined)[];
  /** The first row, if the rows are sorted. */
  readonly head?: RowBatch | undefined;
}

interface Footer {
  readonly version: number;
  readonly chunks: readonly Omit<Chunk, 'path'>[];
}

type ChunkPlace = Pick<Chunk, 'path' | 'offset' | 'length' | 'rowCount' | 'skipped'>;

/** What a worker reads at a time. */
export interface ChunkTask {
  readonly chunks: readonly ChunkPlace[];
  readonly positions: readonly number[];
}

export function footerOf(chunks: readonly Chunk[]): Buffer {
  const footer = serialize({ version: VERSION, chunks: chunks.map((chunk) => ({ ...chunk, path: undefined })) });
  const length = Buffer.alloc(LENGTH_BYTES);
  length.writeUInt32LE(footer.length);
  return Buffer.concat([footer, length]);
}

/** Local files are read in place: a trip to libuv's threads costs more than most of these reads. */
function fill(buffer: Buffer, path: string, offset: number): Buffer {
  const file = openSync(path, 'r');
  try {
    if (offset >= 0 && readSync(file, buffer, 0, buffer.length, offset) === buffer.length) return buffer;
    throw new PlanisphereError('BAD_FILE', `${path} is cut short`);
  } finally {
    closeSync(file);
  }
}

export function chunksOf(path: string): Chunk[] {
  const end = statSync(path).size - LENGTH_BYTES;
  const length = fill(Buffer.allocUnsafe(LENGTH_BYTES), path, end).readUInt32LE();
  const { version, chunks }: Footer = deserialize(fill(Buffer.allocUnsafe(length), path, end - length));
  if (version !== VERSION) throw new PlanisphereError('BAD_FILE', `${path} has version ${version}, not ${VERSION}`);
  return chunks.map((chunk) => ({ ...chunk, path }));
}

/** The batch may lie in `buffer`. */
export function readChunk(
  chunk: ChunkPlace,
  positions?: readonly number[],
  buffer: Buffer = Buffer.allocUnsafe(chunk.length),
): RowBatch {
  const { path, offset, length, rowCount, skipped = 0 } = chunk;
  const batch: RowBatch = deserialize(fill(buffer.subarray(0, length), path, offset));
  const columns = positions?.map((position) => batch.columns[position]) ?? batch.columns;
  return sliceBatch({ ...batch, columns }, skipped, skipped + rowCount);
}

/** A new buffer for each chunk would set off one full garbage collection after another. */
let threadBuffer = Buffer.alloc(0);

/** A `SplitReader`, whose batches each last until the next. */
export async function* readChunks({ chunks, positions }: ChunkTask): AsyncGenerator<RowBatch> {
  for (const chunk of chunks) {
    if (threadBuffer.length < chunk.length) threadBuffer = Buffer.allocUnsafeSlow(2 * chunk.length);
    yield readChunk(chunk, positions, threadBuffer);
  }
}

/** The rows of one file of a task's output. */
export async function* readTaskOutput(path: string): AsyncGenerator<RowBatch> {
  for (const chunk of chunksOf(path)) {
    yield readChunk(chunk);
    await setImmediate();
  }
}
