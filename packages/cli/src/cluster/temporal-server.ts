import { type ChildProcess, fork } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:net';
import { createInterface } from 'node:readline';

export const HOST = '127.0.0.1';

/** The development server has one shard, which by default hands out work only 20 times a second. */
const TUNING = ['--dynamic-config-value', 'history.transferProcessorMaxPollRPS=2000'];

const NOT_INSTALLED = `the temporal command is not on the PATH. Install it in one of these ways:
  conda install -c conda-forge temporalio-cli
  brew install temporal
  https://docs.temporal.io/cli#install`;

async function requireFree(port: number): Promise<void> {
  const probe = createServer().listen(port, HOST);
  await once(probe, 'listening').catch((cause: Error) => {
    throw new Error(`port ${port} cannot be used (${cause.message}). Is a cluster up already? --port chooses another`);
  });
  await once(probe.close(), 'close');
}

export async function spawnTemporal(port: number, hasUi: boolean): Promise<ChildProcess> {
  await requireFree(port);
  const args = [
    '--ip',
    HOST,
    '--port',
    String(port),
    '--log-level',
    'never',
    ...TUNING,
    ...(hasUi ? [] : ['--headless']),
  ];
  const server = fork(new URL('./tether.worker.js', import.meta.url), ['temporal', 'server', 'start-dev', ...args], {
    stdio: ['ignore', 'pipe', 'inherit', 'ipc'],
    // The terminal's Ctrl-C must not reach it, since workers need it while they stop.
    detached: true,
  });
  const [outcome] = await once(server, 'message');
  if (outcome === 'started') return server;
  server.disconnect();
  throw new Error(outcome === 'ENOENT' ? NOT_INSTALLED : `the temporal command cannot be run (${outcome})`);
}

/** The server prints its address once it serves. */
export async function untilServing({ stdout }: ChildProcess, port: number): Promise<void> {
  if (stdout)
    for await (const line of createInterface(stdout)) if (line.includes(`:${port}`)) return void stdout.resume();
  throw new Error('Temporal ended before it was ready');
}
