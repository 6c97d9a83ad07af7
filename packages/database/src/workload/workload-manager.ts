import { nameKey, planNodes } from '@planisphere/cascades';
import { Dispatcher, EMBEDDED, type TaskPlan, type TransitionLog } from '@planisphere/distributed';
import { type Execution, MemoryAccount, type RowBatch, type Runtime } from '@planisphere/runtime';
import { type Configuration, DEFAULT_POOL, type PoolDefinition } from './configuration.js';
import { ManagedQuery } from './managed-query.js';
import { estimateOf } from './query-estimate.js';
import { ResourcePool } from './resource-pool.js';

const MAX_LOGS = 100;
const SOURCES_OF_ROWS = new Set(['Scan', 'Series', 'RecursiveUnion']);
/** A lane, and a pool of the dispatcher that has no limits. No resource pool has this name. */
const NO_POOL = '';

type Deliver = (batch: RowBatch) => Promise<void>;

/** A query that asks to run. */
export interface Submission {
  readonly tasks: TaskPlan;
  readonly sql: string;
  readonly application: string;
  /** A `write` holds up other writers while it waits. To `monitor` is to name a system view. */
  readonly purpose: 'write' | 'monitor' | undefined;
  /** Whether a cluster's workers will run it. */
  readonly isRemote: boolean;
  readonly signal: AbortSignal | undefined;
  readonly deliver: Deliver | undefined;
}

/** What one run of an admitted query may use. Its `signal` and `deliver` take the place of the submission's. */
export interface Grant {
  readonly id: string;
  readonly pool: string;
  /** The pool of a cluster's workers that serves the resource pool, if it names one. */
  readonly workerPool: string | undefined;
  readonly dispatcher: Dispatcher;
  readonly account: MemoryAccount;
  readonly lane: string | undefined;
  readonly signal: AbortSignal | undefined;
  readonly deliver: Deliver | undefined;
  onEnd(log: TransitionLog): void;
}

/** Such a query never waits, so that a full pool can still be looked into. */
function onlyMonitors({ purpose, tasks }: Submission): boolean {
  return purpose === 'monitor' && planNodes(tasks.plan.root).every(({ operator }) => !SOURCES_OF_ROWS.has(operator));
}

/** Takes each query of a database to its resource pool, and owns the dispatcher of all their tasks. */
export class WorkloadManager {
  readonly dispatcher: Dispatcher;
  /** Of the latest queries, oldest first. */
  readonly logs = new Map<number, TransitionLog>();
  private readonly poolsByKey = new Map<string, ResourcePool>();
  private lastId = 0;

  constructor(
    readonly configuration: Configuration,
    private readonly runtime: Runtime,
    private readonly isClustered: boolean,
  ) {
    this.dispatcher = new Dispatcher({ policy: configuration.policy });
    // Its threads are shared out by lanes, and its memory by accounts.
    this.dispatcher.join({ id: EMBEDDED, pool: EMBEDDED, slots: Infinity, memory: Infinity });
    for (const definition of configuration.pools.all) this.setPool(definition);
  }

  get pools(): ResourcePool[] {
    return [...this.poolsByKey.values()];
  }

  /** Those that wait or run, oldest first. */
  get queries(): ManagedQuery[] {
    return this.pools.flatMap(({ queries }) => [...queries.values()]).sort((left, right) => left.id - right.id);
  }

  poolNamed(name: string): ResourcePool {
    const pool = this.poolsByKey.get(nameKey(name));
    if (!pool) throw new RangeError(`there is no resource pool ${name}`);
    return pool;
  }

  setPool(definition: PoolDefinition): void {
    const { name, memory, io, tasks } = definition;
    this.configuration.pools.set(definition);
    // Embedded, a query runs one task at a time, so admission and its account already hold it to the other limits.
    this.dispatcher.setPool(name, this.isClustered ? { memory, io, tasks } : { tasks });
    const pool = this.poolsByKey.get(nameKey(name));
    if (pool) pool.redefine(definition);
    else this.poolsByKey.set(nameKey(name), new ResourcePool(definition, this.runtime.memory, this.isClustered));
  }

  /** It must have no groups and no queries. */
  dropPool(name: string): void {
    this.configuration.pools.delete(name);
    this.dispatcher.removePool(name);
    this.poolsByKey.delete(nameKey(name));
  }

  /** Gives whether there was such a query. */
  cancel(id: number): boolean {
    const query = this.pools.find(({ queries }) => queries.has(id))?.queries.get(id);
    query?.cancel();
    return query !== undefined;
  }

  /** Calls `work` once the query is admitted, and again if it must start over. A call that fails frees all it took. */
  async run<Outcome extends Execution>(
    submission: Submission,
    work: (grant: Grant) => Promise<Outcome>,
  ): Promise<Outcome & { readonly queryId: number }> {
    const queryId = ++this.lastId;
    const outcome = await (onlyMonitors(submission)
      ? work(this.grantToMonitor(queryId, submission))
      : this.runInPool(queryId, submission, work));
    return { queryId, ...outcome };
  }

  private grantToMonitor(id: number, { signal, deliver }: Submission): Grant {
    return {
      id: String(id),
      pool: NO_POOL,
      workerPool: undefined,
      dispatcher: this.dispatcher,
      account: new MemoryAccount(this.runtime.memory),
      lane: NO_POOL,
      signal,
      deliver,
      onEnd: () => {},
    };
  }

  private runInPool<Outcome extends Execution>(
    id: number,
    submission: Submission,
    work: (grant: Grant) => Promise<Outcome>,
  ): Promise<Outcome> {
    const { tasks, sql, application, purpose, isRemote, signal, deliver } = submission;
    const route = this.configuration.route(application);
    const pool = this.poolNamed(route.pool);
    const origin = { sql, application, group: route.group, isUrgent: purpose === 'write', signal };
    const query = new ManagedQuery(id, origin, estimateOf(tasks, sql), pool);
    // Here a stream's last task waits for its reader, and must not keep other tasks from starting meanwhile.
    const limitsTasks = isRemote || !deliver;
    return query.run(async (account) => {
      const outcome = await work({
        id: String(id),
        pool: limitsTasks ? route.pool : NO_POOL,
        workerPool: pool.definition.workerPool,
        dispatcher: this.dispatcher,
        account,
        // The default pool shares its threads with loads and other work that is in no pool.
        lane: route.pool === DEFAULT_POOL ? undefined : route.pool,
        signal: query.signal,
        deliver: deliver && ((batch) => query.deliver(() => deliver(batch), this.runtime.workers.size)),
        onEnd: (log) => this.keepLog(id, log),
      });
      if (!isRemote) pool.learn(query, query.demand);
      // A cluster tells the peak of the largest task, and may run one for each partition at once.
      else if (outcome.profile) pool.learn(query, outcome.profile.peakBytes * tasks.plan.partitions);
      return outcome;
    });
  }

  private keepLog(id: number, log: TransitionLog): void {
    const { logs } = this;
    logs.set(id, log);
    if (logs.size > MAX_LOGS) logs.delete(logs.keys().next().value ?? id);
  }
}
