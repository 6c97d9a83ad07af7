import { type DataType, isFloatType } from '@planisphere/cascades';
import type { Allocator } from '../memory/arena.js';
import type { Address } from '../memory/slabs.js';
import { bitmapOf } from './bitmap.js';
import type { Cell, CellColumn, NumberEncoding, TextEncoding, Width } from './cell.js';
import type { ColumnData, RowBatch, TextData } from './column-data.js';
import { type Dictionary, findDictionary } from './find-dictionary.js';
import { BlockLayout, type Placed } from './block-layout.js';
import { plainText } from './text-data.js';

type Extent = Pick<NumberEncoding, 'min' | 'max' | 'sorted'>;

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
  layout: BlockLayout,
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

export function planText(text: TextData, rowCount: number, layout: BlockLayout): Placed<TextEncoding> {
  const [first, end] = [text.offsets[0], text.offsets[rowCount]];
  const used = text.offsets.subarray(0, rowCount + 1);
  const offsets = layout.add(first === 0 ? used : used.map((offset) => offset - first), 4);
  const bytes = layout.add(text.bytes.subarray(first, end), 1);
  return (block) => ({ kind: 'text', offsets: block + offsets, bytes: block + bytes });
}

function planDictionary({ codes, entries }: Dictionary, layout: BlockLayout): Placed<CellColumn> {
  const size = entries.offsets.length - 1;
  const width = size <= 2 ** 7 ? 1 : 2;
  const offset = layout.add(codes, width);
  const placedEntries = planText(entries, size, layout);
  return (block) => ({ kind: 'dictionary', width, codes: block + offset, size, entries: placedEntries(block) });
}

function planValues(data: ColumnData, type: DataType, rowCount: number, layout: BlockLayout): Placed<CellColumn> {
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

function planColumn(data: ColumnData, type: DataType, rowCount: number, layout: BlockLayout): Placed<CellColumn> {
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
  const layout = new BlockLayout();
  const columns = batch.columns.map((data, position) => {
    layout.startPart();
    return planColumn(data, types[position], rowCount, layout);
  });
  const block = layout.write(allocator);
  return { rowCount, columns: columns.map((placed) => placed(block)), block };
}

/** Where the part of a block that `encodeCell` gave to a column starts. */
export function startOfColumn(column: CellColumn): Address {
  return column.kind === 'text' ? column.offsets : column.kind === 'dictionary' ? column.codes : column.values;
}
