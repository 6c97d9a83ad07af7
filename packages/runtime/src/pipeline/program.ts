import type { DataType, SortKey, Value } from '@planisphere/cascades';
import type { Address } from '../memory/slabs.js';
import type { MaskTest } from '../simd/mask.js';
import type { LaneType } from '../values/form.js';
import type { TestedLane } from './lane-reader.js';

/* A compiled pipeline, as plain data that any thread can run. */

/** One lane of the current batch, in the thread's heap. */
export interface Vector {
  readonly id: number;
  readonly type: LaneType;
}

/** What a task supplies for a name in a kernel. */
export type Binding =
  | { readonly kind: 'value'; readonly value: unknown }
  | { readonly kind: 'vector'; readonly vector: Vector }
  | { readonly kind: 'array'; readonly type: LaneType; readonly address: Address; readonly length: number }
  | {
      readonly kind: 'call';
      readonly name: string;
      readonly argumentTypes: readonly DataType[];
      readonly type: DataType;
    }
  | { readonly kind: 'cast'; readonly from: DataType; readonly to: DataType }
  | { readonly kind: 'textWriter'; readonly lifetime: 'batch' | 'query' }
  | { readonly kind: 'wideResult'; readonly type: DataType }
  | { readonly kind: 'textReader' }
  | { readonly kind: 'threshold'; readonly count: number }
  | { readonly kind: 'textThreshold'; readonly count: number; readonly sign: number };

export interface Kernel {
  readonly source: string;
  readonly bindings: readonly Binding[];
}

/** Matches a LIKE pattern. It works in `starts` and `ends`. */
export interface SearchAction {
  readonly kind: 'search';
  readonly pattern: string;
  readonly addresses: TestedLane;
  readonly lengths: TestedLane;
  readonly starts: Vector;
  readonly ends: Vector;
  readonly target: Vector;
}

/** Work on a batch that leaves its rows as they are. Without an `index`, a load takes all of the source's batch. */
export type Action =
  | { readonly kind: 'compute'; readonly kernel: Kernel }
  | {
      readonly kind: 'load';
      readonly places: Float64Array;
      readonly index?: Vector;
      /** Whether `index` only leaves rows out, so that it can be ignored when it is as long as the batch. */
      readonly onlyDrops?: boolean;
      readonly target: Vector;
    }
  | { readonly kind: 'fetch'; readonly address: Address; readonly index: Vector; readonly target: Vector }
  | { readonly kind: 'gather'; readonly source: Vector; readonly index: Vector; readonly target: Vector }
  | { readonly kind: 'clear'; readonly nulls: Vector; readonly target: Vector }
  | SearchAction
  | { readonly kind: 'spread'; readonly values: TestedLane; readonly bits: number; readonly target: Vector }
  | { readonly kind: 'count'; readonly counter: number };

interface Overload {
  readonly name: string;
  readonly argumentTypes: readonly DataType[];
}

/** An aggregate that runs through its definition. Its kernel passes the arguments, and then the sort keys. */
export interface ValuesSpec extends Overload {
  readonly kind: 'values';
  readonly type: DataType;
  readonly distinct: boolean;
  readonly orderBy: readonly SortKey[];
}

export interface MomentsSpec {
  readonly kind: 'moments';
  readonly readers: Overload[];
}

export interface NumbersSpec {
  readonly kind: 'numbers';
  /** With the values of their arguments, apart from the one that is ranked. */
  readonly readers: (Overload & { readonly constants: readonly Value[] })[];
}

export interface TextsSpec {
  readonly kind: 'texts';
  readonly orderBy: readonly (Omit<SortKey, 'column'> & { readonly isText: boolean })[];
}

/** What is kept for each group outside its record. */
export type AccumulatorSpec = ValuesSpec | MomentsSpec | NumbersSpec | TextsSpec;

/** How a row finds its group: there is only one, by its keys' place or hash, or by comparing with the row before. */
export type GroupLookup =
  { readonly kind: 'only' | 'hashed' | 'runs' } | { readonly kind: 'dense'; readonly size: number };

export interface AggregateStep {
  readonly kind: 'aggregate';
  readonly lookup: GroupLookup;
  /** Doubles in a group's record. */
  readonly stride: number;
  /** Besides at the end of the task: after each morsel, whenever the table outgrows the cache, or never. */
  readonly flush: 'morsel' | 'full' | 'never';
  readonly kernels: readonly Kernel[];
  /** Without it no group comes out, and the batch goes on as it is. */
  readonly emit?: Kernel;
  readonly accumulators: readonly AccumulatorSpec[];
}

export interface CollectStep {
  readonly kind: 'collect';
  readonly vectors: readonly Vector[];
  /** For each vector, whether its least and greatest value are wanted. */
  readonly measured: readonly boolean[];
  /** With this many, the last vector holds each row's partition. */
  readonly partitions?: number;
  /** The pipeline may stop when it has the first this many rows. */
  readonly limit?: number;
}

/** The end of a stage, which decides the rows of the next. */
export type Step =
  | { readonly kind: 'mask'; readonly test: MaskTest; readonly mask: Vector; readonly selection: Vector }
  | { readonly kind: 'select'; readonly kernel: Kernel }
  | { readonly kind: 'expand'; readonly kernel: Kernel }
  | AggregateStep
  | CollectStep
  | { readonly kind: 'discard' };

export interface Stage {
  readonly actions: readonly Action[];
  readonly step: Step;
}

export interface Program {
  readonly vectors: readonly Vector[];
  readonly stages: readonly Stage[];
  readonly counters: number;
  /** The rows that a kernel takes as JavaScript before it is translated. */
  readonly scriptedRows: number;
}

/** The units of work that tasks take in turn. */
export interface Morsels {
  /** Three numbers a piece: its segment, and the rows where it starts and ends. */
  readonly pieces: Float64Array;
  /** The first piece of each morsel, and last the number of pieces. */
  readonly starts: Int32Array;
}

export interface PipelineTask {
  readonly program: Program;
  readonly morsels: Morsels;
  /** Two Int32 that the tasks share: the next morsel, and the rows collected towards a limit. */
  readonly progress: Address;
  /** For a task on the caller's thread: after each morsel, whether to take another. */
  readonly goesOn?: () => boolean;
}

/** What one task collected, in chunks of its scratch memory. */
export interface Collected {
  /** Five numbers for each run of one morsel's rows: the morsel, the chunk, its capacity, the first row, the count. */
  readonly runs: readonly number[];
  readonly least: readonly number[];
  readonly greatest: readonly number[];
  readonly partitionCounts?: Int32Array;
}

export interface TaskResult {
  readonly counts: Float64Array;
  readonly collected?: Collected;
}
