import type { DataType, TableDefinition } from '@planisphere/cascades';
import type { TableData } from '@planisphere/runtime';
import type { Analysis } from '../statistics/analysis.js';
import type { Partitions } from './stored-cell.js';

/** The rows of a table between two writes. */
export interface TableVersion extends TableData {
  readonly partitions: Partitions;
  readonly rowCount: number;
  readonly nextRowId: number;
  /** The last number that each identity column was given, by its position. */
  readonly identities: ReadonlyMap<number, number>;
  /** The rows ever added, changed or removed. It tells when an analysis is stale, and whose turn it is for a dealt row. */
  readonly changedRows: number;
  /** Of this version or a recent one. A small table is analyzed when a plan first needs it. */
  analysis: Analysis | undefined;
}

export function emptyVersion(table: TableDefinition, partitions: number): TableVersion {
  const length = table.distribution.kind === 'replicated' ? 1 : partitions;
  return {
    partitions: Array.from({ length }, () => []),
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
