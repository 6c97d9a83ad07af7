import { randomUUID } from 'node:crypto';
import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { type Plan, PlanisphereError } from '@planisphere/cascades';
import { checkSignal, type RowBatch, type Runtime } from '@planisphere/runtime';
import type { Snapshot, Store } from '@planisphere/storage';
import {
  type EmbeddedExecution,
  mayFitAsSmallerTasks,
  type Replan,
  runAsSmallerTasks,
} from '../execution/larger-than-memory.js';
import { ResultTooLarge } from '../execution/result-too-large.js';
import { profileOfTasks } from '../execution/task-counts.js';
import { planTasks, type TaskPlan } from '../graph/plan-tasks.js';
import type { Dispatcher } from '../scheduling/dispatcher.js';
import type { TransitionLog } from '../state/transition-log.js';
import { FrontEndData } from '../worker/front-end.js';
import { ClusterQuery, type Fetched } from './cluster-query.js';
import { findSecret, homeStore } from './home.js';
import { addressOfWorker, frontEndQueue, workflowPrefix } from './names.js';
import { checkedOptions, checkedPoolName, type ClusterOptions, DEFAULT_TIMEOUT_MS } from './options.js';
import { fitsInWorkflow } from './limits.js';
import { Pool } from './pool.js';
import type { FrontEndActivities } from './protocol.js';
import { Temporal } from './temporal.js';
import { workflowBundle } from './workflow-bundle.js';
import { WorkflowGone } from './workflow-link.js';

const MAX_STARTS = 3;
/** How long `close` waits to tell workflows that their queries have ended. Workers end those that it misses. */
const FAREWELL_MS = 2000;

/** What a cluster uses of its database. */
export interface ClusterHost {
  readonly runtime: Runtime;
  readonly dispatcher: Dispatcher;
  readonly tables: Store;
  readonly tempFolder: string;
  /** Where a durable database's cells are. Workers must be able to read there, so it serves as the store. */
  readonly cellFolder: string | undefined;
}

export interface ClusterRequest {
  /** Names it in the dispatcher's snapshots. */
  readonly id: string;
  readonly tasks: TaskPlan;
  readonly tables: Snapshot;
  /** The resource pool whose limits it shares. */
  readonly pool?: string | undefined;
  /** The pool of workers that runs it, if not the one that the options name. */
  readonly workerPool?: string | undefined;
  readonly signal?: AbortSignal | undefined;
  readonly profile: boolean | 'counts';
  /** For a query whose tasks turn out not to fit the workers. */
  readonly replan?: Replan | undefined;
  /** Takes the rows, in place of `Execution.batches`. */
  readonly deliver?: ((batch: RowBatch) => Promise<void>) | undefined;
  /** Gets the log, however the query ends. */
  readonly onEnd?: ((log: TransitionLog) => void) | undefined;
}

/** A database's front end to its pools of workers. It runs each query as a workflow, and places the tasks of them all. */
export class Cluster {
  private readonly id = randomUUID();
  private readonly pools = new Map<string, Pool>();
  /** By the ids of their references, until their workflows need nothing more. */
  private readonly queries = new Map<string, ClusterQuery>();

  private constructor(
    private readonly options: ClusterOptions,
    private readonly host: ClusterHost,
    private readonly temporal: Temporal,
    private readonly data: FrontEndData,
  ) {}

  /** An empty pool is no error yet, but one whose workers all turn this front end away is. */
  static async connect(given: ClusterOptions | string, host: ClusterHost): Promise<Cluster> {
    const options = checkedOptions(given);
    const { store = host.cellFolder ?? homeStore(), ca } = options;
    const temporal = await Temporal.connect(options);
    let cluster: Cluster | undefined;
    try {
      const data = await FrontEndData.open({ ...host, store, ca, secret: await findSecret(options.secret) });
      cluster = new Cluster(options, host, temporal, data);
      await cluster.start();
      return cluster;
    } catch (error) {
      await (cluster ?? temporal).close();
      throw error;
    }
  }

  /** The caller holds the snapshot until this settles. */
  async run(request: ClusterRequest): Promise<EmbeddedExecution> {
    const {
      tasks,
      tables: { catalog },
      replan,
      workerPool,
    } = request;
    const { plan, fetched } = await this.fetchResult(request).catch((error: unknown) => {
      if (!replan || !mayFitAsSmallerTasks(error, tasks.plan)) throw error;
      const limit = this.poolNamed(workerPool).leastMemory ?? this.host.runtime.memory.limit;
      return runAsSmallerTasks(tasks, limit, { replan }, (plan) =>
        this.fetchResult({ ...request, tasks: planTasks(plan, { catalog }) }),
      );
    });
    const batches = await this.readResult(fetched, request.deliver);
    const profile = request.profile ? profileOfTasks(plan, fetched.successes) : undefined;
    return { batches, profile, plan, onDisk: plan !== tasks.plan };
  }

