import { isDeepStrictEqual } from 'node:util';
import type { DataType, TableDefinition, TableDistribution } from '@planisphere/cascades';
import type { Cell, TableData } from '@planisphere/runtime';
import type { Analysis } from '../statistics/analysis.js';
import type { Partitions, StoredCell } from './stored-cell.js';

/** How far the copy of a table that is being redistributed has come. It is plain JSON. */
export interface Shadow {
  /** The name of the table that it is a copy of. */
  readonly table: string;
  readonly distribution: TableDistribution;
  /** Names the statement that is filling it. */
  readonly owner: string;
  /** The first ids of the table's cells whose rows it has. */
  readonly copiedCells: readonly number[];
  /** The rows that its owner has copied, and those that it has deleted again. */
  readonly copiedRows: number;
  readonly deletedRows: number;
  /** When its last batch was made, in milliseconds since 1970. */
  readonly updatedAt: number;
}

/** The rows of a table between two writes. */
export interface TableVersion extends TableData {
  /** Tells the table from an earlier or later one of the same name. */
  readonly id: string;
  /** Two cells of one table that have the same `firstRowId` have the same values. */
  readonly partitions: Partitions;
  readonly rowCount: number;
  readonly nextRowId: number;
  /** The last number that each identity column was given, by its position. */
  readonly identities: ReadonlyMap<number, number>;
  /** The rows ever added, changed or removed. It tells when an analysis is stale, and whose turn it is for a dealt row. */
  readonly changedRows: number;
  /** Of this version or a recent one. A small table is analyzed when a plan first needs it. */
  analysis: Analysis | undefined;
  /** The columns that updates in place have assigned since the analysis. It holds while `changedRows` is the same. */
  readonly patched?: { readonly changedRows: number; readonly columns: readonly number[] } | undefined;
  readonly shadow?: Shadow;
}

/** Gives cells the next ids of their table. */
export class RowIds {
  constructor(public next: number) {}

  readonly move = (stored: StoredCell): StoredCell => {
    const firstRowId = this.next;
    this.next += stored.cell.rowCount;
    return { ...stored, firstRowId };
  };

  readonly store = (cell: Cell): StoredCell => this.move({ cell, firstRowId: 0, liveRows: cell.rowCount });
}

/** The lists of `after`, or of `before` where they are alike: the runtime caches what it derives from cells by their list. */
export function keepUnchanged(before: Partitions, after: Partitions): Partitions {
  return after.map((cells, partition) => {
    const earlier = before.at(partition);
    return earlier?.length === cells.length && cells.every((stored, at) => stored === earlier[at]) ? earlier : cells;
  });
}

/** The lists of cells that a table has in a database of so many partitions. */
export function listCount(distribution: TableDistribution, partitions: number): number {
  return distribution.kind === 'replicated' ? 1 : partitions;
}

/** A table's definition, and its database's number of partitions. */
type Layout = readonly [table: TableDefinition, partitions: number];

/** Whether two layouts put rows in the same lists. With one list, any distribution does. */
export function liesAlike(...layouts: [Layout, Layout]): boolean {
  const [first, second] = layouts.map(([{ distribution }, partitions]) =>
    listCount(distribution, partitions) === 1 ? undefined : { distribution, partitions },
  );
  return isDeepStrictEqual(first, second);
}

export function randomName(): string {
  return Math.random().toString(36).slice(2);
}

export function emptyVersion(table: TableDefinition, partitions: number): TableVersion {
  return {
    id: randomName(),
    partitions: Array.from({ length: listCount(table.distribution, partitions) }, () => []),
    rowCount: 0,
    nextRowId: 0,
    identities: new Map(),
    changedRows: 0,
    analysis: undefined,
  };
}

export function typesOf(table: TableDefinition): DataType[] {
  return table.columns.map(({ type }) => type);
}
