import type { Cluster, DiskOptions } from '@planisphere/distributed';
import type { Runtime } from '@planisphere/runtime';
import type { Session, Store } from '@planisphere/storage';
import type { Knowledge } from '../learning/knowledge.js';
import type { OptimizerOptions, Settings } from '../settings/settings.js';
import type { WorkloadManager } from '../workload/workload-manager.js';

/** All that one statement needs. */
export interface StatementContext {
  readonly runtime: Runtime;
  readonly store: Store;
  /** The connection's view of the store, through which the statement reads and writes. */
  readonly session: Session;
  readonly knowledge: Knowledge;
  readonly workload: WorkloadManager;
  /** Runs the plans that read tables, in cluster mode. */
  readonly cluster: Cluster | undefined;
  /** Chooses the resource pool. */
  readonly application: string;
  /** The statement's own text. */
  readonly sql: string;
  /** The connection's. Those that others can change, such as `partitions` and `threads`, may be out of date. */
  readonly settings: Settings;
  readonly fileAccess: boolean;
  readonly optimizer: OptimizerOptions;
  readonly parameters: readonly unknown[];
  readonly signal: AbortSignal | undefined;
  readonly profile: boolean;
  readonly disk: DiskOptions;
}
