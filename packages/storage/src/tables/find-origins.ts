import { bitmapAt, bitmapBytes, hasBit, numbersAt } from '@planisphere/runtime';
import type { JobRunner } from '../jobs/job-runner.js';
import { originsOf } from './origins.js';
import { type RowSet, withRows } from './row-sets.js';
import { lastAtMost, liveRowCount, presentRows, rangeOf, type StoredCell } from './stored-cell.js';

/** So many origins are passed over in the time that one value is encoded. */
const ORIGINS_A_VALUE = 16;
const FILTER_MASK = 2 ** 16 - 1;

interface OriginTask {
  readonly cells: RowSet;
  /** The number of the table's own columns. */
  readonly width: number;
}

export function listOrigins({ cells, width }: OriginTask): Float64Array {
  const origins = new Float64Array(liveRowCount(cells));
  let next = 0;
  for (const stored of cells) {
    origins.set(originsOf(stored, width, presentRows(stored)), next);
    next += stored.liveRows;
  }
  return origins.sort();
}

/** For each cell, a bitmap of the live rows that were moved there with one of the origins. And the other origins. */
export function matchOrigins({ cells, width, origins }: OriginTask & { readonly origins: Float64Array }): {
  bitmaps: Uint8Array[];
  missing: Float64Array;
} {
  const filter = new Uint8Array(FILTER_MASK + 1);
  for (let i = 0; i < origins.length; i++) filter[origins[i] & FILTER_MASK] = 1;
  const isFound = new Uint8Array(origins.length);
  const bitmaps = cells.map(({ cell: { columns, rowCount }, live }) => {
    const [column, bitmap] = [columns[width], new Uint8Array(bitmapBytes(rowCount))];
    if (column.kind !== 'numbers') return bitmap;
    const values = numbersAt(column.values, column.width, rowCount);
    const [liveBits, validity] = [bitmapAt(live, rowCount), bitmapAt(column.validity, rowCount)];
    for (let row = 0; row < rowCount; row++) {
      if (filter[values[row] & FILTER_MASK] === 0) continue;
      if ((liveBits && !hasBit(liveBits, row)) || (validity && !hasBit(validity, row))) continue;
      const at = lastAtMost(origins, values[row]);
      if (origins[at] !== values[row]) continue;
      isFound[at] = 1;
      bitmap[row >> 3] |= 1 << (row & 7);
    }
    return bitmap;
  });
  return { bitmaps, missing: origins.filter((_, at) => isFound[at] === 0) };
}

/** The origins of some rows, ascending. */
export async function originsIn(cells: RowSet, width: number, jobs: JobRunner): Promise<Float64Array> {
  if (cells.length === 0) return new Float64Array();
  const [origins] = await jobs.withColumns(cells, [width], (cells) =>
    jobs.run(listOrigins, [{ cells, width }], liveRowCount(cells)),
  );
  return origins;
}

function mayHold(stored: StoredCell, width: number, origins: Float64Array): boolean {
  if (stored.cell.columns.length === width) return false;
  const { min, max } = rangeOf([stored], width);
  const nearest = origins[lastAtMost(origins, max)];
  return nearest >= min && nearest <= max;
}

/** Where rows with some origins, which ascend, have been moved to, and the origins that are not among `rows`. */
export async function findOrigins(
  rows: RowSet,
  width: number,
  origins: Float64Array,
  jobs: JobRunner,
): Promise<{ found: RowSet; missing: Float64Array }> {
  const cells = origins.length > 0 ? rows.filter((stored) => mayHold(stored, width, origins)) : [];
  if (cells.length === 0) return { found: [], missing: origins };
  const work = origins.length + liveRowCount(cells) / ORIGINS_A_VALUE;
  const [{ bitmaps, missing }] = await jobs.withColumns(cells, [width], (cells) =>
    jobs.run(matchOrigins, [{ cells, width, origins }], work),
  );
  return { found: cells.flatMap((stored, index) => withRows(stored, bitmaps[index], jobs.arena)), missing };
}
