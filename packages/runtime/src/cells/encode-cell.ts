import { type DataType, isFloatType } from '@planisphere/cascades';
import type { Allocator } from '../memory/arena.js';
import { type Address, offsetOf, slabAt } from '../memory/slabs.js';
import { bitmapOf } from './bitmap.js';
import type { Cell, CellColumn, NumberEncoding, TextEncoding, Width } from './cell.js';
import type { ColumnData, RowBatch, TextData } from './column-data.js';
import { type Dictionary, findDictionary } from './find-dictionary.js';
import { plainText } from './text-data.js';

const ALIGNMENT = 16;

type Extent = Pick<NumberEncoding, 'min' | 'max' | 'sorted'>;
/** Makes a descriptor once the address of the cell's block is known. */
type Placed<Descriptor> = (block: Address) => Descriptor;

/** Collects a cell's arrays, so that one block can hold them all. */
class Layout {
  private bytes = 0;
  private readonly arrays: { offset: number; width: Width; values: ArrayLike<number> }[] = [];

  /** Gives the array's offset in the block. */
  add(values: ArrayLike<number>, width: Width): number {
    const offset = this.bytes;
    this.arrays.push({ offset, width, values });
    this.bytes += Math.ceil((values.length * width) / ALIGNMENT) * ALIGNMENT;
    return offset;
  }

  write(allocator: Allocator): Address {
    const block = allocator.allocate(this.bytes);
    const slab = slabAt(block);
    for (const { offset, width, values } of this.arrays) {
      const target = width === 1 ? slab.int8 : width === 2 ? slab.int16 : width === 4 ? slab.int32 : slab.float64;
      target.set(values, (offsetOf(block) + offset) / width);
    }
    return block;
  }
}

function extentOf(values: Int32Array | Float64Array, nulls: Uint8Array | undefined): Extent {
  let min = Infinity;
  let max = -Infinity;
  let sorted = nulls === undefined;
  for (let row = 0; row < values.length; row++) {
    if (nulls !== undefined && nulls[row] !== 0) continue;
    const value = values[row];
    if (value >= max) max = value;
    else if (value < max) sorted = false;
    else return { min: -Infinity, max: Infinity, sorted: false };
    if (value < min) min = value;
  }
  return { min, max, sorted };
}

function narrowestWidth({ min, max }: Extent): Width {
  const bound = Math.max(-min, max + 1);
  return bound <= 2 ** 7 ? 1 : bound <= 2 ** 15 ? 2 : bound <= 2 ** 31 ? 4 : 8;
}

function planNumbers(
  values: Int32Array | Float64Array,
  nulls: Uint8Array | undefined,
  type: DataType,
  layout: Layout,
): Placed<CellColumn> {
  const { min, max, sorted } = extentOf(values, nulls);
  const width = isFloatType(type) ? 8 : narrowestWidth({ min, max, sorted });
  const offset = layout.add(values, width);
  return (block) => ({ kind: 'numbers', width, values: block + offset, min, max, sorted });
}

/** The values of wide integers, if all of them are safe. */
function safeIntegers(parts: Float64Array): Float64Array | undefined {
  const values = new Float64Array(parts.length / 3);
  for (let row = 0; row < values.length; row++) {
    if (parts[3 * row + 1] !== 0 || parts[3 * row + 2] !== 0) return undefined;
    values[row] = parts[3 * row];
  }
  return values;
}

function planText(text: TextData, rowCount: number, layout: Layout): Placed<TextEncoding> {
  const [first, end] = [text.offsets[0], text.offsets[rowCount]];
  const used = text.offsets.subarray(0, rowCount + 1);
  const offsets = layout.add(first === 0 ? used : used.map((offset) => offset - first), 4);
  const bytes = layout.add(text.bytes.subarray(first, end), 1);
  return (block) => ({ kind: 'text', offsets: block + offsets, bytes: block + bytes });
}

function planDictionary({ codes, entries }: Dictionary, layout: Layout): Placed<CellColumn> {
  const size = entries.offsets.length - 1;
  const width = size <= 2 ** 7 ? 1 : 2;
  const offset = layout.add(codes, width);
  const placedEntries = planText(entries, size, layout);
  return (block) => ({ kind: 'dictionary', width, codes: block + offset, size, entries: placedEntries(block) });
}

function planValues(data: ColumnData, type: DataType, rowCount: number, layout: Layout): Placed<CellColumn> {
  switch (data.kind) {
    case 'numbers':
      return planNumbers(data.values.subarray(0, rowCount), data.nulls, type, layout);
    case 'triples': {
      const parts = data.values.subarray(0, 3 * rowCount);
      const numbers = type.kind === 'interval' ? undefined : safeIntegers(parts);
      if (numbers) return planNumbers(numbers, data.nulls, type, layout);
      const offset = layout.add(parts, 8);
      return (block) => ({ kind: 'triples', values: block + offset });
    }
    case 'text':
    case 'dictionary': {
      const dictionary = findDictionary(data, rowCount);
      return dictionary ? planDictionary(dictionary, layout) : planText(plainText(data), rowCount, layout);
    }
  }
}

function planColumn(data: ColumnData, type: DataType, rowCount: number, layout: Layout): Placed<CellColumn> {
  if (!data.nulls) return planValues(data, type, rowCount, layout);
  if (!data.nulls.subarray(0, rowCount).includes(1))
    return planValues({ ...data, nulls: undefined }, type, rowCount, layout);
  const placed = planValues(data, type, rowCount, layout);
  const validity = layout.add(bitmapOf(data.nulls, 0, rowCount), 1);
  return (block) => ({ ...placed(block), validity: block + validity });
}

/** Writes a batch of at most `MAX_CELL_ROWS` rows to one block of shared memory. */
export function encodeCell(batch: RowBatch, types: readonly DataType[], allocator: Allocator): Cell {
  const { rowCount } = batch;
  const layout = new Layout();
  const columns = batch.columns.map((data, position) => planColumn(data, types[position], rowCount, layout));
  const block = layout.write(allocator);
  return { rowCount, columns: columns.map((placed) => placed(block)), block };
}
