import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { countRecoveries } from '@planisphere/distributed';
import { Client, Connection } from '@temporalio/client';
import { Database } from 'planisphere';
import { afterAll, beforeAll, expect, onTestFinished, vi } from 'vitest';
import { LocalCluster } from '../../tools/cluster/local-cluster.js';

export const TABLE = `
  CREATE TABLE t (n INTEGER PRIMARY KEY, k INTEGER NOT NULL) DISTRIBUTED BY (n);
  INSERT INTO t SELECT n, n % 10 FROM generate_series(1, 6000) AS n`;
export const QUICK = 'SELECT k, count(*)::INTEGER FROM t WHERE k < 2 GROUP BY k ORDER BY k';
export const QUICK_ROWS = [
  [0, 600],
  [1, 600],
];
/** Its middle stage compares every pair of rows, which leaves time to do harm. */
export const SLOW = 'SELECT count(*)::INTEGER FROM t a, t b WHERE (a.n * b.n + a.k) % 7 = b.k';
export const SLOW_ROWS = [[slowAnswer()]];
export const ENDLESS = 'SELECT count(*) FROM t a, t b, t c WHERE (a.n * b.n + c.n) % 7 = a.k + b.k + c.k';

function slowAnswer() {
  let count = 0;
  for (let a = 1; a <= 6000; a++) for (let b = 1; b <= 6000; b++) count += Number((a * b + (a % 10)) % 7 === b % 10);
  return count;
}

export const eventually = (check) => vi.waitFor(check, { timeout: 60_000, interval: 20 });
export const rowsOf = async (db, sql) => (await db.query(sql)).rows();
export const logOf = (db, { queryId }) => db.workload.transitionLog(queryId);
export const recoveriesOf = (db, result) => countRecoveries(logOf(db, result));

export function filesIn(folder) {
  const entries = readdirSync(folder, { recursive: true, withFileTypes: true });
  return entries.filter((entry) => entry.isFile()).map(({ name }) => name);
}

/** The addresses of the workers that run a task of this template or a later one. */
export function busyWorkers(db, template = 0) {
  const sql = `SELECT split_part(worker, '#', 1) FROM system.tasks WHERE state = 'running' AND template >= ${template} AND worker <> 'embedded'`;
  return eventually(async () => {
    const addresses = (await rowsOf(db, sql)).flat();
    expect(addresses).not.toEqual([]);
    return addresses;
  });
}

/** One Temporal server for a test file. */
export function useCluster(settings = {}) {
  const fixture = {
    cluster: undefined,
    /** Waits are long, so that a busy machine fails no test. */
    async open(cluster, options = {}) {
      const all = { ...fixture.cluster.options, timeoutMs: 60_000, ...cluster };
      const db = await Database.open({ threads: 1, warmUp: false, ...options, cluster: all });
      onTestFinished(() => db.close());
      return db;
    },
    async temporal() {
      const connection = await Connection.connect({ address: fixture.cluster.address });
      onTestFinished(() => connection.close());
      return new Client({ connection }).workflow;
    },
    /** The status of each run of a pool's workflows. */
    async workflows(pool) {
      const runs = [];
      const query = `WorkflowId STARTS_WITH 'planisphere/${pool}/'`;
      for await (const run of (await fixture.temporal()).list({ query })) runs.push(run);
      return runs;
    },
    async expectNothingLeft(pool) {
      await eventually(async () => {
        expect(filesIn(fixture.cluster.outputs)).toEqual([]);
        expect(filesIn(fixture.cluster.options.store).filter((name) => name.endsWith('.query'))).toEqual([]);
        expect((await fixture.workflows(pool)).filter(({ status }) => status.name === 'RUNNING')).toEqual([]);
      });
    },
  };
  beforeAll(async () => {
    fixture.cluster = await LocalCluster.start(settings);
    vi.stubEnv('PLANISPHERE_HOME', join(fixture.cluster.folder, 'home'));
  });
  afterAll(() => fixture.cluster?.stop());
  return fixture;
}
