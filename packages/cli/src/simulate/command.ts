import { type Command, Option } from 'commander';
import { numberFrom, percentage, queryNumbers, wholeNumberUpTo, withExamples } from '../flags.js';
import type { SimulateFlags } from './simulate.js';

const DAY = 86_400;

export function defineSimulateCommand(command: Command): void {
  command
    .description('compare scheduling policies or cluster sizes on a virtual clock, or draw a transition log')
    .option('--scaling', 'compare clusters from 1 worker up to --workers, and not policies')
    .option('--workers <n>', 'the size of the cluster (default: 10, or 1000 with --scaling)', wholeNumberUpTo(1000))
    .option('--slots <n>', 'the tasks that a worker runs at once (default: 1)', wholeNumberUpTo(64))
    .option(
      '--partitions <n>',
      'the partitions to plan for (default: one for each slot of each worker)',
      wholeNumberUpTo(1024),
    )
    .option('--sf <factor>', 'the TPC-H scale factor (default: 100, or 1000 with --scaling)', numberFrom(0.01, 1000))
    .option('--queries <list>', 'the TPC-H queries to mix, such as 1,6,19-22 (default: all)', queryNumbers)
    .option('--count <n>', 'the queries to send (default: 110, or each twice with --scaling)', wholeNumberUpTo(10_000))
    .option('--clients <n>', 'the queries under way at once (default: 12, or 1 with --scaling)', wholeNumberUpTo(1000))
    .addOption(new Option('--policy <name>', 'simulate only this one').choices(['fifo', 'demand', 'root']))
    .option('--ageing <seconds>', 'the wait that moves a task up one rank (default: 1)', numberFrom(0.001, DAY))
    .option('--no-ageing', 'follow the policy even if a task starves')
    .option('--kill-every <seconds>', 'kill and replace a worker this often, on average', numberFrom(0.1, DAY))
    .option('--faults <percent>', 'the share of attempts that fail by chance', (text) =>
      numberFrom(0, 100)(String(percentage(text))),
    )
    .option('--joins <n>', 'workers that are added during the run', wholeNumberUpTo(1000))
    .option('--model <file>', 'JSON that replaces figures of the simulated hardware')
    .option('--seed <n>', 'decides the order of queries and the failures (default: 1)', wholeNumberUpTo(2 ** 31 - 1))
    .option('--log <file>', "write the last run's transition logs to a .jsonl file");
  const simulationFlags = command.options.map((option) => option.attributeName());
  command
    .option('--html <file>', "write a page with charts and the last run's timeline")
    .addOption(
      new Option('--draw <logs...>', 'simulate nothing, and draw these files or folders of transition logs').conflicts(
        simulationFlags,
      ),
    )
    .action(async (flags: SimulateFlags) => (await import('./simulate.js')).simulate(flags));
  withExamples(
    command,
    'planisphere simulate --kill-every 20 --html policies.html',
    'planisphere simulate --scaling --html scaling.html',
    'planisphere simulate --draw logs --html timeline.html',
  );
}
