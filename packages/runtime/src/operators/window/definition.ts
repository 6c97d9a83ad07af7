import type { DataType, Value } from '@planisphere/cascades';
import type { LaneColumn } from '../../values/lanes.js';
import type { Batch } from './partitions.js';

export interface WindowArgument {
  readonly type: DataType;
  readonly valueOf: (row: number) => Value;
  /** Absent for a constant that is not the first argument. */
  readonly column?: LaneColumn;
}

export interface WindowInputs {
  readonly name: string;
  readonly type: DataType;
  readonly args: readonly WindowArgument[];
  readonly passes: (row: number) => boolean;
  readonly output: LaneColumn;
  /** Writes any value to the output. */
  readonly write: (row: number, value: Value) => void;
  /** The row that stands for none. */
  readonly spareRow: number;
}

/** Writes the results of a batch's rows. Batches come in order. */
export type WindowFunction = (batch: Batch) => void;

export interface WindowDefinition {
  /** A count of rows, the number of the row whose first argument is the result, or a value. */
  readonly output: 'count' | 'row' | 'value';
  /** What the result depends on, besides the row's place in its partition. */
  readonly reads: 'nothing' | 'peers' | 'frame';
  readonly create: (inputs: WindowInputs) => WindowFunction;
}
