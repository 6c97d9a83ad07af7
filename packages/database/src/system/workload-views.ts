import { BIGINT, type ComputedView, DOUBLE, INTEGER, TEXT, TIMESTAMPTZ } from '@planisphere/cascades';
import { countRecoveries } from '@planisphere/distributed';
import type { WorkloadManager } from '../workload/workload-manager.js';
import { statusOf } from '../workload/workload.js';
import { shortened, systemView } from './system-view.js';

function queueView(manager: WorkloadManager): ComputedView {
  const columns = {
    query_id: BIGINT,
    state: TEXT,
    application: TEXT,
    workload_group: TEXT,
    pool: TEXT,
    sql: TEXT,
    submitted_at: TIMESTAMPTZ,
    started_at: TIMESTAMPTZ,
    runs: INTEGER,
    estimated_cost: DOUBLE,
    estimated_memory: DOUBLE,
    estimated_io: DOUBLE,
    reserved_memory: BIGINT,
    used_memory: BIGINT,
    peak_memory: BIGINT,
  };
  return systemView('queue', columns, () =>
    manager.queries.map(statusOf).map((query) => ({
      query_id: query.id,
      state: query.state,
      application: query.application,
      workload_group: query.group,
      pool: query.pool,
      sql: shortened(query.sql),
      submitted_at: query.submittedAt,
      started_at: query.startedAt,
      runs: query.runs,
      estimated_cost: query.estimatedCost,
      estimated_memory: query.estimatedMemory,
      estimated_io: query.estimatedIo,
      reserved_memory: query.reservedMemory,
      used_memory: query.usedMemory,
      peak_memory: query.peakMemory,
    })),
  );
}

function poolsView(manager: WorkloadManager): ComputedView {
  const columns = {
    pool: TEXT,
    memory_limit: BIGINT,
    io_limit: BIGINT,
    active_statements: BIGINT,
    active_tasks: BIGINT,
    queue_length: BIGINT,
    queue_timeout: BIGINT,
    worker_pool: TEXT,
    running: INTEGER,
    waiting: INTEGER,
    reserved_memory: BIGINT,
    used_memory: BIGINT,
    peak_memory: BIGINT,
    peak_running: INTEGER,
    submitted: BIGINT,
    queued: BIGINT,
    requeued: BIGINT,
    refused: BIGINT,
  };
  return systemView('pools', columns, () =>
    manager.pools.map(({ definition, admission, account, counts }) => ({
      ...counts,
      pool: definition.name,
      memory_limit: definition.memory,
      io_limit: definition.io,
      active_statements: definition.concurrency,
      active_tasks: definition.tasks,
      queue_length: definition.queueLength,
      queue_timeout: definition.queueTimeout,
      worker_pool: definition.workerPool,
      running: admission.load.running,
      waiting: admission.waiting,
      reserved_memory: admission.load.memory,
      used_memory: account.usedBytes,
      peak_memory: account.peakBytes,
      peak_running: counts.peakRunning,
    })),
  );
}

function mappingViews({ configuration }: WorkloadManager): ComputedView[] {
  return [
    systemView('workload_groups', { workload_group: TEXT, pool: TEXT }, () =>
      configuration.groups.all.map(({ name, target }) => ({ workload_group: name, pool: target })),
    ),
    systemView('applications', { application: TEXT, workload_group: TEXT }, () =>
      configuration.applications.all.map(({ name, target }) => ({ application: name, workload_group: target })),
    ),
  ];
}

function tasksView(manager: WorkloadManager): ComputedView {
  const columns = {
    query_id: BIGINT,
    template: INTEGER,
    partition: INTEGER,
    attempt: INTEGER,
    state: TEXT,
    worker: TEXT,
    ready_at: TIMESTAMPTZ,
    started_at: TIMESTAMPTZ,
    memory: BIGINT,
    io: BIGINT,
    cost: DOUBLE,
  };
  return systemView('tasks', columns, () =>
    manager.dispatcher.tasks().map(({ query, task, readyAt, startedAt, ...rest }) => ({
      ...task,
      ...rest,
      query_id: Number(query),
      ready_at: new Date(readyAt),
      started_at: startedAt === undefined ? undefined : new Date(startedAt),
    })),
  );
}

function workersView({ dispatcher }: WorkloadManager): ComputedView {
  const columns = {
    worker: TEXT,
    worker_pool: TEXT,
    state: TEXT,
    slots: INTEGER,
    running_tasks: INTEGER,
    memory_limit: BIGINT,
    reserved_memory: BIGINT,
  };
  return systemView('workers', columns, () =>
    dispatcher.workers().map(({ id, pool, draining, slots, memory, used }) => ({
      worker: id,
      worker_pool: pool,
      state: draining ? 'draining' : 'active',
      slots,
      running_tasks: used.tasks,
      memory_limit: memory,
      reserved_memory: used.memory,
    })),
  );
}

function logsView({ logs }: WorkloadManager): ComputedView {
  return systemView('transition_logs', { query_id: BIGINT, retries: INTEGER, reruns: INTEGER, log: TEXT }, () =>
    Array.from(logs, ([id, log]) => ({ query_id: id, ...countRecoveries(log), log: JSON.stringify(log) })),
  );
}

export function workloadViews(manager: WorkloadManager): ComputedView[] {
  return [queueView, poolsView, mappingViews, tasksView, workersView, logsView].flatMap((view) => view(manager));
}
