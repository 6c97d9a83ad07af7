// A cluster of real processes on 127.0.0.1 that a test or benchmark may damage. It runs the built command.
import { fork, spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { DIST } from '../build/workspace.js';

export const CLI = join(DIST, 'cli.js');
const HOST = '127.0.0.1';
/** As `planisphere cluster up` sets it. */
const TUNING = { 'history.transferProcessorMaxPollRPS': 2000 };

export async function freePort() {
  const server = createServer().listen(0, HOST);
  await once(server, 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return port;
}

/** Resolves with the exit code once the process has ended. */
export async function end(child, signal = 'SIGKILL') {
  if (child.exitCode === null && child.signalCode === null) {
    child.kill(signal);
    await once(child, 'exit');
  }
  return child.exitCode;
}

/** Resolves with all that a process has printed, once that matches. */
export function printed(child, pattern) {
  return new Promise((resolve, reject) => {
    let text = '';
    for (const stream of [child.stdout, child.stderr])
      stream.on('data', (chunk) => pattern.test((text += chunk)) && resolve(text));
    child.once('error', reject).once('close', () => reject(new Error(`${child.spawnfile} ended early: ${text}`)));
  });
}

export class LocalCluster {
  folder = mkdtempSync(join(tmpdir(), 'planisphere-cluster-'));
  secret = randomUUID();
  /** Where workers keep their task outputs. */
  outputs = join(this.folder, 'outputs');
  #children = new Set();
  #temporal;
  #settings;
  #port;

  /** `settings` are Temporal's dynamic configuration. */
  static async start(settings = {}) {
    const cluster = new LocalCluster();
    cluster.#settings = { ...TUNING, ...settings };
    cluster.#port = await freePort();
    mkdirSync(cluster.outputs);
    await cluster.startTemporal();
    return cluster;
  }

  get address() {
    return `${HOST}:${this.#port}`;
  }

  /** For the `cluster` option of `Database.open`. */
  get options() {
    return { temporal: this.address, secret: this.secret, store: join(this.folder, 'store') };
  }

  get environment() {
    return { ...process.env, PLANISPHERE_CLUSTER_SECRET: this.secret };
  }

  /** With another `database` it has forgotten every workflow. */
  async startTemporal(database = 'temporal.db') {
    const flags = { ip: HOST, port: this.#port, 'db-filename': join(this.folder, database), 'log-level': 'never' };
    const args = [
      ...Object.entries(flags).map(([name, value]) => `--${name}=${value}`),
      ...Object.entries(this.#settings).map(([name, value]) => `--dynamic-config-value=${name}=${value}`),
    ];
    this.#temporal = this.adopt(spawn('temporal', ['server', 'start-dev', '--headless', ...args]));
    await printed(this.#temporal, new RegExp(`:${this.#port}`)).catch((cause) => {
      if (cause.code !== 'ENOENT') throw cause;
      throw new Error(
        'temporal is not on the PATH. Install it with: micromamba create -p DIR -c conda-forge temporalio-cli',
      );
    });
  }

  killTemporal() {
    return end(this.#temporal);
  }

  /** Resolves with its process once it has joined. */
  async addWorker(pool, ...flags) {
    const args = [
      '--temporal',
      this.address,
      '--pool',
      pool,
      '--threads',
      '1',
      '--temp-folder',
      this.outputs,
      ...flags,
    ];
    const worker = this.adopt(fork(CLI, ['worker', ...args], { env: this.environment, silent: true }));
    [, worker.address] = /at (\S+)\n/.exec(await printed(worker, /ready .*\n/));
    return worker;
  }

  addWorkers(count, pool, ...flags) {
    return Promise.all(Array.from({ length: count }, () => this.addWorker(pool, ...flags)));
  }

  /** Has a process end with the cluster. */
  adopt(child) {
    this.#children.add(child);
    return child;
  }

  async stop() {
    await Promise.all([...this.#children].map((child) => end(child)));
    rmSync(this.folder, { recursive: true });
  }
}
