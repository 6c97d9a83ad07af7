import type { ColumnData, RowBatch } from '../cells/column-data.js';
import { type Relation, viewColumn } from '../sources/relation.js';
import type { LaneArray, LaneColumn } from '../values/lanes.js';
import { copyText } from '../values/text.js';
import type { Query } from './query.js';

const MAX_BATCH_ROWS = 65_536;
const MAX_BATCH_TEXT_BYTES = 2 ** 28;

function copyTexts(addresses: LaneArray, lengths: LaneArray): ColumnData {
  const offsets = new Int32Array(lengths.length + 1);
  for (let row = 0; row < lengths.length; row++) offsets[row + 1] = offsets[row] + lengths[row];
  const bytes = new Uint8Array(offsets[lengths.length]);
  for (let row = 0, next = 1; row < lengths.length; row = next++) {
    // Texts that lie one after another, as a scan's do, are copied together.
    while (next < lengths.length && addresses[next] === addresses[next - 1] + lengths[next - 1]) next++;
    copyText(addresses[row], offsets[next] - offsets[row], bytes, offsets[row]);
  }
  return { kind: 'text', offsets, bytes };
}

function copyValues({ layout: { form }, lanes }: LaneColumn): ColumnData {
  switch (form.kind) {
    case 'integer':
    case 'float':
      return { kind: 'numbers', values: lanes[0].slice() };
    case 'code':
      return { kind: 'dictionary', codes: new Int32Array(lanes[0]), entries: form.dictionary.entries };
    case 'text':
    case 'string':
      return copyTexts(lanes[0], lanes[1]);
    case 'wide':
    case 'interval': {
      const values = new Float64Array(3 * lanes[0].length);
      for (let at = 0; at < values.length; at++) values[at] = lanes[at % 3][Math.floor(at / 3)];
      return { kind: 'triples', values };
    }
  }
}

export function copyColumn({ layout, lanes }: LaneColumn, start: number, end: number): ColumnData {
  const slices = lanes.map((lane) => lane.subarray(start, end));
  const data = copyValues({ layout, lanes: slices });
  const nulls = layout.nullable ? new Uint8Array(slices[slices.length - 1]) : undefined;
  return nulls?.includes(1) ? { ...data, nulls } : data;
}

/** Where the batch from `start` ends, at `last` or before, and the bytes of its text. */
export function measureBatch(
  columns: readonly LaneColumn[],
  start: number,
  last: number,
  mostTextBytes: number,
): { end: number; textBytes: number } {
  const lengths = columns.flatMap(({ layout, lanes }) => (layout.form.kind === 'text' ? [lanes[1]] : []));
  let [end, textBytes] = [lengths.length > 0 ? start : last, 0];
  for (; end < last && textBytes < mostTextBytes; end++) for (const lane of lengths) textBytes += lane[end];
  return { end, textBytes };
}

/** Copies a relation out of shared memory, a batch at a time. `onText` is told of each batch's text before it is copied. */
export async function* copyBatches(
  query: Query,
  relation: Relation,
  onText?: (bytes: number) => void,
): AsyncGenerator<RowBatch> {
  const columns = relation.columns.map((column) => viewColumn(column, relation.rowCount));
  for (let start = 0; start < relation.rowCount;) {
    const last = Math.min(relation.rowCount, start + MAX_BATCH_ROWS);
    const { end, textBytes } = measureBatch(columns, start, last, MAX_BATCH_TEXT_BYTES);
    onText?.(textBytes);
    yield { rowCount: end - start, columns: columns.map((column) => copyColumn(column, start, end)) };
    start = end;
    await query.breathe();
  }
}

/** Copies a whole result. Its text counts against the limit meanwhile, since rows may share their bytes. */
export async function copyOut(query: Query, relation: Relation): Promise<RowBatch[]> {
  const batches: RowBatch[] = [];
  const reservations: (() => void)[] = [];
  try {
    for await (const batch of copyBatches(query, relation, (bytes) => reservations.push(query.memory.reserve(bytes))))
      batches.push(batch);
    return batches;
  } finally {
    for (const release of reservations) release();
  }
}
