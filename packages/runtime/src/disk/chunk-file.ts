import { open, type FileHandle } from 'node:fs/promises';
import { deserialize, serialize } from 'node:v8';
import { PlanisphereError } from '@planisphere/cascades';
import { sliceBatch } from '../cells/batches.js';
import type { RowBatch } from '../cells/column-data.js';
import type { SplitBounds, SplitReader } from '../sources/split-table.js';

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

/** What a worker reads at a time. */
export interface ChunkTask {
  readonly chunks: readonly Pick<Chunk, 'path' | 'offset' | 'length' | 'rowCount' | 'skipped'>[];
  readonly positions?: readonly number[];
}

export function footerOf(chunks: readonly Chunk[]): Buffer {
  const footer = serialize({ version: VERSION, chunks: chunks.map((chunk) => ({ ...chunk, path: undefined })) });
  const length = Buffer.alloc(LENGTH_BYTES);
  length.writeUInt32LE(footer.length);
  return Buffer.concat([footer, length]);
}

async function readBytes(file: FileHandle, path: string, offset: number, length: number): Promise<Buffer> {
  const { buffer, bytesRead } = await file.read(Buffer.allocUnsafe(length), 0, length, Math.max(0, offset));
  if (offset < 0 || bytesRead < length) throw new PlanisphereError('BAD_FILE', `${path} is cut short`);
  return buffer;
}

export async function chunksOf(path: string): Promise<Chunk[]> {
  const file = await open(path);
  try {
    const end = (await file.stat()).size - LENGTH_BYTES;
    const length = (await readBytes(file, path, end, LENGTH_BYTES)).readUInt32LE();
    const { version, chunks }: Footer = deserialize(await readBytes(file, path, end - length, length));
    if (version !== VERSION) throw new PlanisphereError('BAD_FILE', `${path} has version ${version}, not ${VERSION}`);
    return chunks.map((chunk) => ({ ...chunk, path }));
  } finally {
    await file.close();
  }
}

export async function* readChunks({ chunks, positions }: ChunkTask): AsyncGenerator<RowBatch> {
  let current: { path: string; file: FileHandle } | undefined;
  try {
    for (const { path, offset, length, rowCount, skipped = 0 } of chunks) {
      if (current?.path !== path) {
        await current?.file.close();
        current = { path, file: await open(path) };
      }
      const batch: RowBatch = deserialize(await readBytes(current.file, path, offset, length));
      const columns = positions?.map((position) => batch.columns[position]) ?? batch.columns;
      yield sliceBatch({ ...batch, columns }, skipped, skipped + rowCount);
    }
  } finally {
    await current?.file.close();
  }
}

/** The rows of one file of a task's output. */
export async function* readTaskOutput(path: string): AsyncGenerator<RowBatch> {
  yield* readChunks({ chunks: await chunksOf(path) });
}
