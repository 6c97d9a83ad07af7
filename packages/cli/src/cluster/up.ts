import { type ChildProcess, fork } from 'node:child_process';
import { once } from 'node:events';
import { availableParallelism } from 'node:os';
import { defaultMemoryLimit, parseByteSize } from '@planisphere/database';
import { prepareLocalCluster, tidyLocalCluster } from '@planisphere/distributed';
import { countOf } from '../terminal/output.js';
import { HOST, spawnTemporal, untilServing } from './temporal-server.js';

const GRACE_MS = 5000;
const UI_PORT_OFFSET = 1000;

export interface UpFlags {
  readonly workers: number;
  readonly port: number;
  readonly pool?: string;
  readonly threads?: number;
  readonly memoryLimit?: string;
  readonly ui?: boolean;
}

function poolArguments({ pool }: UpFlags): string[] {
  return pool === undefined ? [] : ['--pool', pool];
}

function forkWorker(flags: UpFlags): ChildProcess {
  const { workers, port, threads = Math.ceil(availableParallelism() / workers), memoryLimit } = flags;
  const bytes = memoryLimit === undefined ? Math.floor(defaultMemoryLimit() / workers) : parseByteSize(memoryLimit);
  const args = ['--temporal', `${HOST}:${port}`, '--threads', String(threads), '--memory-limit', String(bytes)];
  return fork(process.argv[1], ['worker', ...args, ...poolArguments(flags)], {
    stdio: ['ignore', 'ignore', 'inherit', 'ipc'],
  });
}

async function failOnExit(child: ChildProcess, message: string): Promise<never> {
  await once(child, 'exit');
  throw new Error(message);
}

async function stop(child: ChildProcess): Promise<void> {
  if (child.exitCode !== null || child.signalCode !== null) return;
  const timer = setTimeout(() => child.kill('SIGKILL'), GRACE_MS);
  // A child that loses its parent ends at once.
  if (child.connected) child.disconnect();
  await once(child, 'exit');
  clearTimeout(timer);
}

function instructions(flags: UpFlags, workers: readonly ChildProcess[], secret: string): string {
  const address = `${HOST}:${flags.port}`;
  const target = [address, ...poolArguments(flags)].join(' ');
  return `The cluster is ready: Temporal at ${address}, and ${countOf(workers.length, 'worker')}.
Worker processes: ${workers.map(({ pid }) => pid).join(', ')}
Secret: ${secret}${flags.ui ? `\nTemporal's pages: http://${HOST}:${flags.port + UI_PORT_OFFSET}` : ''}

In another terminal, run queries on it or add a worker:
  planisphere sql --cluster ${target} --tpch 0.1
  planisphere tpch run --cluster ${target} --sf 0.1
  planisphere worker --temporal ${target}

Ctrl-C stops it.`;
}

export async function runClusterUp(flags: UpFlags): Promise<void> {
  const secret = await prepareLocalCluster();
  const stopping = new AbortController();
  const stopped = once(stopping.signal, 'abort');
  for (const name of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(name, () => stopping.abort());
  const temporal = await spawnTemporal(flags.port, flags.ui ?? false);
  const workers: ChildProcess[] = [];

  async function serve(): Promise<void> {
    await untilServing(temporal, flags.port);
    if (stopping.signal.aborted) return;
    workers.push(...Array.from({ length: flags.workers }, () => forkWorker(flags)));
    await Promise.all(
      workers.map((worker) => Promise.race([once(worker, 'message'), failOnExit(worker, 'a worker could not start')])),
    );
    console.log(instructions(flags, workers, secret));
    for (const worker of workers)
      worker.once('exit', () => stopping.signal.aborted || console.log(`Worker ${worker.pid} has ended.`));
    await failOnExit(temporal, 'Temporal has ended');
  }

  try {
    await Promise.race([stopped, serve()]);
  } finally {
    stopping.abort();
    await Promise.all(workers.map(stop));
    await stop(temporal);
  }
  await tidyLocalCluster();
}
