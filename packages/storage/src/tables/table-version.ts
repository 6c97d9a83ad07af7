import type { DataType, TableDefinition, TableDistribution } from '@planisphere/cascades';
import type { TableData } from '@planisphere/runtime';
import type { Analysis } from '../statistics/analysis.js';
import type { Partitions } from './stored-cell.js';

/** How far the copy of a table that is being redistributed has come. It is plain JSON. */
export interface Shadow {
  /** The name of the table that it is a copy of. */
  readonly table: string;
  readonly distribution: TableDistribution;
  /** Of a change to the whole database, the new number of partitions. */
  readonly partitions?: number;
  /** Names the statement that is filling it. */
  readonly owner: string;
  /** It has the rows of the table's cells whose first ids are below this. */
  readonly copiedIds: number;
  /** The rows that its owner has copied, and those that it has deleted again. */
  readonly copiedRows: number;
  readonly deletedRows: number;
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
  readonly shadow?: Shadow;
}

/** The lists of cells that a table has in a database of so many partitions. */
export function listCount(distribution: TableDistribution, partitions: number): number {
  return distribution.kind === 'replicated' ? 1 : partitions;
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
