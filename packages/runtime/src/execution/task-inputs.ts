import type { Column, SortKey, SourceColumn } from '@planisphere/cascades';
import type { Slice } from '../operators/sort/sort.js';
import type { Pipeline } from '../pipeline/pipeline.js';
import type { Source } from '../sources/source.js';

export type ArmSink<Kept> = (arm: Pipeline, columns: readonly Column[]) => Promise<Kept>;

/** What differs between a task whose inputs are in memory and one whose inputs are files. */
export interface TaskInputs {
  /** The rows that a fragment's tasks have left for this one. */
  open(producer: number, reads: readonly SourceColumn[]): Source;
  /** The same in one order, which each of the producer's tasks has given to its own rows. */
  merge(producer: number, columns: readonly Column[], orderBy: readonly SortKey[]): Promise<Pipeline>;
  /** Keeps the rows of a union's arms, each of which `fill` hands to the sink, and gives them as the `columns`. */
  concat(columns: readonly Column[], fill: <Kept>(sink: ArmSink<Kept>) => Promise<Kept[]>): Promise<Source>;
  /** As `applySort`. Without keys it only takes the slice. */
  sort(pipeline: Pipeline, columns: readonly Column[], orderBy: readonly SortKey[], slice?: Slice): Promise<Pipeline>;
}

export function readsOf(columns: readonly Column[]): SourceColumn[] {
  return columns.map((column, position) => ({ column, position }));
}
