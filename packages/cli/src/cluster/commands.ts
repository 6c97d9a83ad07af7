import type { Command } from 'commander';
import { wholeNumberUpTo, withExamples } from '../flags.js';
import { withPoolFlags } from './flags.js';
import type { UpFlags } from './up.js';
import type { WorkerFlags } from './worker.js';

const [port, threads] = [wholeNumberUpTo(65_535), wholeNumberUpTo(256)];

export function defineWorkerCommand(command: Command): void {
  command
    .summary("run a cluster's tasks")
    .description(
      "Join a pool and run its queries' tasks. On Ctrl-C or SIGTERM it takes no more, and ends when no query needs it. " +
        'A second signal ends it at once.',
    )
    .option('--temporal <address>', 'the Temporal server (default: 127.0.0.1:7233)')
    .option('--threads <n>', 'threads for tasks (default: one for each core)', threads)
    .option('--slots <n>', 'tasks to run at once (default: one for each thread, and at least 2)', wholeNumberUpTo(100))
    .option('--memory-limit <size>', "such as 512MB or 8GB (default: 60% of the machine's or container's memory)")
    .option('--temp-folder <path>', "where task outputs are kept (default: the system's temporary folder)")
    .option('--temp-limit <size>', 'the most that one query keeps there (default: half of the free space)')
    .option('--no-file-access', 'refuse tasks that read external files')
    .option('--listen <host>', 'the address to listen on; any but loopback needs TLS (default: 127.0.0.1)')
    .option('--port <n>', 'the port to listen on (default: any free one)', port)
    .option('--advertise <host>', 'the name by which others reach it, if that is another')
    .option('--tls-cert <path>', 'its certificate, for that name')
    .option('--tls-key <path>', "that certificate's key")
    .action(async (flags: WorkerFlags) => (await import('./worker.js')).runWorker(flags));
  withExamples(
    withPoolFlags(command),
    'planisphere worker --temporal 127.0.0.1:7233 --pool reports',
    'planisphere worker --temporal temporal.internal:7233 --listen 0.0.0.0 --tls-cert node.pem --tls-key node.key --tls-ca ca.pem',
  );
}

export function defineClusterCommands(cluster: Command): void {
  const up = cluster
    .description('try a cluster on this machine')
    .command('up')
    .summary('start Temporal and workers')
    .description("Start Temporal's development server and some workers on 127.0.0.1, and stop them all on exit.")
    .option('--workers <n>', 'worker processes', wholeNumberUpTo(64), 3)
    .option('--port <n>', "Temporal's port", port, 7233)
    .option('--pool <name>', 'the pool that they join (default: "default")')
    .option('--threads <n>', 'threads of each worker (default: its share of the cores)', threads)
    .option('--memory-limit <size>', "of each worker (default: its share of 60% of the machine's memory)")
    .option('--ui', "serve Temporal's web pages, on its port plus 1000")
    .action(async (flags: UpFlags) => (await import('./up.js')).runClusterUp(flags));
  withExamples(up, 'planisphere cluster up --workers 3');
}