  /** No query may be running. */
  async close(): Promise<void> {
    await Promise.all([...this.queries.values()].map((query) => query.dismiss(FAREWELL_MS)));
    await Promise.all([...this.pools.values()].map((pool) => pool.close()));
    await Promise.all([this.temporal.close(), this.data.close()]);
  }

  private async start(): Promise<void> {
    const { logs } = this.options;
    if (logs !== undefined) await mkdir(logs, { recursive: true });
    const pool = this.poolNamed();
    const activities: FrontEndActivities = {
      consult: async (report) => this.queries.get(report.query)?.consult(report) ?? { kind: 'end' },
    };
    await this.temporal.poll({
      taskQueue: frontEndQueue(this.id),
      workflowBundle: await workflowBundle(),
      activities,
      enableNonLocalActivities: false,
      // By default a workflow that throws is retried for ever.
      workflowFailureErrorTypes: { '*': ['Error'] },
    });
    await pool.surveyed;
    if (pool.refusal) throw pool.refusal;
  }

  private poolNamed(given = this.options.pool): Pool {
    const name = checkedPoolName(given);
    const {
      id: frontEnd,
      temporal,
      host: { dispatcher },
      data,
      queries,
    } = this;
    const isUsing = (worker: string): boolean => [...queries.values()].some(({ workers }) => workers.has(worker));
    const pool =
      this.pools.get(name) ?? new Pool({ name, frontEnd, temporal, dispatcher, client: data.client, isUsing });
    this.pools.set(name, pool);
    return pool;
  }

  /** Gives the rows, unless they are delivered. */
  private async readResult({ first, rest, bytes }: Fetched, deliver: ClusterRequest['deliver']): Promise<RowBatch[]> {
    const { limit } = this.host.runtime.memory;
    const batches: RowBatch[] = [];
    try {
      if (!deliver && bytes > limit) throw new ResultTooLarge(limit);
      for (let next = first; !next.done; next = await rest.next()) {
        if (deliver) await deliver(next.value);
        else batches.push(next.value);
      }
      return batches;
    } finally {
      await rest.return?.();
    }
  }

  private async fetchResult(request: ClusterRequest): Promise<{ plan: Plan; fetched: Fetched }> {
    const { plan, graph } = request.tasks;
    if (!fitsInWorkflow(graph)) {
      throw new PlanisphereError(
        'LIMIT_EXCEEDED',
        'the query has more tasks than a workflow can hold; use fewer partitions',
      );
    }
    for (let start = 1; ; start++) {
      try {
        return { plan, fetched: await this.runWorkflow(request) };
      } catch (error) {
        checkSignal(request.signal);
        if (!(error instanceof WorkflowGone) || start === MAX_STARTS) throw error;
      }
    }
  }

  private async runWorkflow(request: ClusterRequest): Promise<Fetched> {
    const {
      temporal,
      host: { dispatcher },
      options,
    } = this;
    const { timeoutMs = DEFAULT_TIMEOUT_MS } = options;
    const { tasks, tables, signal } = request;
    const pool = this.poolNamed(request.workerPool);
    const published = await this.data.publish(tasks.plan, tables, signal);
    const { id } = published.reference;
    const spec = { id: request.id, pool: request.pool, graph: tasks.graph, workerPool: pool.name };
    const address = { taskQueue: frontEndQueue(this.id), workflowId: workflowPrefix(pool.name) + id };
    const query = new ClusterQuery({ temporal, dispatcher, pool, timeoutMs, spec, published, address });
    this.queries.set(id, query);
    try {
      return await query.run(signal);
    } finally {
      void query.dismiss(timeoutMs).then(() => this.queries.delete(id));
      await published.release([...query.workers].filter((worker) => pool.has(worker)).map(addressOfWorker));
      await this.keepLog(request, query.log);
    }
  }

  private async keepLog({ id, onEnd }: ClusterRequest, log: TransitionLog): Promise<void> {
    onEnd?.(log);
    const { logs } = this.options;
    if (logs === undefined) return;
    const name = `${new Date().toISOString().replace(/[-:.]/g, '')}-query-${id}.json`;
    // The query's own outcome matters more.
    await writeFile(join(logs, name), JSON.stringify(log)).catch((error: Error) => process.emitWarning(error));
  }
}
