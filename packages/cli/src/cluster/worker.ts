import { once } from 'node:events';
import { availableParallelism } from 'node:os';
import { defaultMemoryLimit, parseByteSize } from '@planisphere/database';
import { startWorker, type WorkerOptions } from '@planisphere/distributed';
import { type PoolFlags, poolOptionsOf, readIfNamed } from './flags.js';

export interface WorkerFlags extends PoolFlags {
  readonly temporal?: string;
  readonly threads?: number;
  readonly slots?: number;
  readonly memoryLimit?: string;
  readonly tempFolder?: string;
  readonly tempLimit?: string;
  readonly fileAccess: boolean;
  readonly listen?: string;
  readonly port?: number;
  readonly advertise?: string;
  readonly tlsCert?: string;
  readonly tlsKey?: string;
}

function log(line: string): void {
  console.log(`${new Date().toISOString()} ${line}`);
}

async function optionsOf(flags: WorkerFlags): Promise<WorkerOptions> {
  const { threads = availableParallelism(), slots, memoryLimit, tempFolder, tempLimit, fileAccess } = flags;
  const [cert, key, ca] = await Promise.all([flags.tlsCert, flags.tlsKey, flags.tlsCa].map(readIfNamed));
  return {
    ...(await poolOptionsOf(flags.temporal, flags)),
    threads,
    slots,
    memoryLimit: memoryLimit === undefined ? defaultMemoryLimit() : parseByteSize(memoryLimit),
    tempFolder,
    tempLimit: tempLimit === undefined ? undefined : parseByteSize(tempLimit),
    fileAccess,
    host: flags.listen,
    port: flags.port,
    advertise: flags.advertise,
    tls: (cert ?? key ?? ca) === undefined ? undefined : { cert, key, ca },
    log,
  };
}

/** The first signal asks for a drain. A second, or the loss of the parent that forked this process, ends that too. */
function stopSignals(): { drain: AbortSignal; halt: AbortSignal } {
  const [drain, halt] = [new AbortController(), new AbortController()];
  for (const name of ['SIGINT', 'SIGTERM']) process.on(name, () => (drain.signal.aborted ? halt : drain).abort());
  process.once('disconnect', () => [drain, halt].forEach((controller) => controller.abort()));
  return { drain: drain.signal, halt: halt.signal };
}

export async function runWorker(flags: WorkerFlags): Promise<void> {
  const worker = await startWorker(await optionsOf(flags));
  try {
    const { drain, halt } = stopSignals();
    log(`ready in the pool "${worker.pool}", at ${worker.address}`);
    if (process.connected) process.send?.('ready');
    // A parent may have gone while this process was starting.
    if (process.send && !process.connected) return;
    await Promise.race([drain, worker.refused].map((signal) => once(signal, 'abort')));
    worker.refused.throwIfAborted();
    if (!halt.aborted) log('draining: it ends when no query needs it, or at a second signal');
    await worker.drain(halt);
  } finally {
    await worker.close();
    if (process.connected) process.disconnect();
  }
  log('stopped');
}
