import { PlanisphereError } from '@planisphere/cascades';
import { type RowBatch, sliceBatch, takeRows } from '@planisphere/runtime';
import { lastAtMost, type Partitions, type StoredCell } from './stored-cell.js';

/** The first column of a batch that an update or a delete gives. */
export function rowIdsOf({ columns: [ids], rowCount }: RowBatch): Int32Array | Float64Array {
  if (ids.kind !== 'numbers') throw new PlanisphereError('INTERNAL', `row ids came as ${ids.kind}`);
  return ids.values.subarray(0, rowCount);
}

/** The batch with each cell's rows together, and the row at which each cell's start. */
function sortByCell(batch: RowBatch, firstIds: readonly number[]): { sorted: RowBatch; starts: Int32Array } {
  const ids = rowIdsOf(batch);
  const cells = new Int32Array(ids.length);
  const starts = new Int32Array(firstIds.length + 1);
  let isSorted = true;
  for (let row = 0, cell = 0, first = 0, end = 0; row < ids.length; row++) {
    if (ids[row] < first || ids[row] >= end) {
      isSorted &&= ids[row] >= end;
      cell = lastAtMost(firstIds, ids[row]);
      first = firstIds[cell];
      end = firstIds.at(cell + 1) ?? Infinity;
    }
    cells[row] = cell;
    starts[cell + 1]++;
  }
  for (let cell = 1; cell < starts.length; cell++) starts[cell] += starts[cell - 1];
  if (isSorted) return { sorted: batch, starts };
  const [rows, cursors] = [new Int32Array(ids.length), starts.slice()];
  for (let row = 0; row < ids.length; row++) rows[cursors[cells[row]]++] = row;
  return { sorted: takeRows(batch, rows), starts };
}

/** Divides batches whose first column has row ids among the cells that hold those rows. */
export function rowsByCell(partitions: Partitions, batches: readonly RowBatch[]): Map<StoredCell, RowBatch[]> {
  const byCell = new Map<StoredCell, RowBatch[]>();
  if (batches.length === 0) return byCell;
  const cells = partitions.flat().sort((left, right) => left.firstRowId - right.firstRowId);
  const firstIds = cells.map(({ firstRowId }) => firstRowId);
  for (const batch of batches) {
    const { sorted, starts } = sortByCell(batch, firstIds);
    cells.forEach((stored, cell) => {
      if (starts[cell] === starts[cell + 1]) return;
      const pieces = byCell.get(stored) ?? [];
      pieces.push(sliceBatch(sorted, starts[cell], starts[cell + 1]));
      byCell.set(stored, pieces);
    });
  }
  return byCell;
}
