import type { Allocator } from '../memory/arena.js';
import { type Address, bytesAt, float64At, int32At } from '../memory/slabs.js';
import { BlockLayout, type Placed } from './block-layout.js';
import type { TextEncoding } from './cell.js';
import type { ColumnData, RowBatch } from './column-data.js';
import { textAt } from './decode-cell.js';
import { planText } from './encode-cell.js';

type SharedValues =
  | { readonly kind: 'int32' | 'float64' | 'triples'; readonly values: Address }
  | { readonly kind: 'dictionary'; readonly codes: Address; readonly entries: readonly string[] }
  | TextEncoding;

/** A batch as it is, in shared memory. Sending this to a worker costs far less than a structured clone. */
export interface SharedBatch {
  readonly rowCount: number;
  readonly columns: readonly { readonly values: SharedValues; readonly nulls: Address | undefined }[];
}

function planValues(data: ColumnData, rowCount: number, layout: BlockLayout): Placed<SharedValues> {
  if (data.kind === 'text') return planText(data, rowCount, layout);
  if (data.kind === 'dictionary') {
    const offset = layout.add(data.codes, 4);
    return (block) => ({ kind: 'dictionary', codes: block + offset, entries: data.entries });
  }
  const kind = data.kind === 'triples' ? 'triples' : data.values instanceof Int32Array ? 'int32' : 'float64';
  const offset = layout.add(data.values, kind === 'int32' ? 4 : 8);
  return (block) => ({ kind, values: block + offset });
}

/** Copies a batch to one block. */
export function shareBatch({ rowCount, columns }: RowBatch, allocator: Allocator): SharedBatch {
  const layout = new BlockLayout();
  const planned = columns.map((data) => ({
    place: planValues(data, rowCount, layout),
    nulls: data.nulls && layout.add(data.nulls, 1),
  }));
  const block = layout.write(allocator);
  return {
    rowCount,
    columns: planned.map(({ place, nulls }) => ({
      values: place(block),
      nulls: nulls === undefined ? undefined : block + nulls,
    })),
  };
}

function viewValues(shared: SharedValues, rowCount: number): ColumnData {
  switch (shared.kind) {
    case 'int32':
      return { kind: 'numbers', values: int32At(shared.values, rowCount) };
    case 'float64':
      return { kind: 'numbers', values: float64At(shared.values, rowCount) };
    case 'triples':
      return { kind: 'triples', values: float64At(shared.values, 3 * rowCount) };
    case 'dictionary':
      return { kind: 'dictionary', codes: int32At(shared.codes, rowCount), entries: shared.entries };
    case 'text':
      return textAt(shared, rowCount);
  }
}

/** The batch again, on any thread, for as long as its block lasts. */
export function viewBatch({ rowCount, columns }: SharedBatch): RowBatch {
  const view = ({ values, nulls }: SharedBatch['columns'][number]): ColumnData =>
    nulls === undefined
      ? viewValues(values, rowCount)
      : { ...viewValues(values, rowCount), nulls: bytesAt(nulls, rowCount) };
  return { rowCount, columns: columns.map(view) };
}
