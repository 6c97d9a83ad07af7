/** Runs a database's plans on task hosts in this process, with the plainest control plane that will do. */
import { mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, onTestFinished, vi } from 'vitest';
import { loadDataPlane, planTasks, producersOf, profileOfTasks } from '@planisphere/distributed';
import { PlanisphereError } from '@planisphere/cascades';
import { Store } from '@planisphere/storage';
import { folderWith, open } from '../files/scratch.js';

const rigs = vi.hoisted(() => new Map());

vi.mock('@planisphere/distributed', async (importOriginal) => {
  const original = await importOriginal();
  const runEmbedded = (query, options) => {
    const rig = rigs.get(query.runtime);
    return rig && !rig.isEmbedded ? rig.execute(query) : original.runEmbedded(query, options);
  };
  return { ...original, runEmbedded };
});

const { FrontEndData, LostInputs, TaskHost } = await loadDataPlane();

export const SECRET = 'a secret for tests only';

const startHost = (options) => TaskHost.start({ secret: SECRET, threads: 1, memoryLimit: 2 ** 28, ...options });

/** Starting a host's thread takes longer than most tests. */
const sharedFolder = mkdtempSync(join(tmpdir(), 'planisphere-'));
const sharedHosts = await Promise.all([1, 2, 3].map(() => startHost({ tempFolder: sharedFolder })));

afterAll(async () => {
  await Promise.all(sharedHosts.map((host) => host.close()));
  rmSync(sharedFolder, { recursive: true, force: true });
});

export function filesIn(folder: string): string[] {
  return readdirSync(folder, { recursive: true, withFileTypes: true }).flatMap((entry) =>
    entry.isFile() ? entry.name : [],
  );
}

export const NUMBERS = `
  CREATE TABLE t (id INTEGER PRIMARY KEY, k INTEGER, s TEXT) DISTRIBUTED BY (id);
  INSERT INTO t SELECT n, n % 7, 'text ' || n FROM generate_series(1, 3000) AS n`;
export const GROUPED = 'SELECT k, count(*), min(s), sum(id) FROM t GROUP BY k ORDER BY k';

export const cellFilesOf = ({ store }) => filesIn(store).filter((name) => name.endsWith('.arrow'));

/** Does something once, before the first task that has inputs. */
export function midway(rig, act) {
  const usual = rig.beforeTask;
  rig.beforeTask = async (message, host) => {
    if (message.inputs.length === 0) return message;
    rig.beforeTask = usual;
    return (await act(message, host)) ?? message;
  };
}

class Rig {
  hosts = [];
  isEmbedded = false;
  /** Of every task since the test last emptied it. */
  outcomes = [];
  /** Gives the message that is sent in place of this one. */
  beforeTask = async (message, _host) => message;

  constructor(
    readonly db,
    readonly data,
    readonly store: string,
    readonly tempFolder: string,
  ) {}

  async addHost(options = {}) {
    const host = await startHost({ tempFolder: this.tempFolder, ...options });
    onTestFinished(() => host.close());
    this.hosts.push(host);
    return host;
  }

  async removeHost(host) {
    this.hosts = this.hosts.filter((other) => other !== host);
    await host.close();
  }

  /** The hosts must give the rows that the database gives by itself. */
  async expectAgreement(sql: string) {
    const rows = (await this.db.query(sql)).toText();
    this.isEmbedded = true;
    const expected = await this.db.query(sql).finally(() => (this.isEmbedded = false));
    expect(rows).toEqual(expected.toText());
    return rows;
  }

  async execute({ tasks: { plan }, tables, signal }) {
    const { graph } = planTasks(plan);
    const query = await this.data.publish(plan, tables, signal);
    const successes = new Map();
    let attempt = 0;
    const forget = ({ inputs }) => inputs.forEach(({ task }) => successes.delete(JSON.stringify(task)));
    const outputOf = async (task) => {
      while (!successes.has(JSON.stringify(task))) {
        const inputs = [];
        for (const producer of producersOf(graph, task)) inputs.push(await outputOf(producer));
        const host = this.hosts[task.partition % this.hosts.length];
        const message = await this.beforeTask({ query: query.reference, task, attempt: ++attempt, inputs }, host);
        const outcome = await host.run(JSON.parse(JSON.stringify(message)), signal);
        this.outcomes.push(outcome);
        if (outcome.kind === 'succeeded') successes.set(JSON.stringify(task), outcome);
        else if (outcome.kind === 'lostInputs') forget(outcome);
        else if (this.hosts.includes(host)) throw new PlanisphereError(outcome.code ?? 'CANCELLED', outcome.message);
      }
      return successes.get(JSON.stringify(task)).output;
    };
    try {
      for (;;) {
        const batches = [];
        try {
          for await (const batch of query.read(
            await outputOf({ template: graph.templates.length - 1, partition: 0 }),
            signal,
          ))
            batches.push(batch);
          return { plan, batches, profile: profileOfTasks(plan, successes.values()), onDisk: false };
        } catch (error) {
          if (!(error instanceof LostInputs)) throw error;
          forget(error);
        }
      }
    } finally {
      await query.release(this.hosts.map(({ address }) => address));
    }
  }
}

/** A database of three partitions that has run `script` by itself. `hosts` has the options of any that it starts anew. */
export async function openRig(script = '', { hosts = undefined, store = folderWith(), ...options } = {}) {
  const tempFolder = hosts ? folderWith() : sharedFolder;
  const db = await open({ partitions: 3, threads: 1, warmUp: false, ...options });
  const read = vi.spyOn(Store.prototype, 'read');
  await db.query('SELECT 1');
  const [tables] = read.mock.contexts;
  read.mockRestore();
  await db.query(script);
  const { runtime } = tables;
  const data = await FrontEndData.open({ store, tempFolder, secret: SECRET, runtime, tables });
  onTestFinished(() => data.close());
  const rig = new Rig(db, data, store, tempFolder);
  rigs.set(runtime, rig);
  if (hosts) for (const host of hosts) await rig.addHost(host);
  else rig.hosts.push(...sharedHosts);
  return rig;
}
