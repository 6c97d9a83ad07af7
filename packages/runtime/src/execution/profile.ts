import type { PlanNode } from '@planisphere/cascades';

/** What a scan of an external table read. A split is a row group, a stripe, or a stretch of text. */
export interface FileProfile {
  readonly filesRead: number;
  readonly filesSkipped: number;
  readonly splitsRead: number;
  readonly splitsSkipped: number;
  /** Those of the splits read whose columns were all in the cache. */
  readonly splitsCached: number;
  readonly bytesRead: number;
  readonly bytesSkipped: number;
}

/** The parts of a table in one of its two dimensions that a scan did not skip, and how many there are in all. */
export interface Pruned<Part = number | string> {
  readonly read: readonly Part[];
  readonly total: number;
}

/** What happened at one node, over all partitions. */
export interface NodeProfile {
  /** A replicated row counts once. */
  rows: number;
  /** Set when `rows` may be short of the node's own, because a limit stopped it or a join's filter dropped rows. */
  partial?: true;
  /** Of a node whose rows were stored: the time until they were, with that of the nodes beneath. */
  milliseconds?: number;
  /** Rows that a scan dropped by the filters of joins above it. */
  rowsFilteredByJoins?: number;
  /** What an exchange sent from one partition to another. */
  movedRows?: number;
  movedBytes?: number;
  files?: FileProfile;
  /** Of a scan whose conditions list the values of the distribution key. */
  buckets?: Pruned<number>;
  /** Of a scan of a table with `PARTITION BY`. */
  userPartitions?: Pruned<string>;
}

export interface Profile {
  readonly nodes: ReadonlyMap<PlanNode, NodeProfile>;
  /** The generated code of each pipeline, in the order in which they ran. */
  readonly code: readonly string[];
  /** The most memory that it held at once, apart from tables and cached cells. */
  readonly peakBytes: number;
}
