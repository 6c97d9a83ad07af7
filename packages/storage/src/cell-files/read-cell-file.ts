import { PlanisphereError } from '@planisphere/cascades';
import {
  type Address,
  type Allocator,
  bytesAt,
  type Cell,
  type CellColumn,
  columnAt,
  type ColumnFile,
} from '@planisphere/runtime';
import { storeOf } from '../files/stores.js';
import { CODECS } from '../formats/codecs.js';
import { checksumOf } from './checksum.js';

/** As within any cell. */
const ALIGNMENT = 16;

/** A column, and a block of `loadedBytesOf` bytes for it. */
export interface ColumnLoad {
  readonly file: ColumnFile;
  readonly block: Address;
}

function aligned(bytes: number): number {
  return Math.ceil(bytes / ALIGNMENT) * ALIGNMENT;
}

/** The memory that a column takes once it is loaded. */
export function loadedBytesOf({ arrays }: ColumnFile): number {
  return arrays.reduce((sum, [, , bytes]) => sum + aligned(bytes), 0);
}

/** Throws unless these are the stored arrays of the column. */
export function verifyColumn({ path, arrays, checksum }: ColumnFile, stored: readonly Uint8Array[]): void {
  if (checksumOf(stored) === checksum) return;
  throw new PlanisphereError(
    'BAD_FILE',
    `cell ${path} is damaged: the column at byte ${arrays[1][0]} fails its checksum`,
  );
}

function addressesOf({ file, block }: ColumnLoad): Address[] {
  let end = block;
  return file.arrays.map(([, , bytes]) => (end += aligned(bytes)) - aligned(bytes));
}

/** A column from its arrays as they are stored. Those that are not compressed may be in their places already. */
export async function expandColumn(load: ColumnLoad, stored: readonly Uint8Array[]): Promise<CellColumn> {
  const [{ file }, addresses] = [load, addressesOf(load)];
  verifyColumn(file, stored);
  for (const [index, [, storedBytes, bytes]] of file.arrays.entries()) {
    const [source, target] = [stored[index], bytesAt(addresses[index], bytes)];
    if (storedBytes !== bytes) target.set((await CODECS.lz4Frame())(source));
    else if (source.buffer !== target.buffer || source.byteOffset !== target.byteOffset) target.set(source);
  }
  return columnAt(file, addresses);
}

async function loadColumn(load: ColumnLoad): Promise<CellColumn> {
  const [{ path, arrays }, addresses] = [load.file, addressesOf(load)];
  const ranges = arrays.map(([offset, length, bytes], index) => ({
    offset,
    length,
    into: length === bytes ? bytesAt(addresses[index], bytes) : undefined,
  }));
  const store = await storeOf(path);
  return expandColumn(load, await store.read({ name: `cell ${path}`, path, size: Infinity, version: '' }, ranges));
}

/** Reads columns into their blocks, on any thread. It ends only once nothing more will be written to them. */
export async function loadColumns(loads: readonly ColumnLoad[]): Promise<CellColumn[]> {
  const loading = loads.map(loadColumn);
  await Promise.allSettled(loading);
  return Promise.all(loading);
}

/** The cell with the given columns, or all of them, in memory. Those that were in files get blocks from `allocator`. */
export async function loadCell(cell: Cell, allocator: Allocator, positions?: readonly number[]): Promise<Cell> {
  const loads = cell.columns.flatMap(({ file }, position) =>
    file && (!positions || positions.includes(position))
      ? { position, file, block: allocator.allocate(loadedBytesOf(file)) }
      : [],
  );
  const [columns, loaded] = [[...cell.columns], await loadColumns(loads)];
  loads.forEach(({ position }, index) => (columns[position] = loaded[index]));
  return { ...cell, columns };
}
