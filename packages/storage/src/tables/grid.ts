import type { TableDefinition } from '@planisphere/cascades';
import { cellBytes, liveRowCount, type StoredCell } from './stored-cell.js';
import type { TableVersion } from './table-version.js';
import { byUserPartition } from './user-partitions.js';

/** What a table holds in one hash bucket and one user partition. */
export interface GridSquare {
  readonly bucket: number;
  readonly userPartition: string | undefined;
  readonly rows: number;
  /** Rows that are deleted, and take room until their cell is compacted. */
  readonly deletedRows: number;
  readonly cells: number;
  readonly bytes: number;
}

function measure(cells: readonly StoredCell[]): Omit<GridSquare, 'bucket' | 'userPartition'> {
  const sum = (of: (stored: StoredCell) => number): number => cells.reduce((total, stored) => total + of(stored), 0);
  const rows = liveRowCount(cells);
  return { rows, deletedRows: sum(({ cell }) => cell.rowCount) - rows, cells: cells.length, bytes: sum(cellBytes) };
}

/** Every square of a table's grid, the empty ones too. */
export function gridOf({ partitioning }: TableDefinition, { partitions }: TableVersion): GridSquare[] {
  const names = partitioning?.partitions.map(({ name }) => name) ?? [undefined];
  return partitions.flatMap((cells, bucket) => {
    const lists = new Map(byUserPartition(cells).map((list) => [list.at(0)?.cell.userPartition, list]));
    return names.map((userPartition) => ({ bucket, userPartition, ...measure(lists.get(userPartition) ?? []) }));
  });
}
