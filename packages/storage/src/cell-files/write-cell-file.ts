import { arraysOf, bufferOf, type Cell, type ColumnFile, shapeOf } from '@planisphere/runtime';
import { writeWholeFile } from '../files/stores.js';
import type { PackedArray } from './arrow-frame.js';
import { checksumOf } from './checksum.js';

/** An array that shrinks less than this is stored as it is, which loads faster. */
const MAX_COMPRESSED_SHARE = 0.9;
/** So much of a long array is compressed first, to see whether the rest is worth it. */
const TRIAL_BYTES = 8192;

export interface CellFileTask {
  /** With all of its columns in memory. */
  readonly cell: Cell;
  /** An absolute path, or an `s3://` address. */
  readonly path: string;
  /** For other readers of the file. Columns without one are numbered. */
  readonly names?: readonly string[];
}

function pack(plain: Uint8Array, compress: (bytes: Buffer) => Uint8Array): PackedArray {
  const shrink = (bytes: Uint8Array): Uint8Array | undefined => {
    const frame = compress(bufferOf(bytes));
    return frame.length < MAX_COMPRESSED_SHARE * bytes.length ? frame : undefined;
  };
  const middle = plain.length >> 1;
  const isPromising = middle < 2 * TRIAL_BYTES || shrink(plain.subarray(middle, middle + TRIAL_BYTES)) !== undefined;
  return { plain, stored: (plain.length > 0 && isPromising && shrink(plain)) || plain };
}

/** A cell as the bytes of an Arrow IPC file, in the cell's own encoding, and where each column lies in them. */
export async function encodeCellFile({
  cell,
  path,
  names = [],
}: CellFileTask): Promise<{ bytes: Buffer; columns: ColumnFile[] }> {
  const [{ compressFrameSync }, { ArrowFrame }] = await Promise.all([import('lz4-napi'), import('./arrow-frame.js')]);
  const packed = cell.columns.map((column, position) => ({
    name: names[position] ?? `column${position}`,
    shape: shapeOf(column, cell.rowCount),
    arrays: arraysOf(column, cell.rowCount).map((plain) => pack(plain, compressFrameSync)),
  }));
  const frame = new ArrowFrame(cell.rowCount, packed);
  const columns = packed.map(({ shape, arrays }) => ({
    path,
    shape,
    arrays: arrays.map((array) => frame.placeOf(array)),
    checksum: checksumOf(arrays.map(({ stored }) => stored)),
  }));
  return { bytes: Buffer.concat(frame.parts), columns };
}

/** Writes a cell's file, on any thread. `FileStore.sync` makes it last. */
export async function writeCellFile(task: CellFileTask): Promise<ColumnFile[]> {
  const { bytes, columns } = await encodeCellFile(task);
  await writeWholeFile(task.path, bytes);
  return columns;
}
