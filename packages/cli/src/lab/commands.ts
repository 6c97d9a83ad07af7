import { type Command, Option } from 'commander';
import { scaleFactor, wholeNumberUpTo, withExamples } from '../flags.js';
import type { CalibrateFlags } from './calibrate.js';
import type { ExperimentFlags } from './experiment.js';

const seed = wholeNumberUpTo(2 ** 31 - 1);

export function defineExperimentCommand(command: Command): void {
  command
    .description('compare row estimators and cost models on a workload')
    .argument(
      '[config]',
      'a JSON file or JavaScript module, or one of skew, dates, cost-models, job, stats-ceb',
      'skew',
    )
    .option('--out <folder>', 'write report.html, report.json and queries.csv there, in place of any older ones')
    .addOption(
      new Option('--export <folder>', 'run no contender, and write sub-plans.jsonl and plans.jsonl there').conflicts(
        'out',
      ),
    )
    .option('--data <folder>', "what the config's paths are relative to (default: the config's folder)")
    .option('--seed <n>', "in place of the config's", seed)
    .action(async (config: string, flags: ExperimentFlags) =>
      (await import('./experiment.js')).experiment(config, flags),
    );
  withExamples(
    command,
    'planisphere experiment --out results',
    'planisphere experiment my-estimator.js --export data',
    'planisphere experiment job --data join-order-benchmark',
  );
}

export function defineCalibrateCommand(command: Command): void {
  command
    .description("fit the cost model's weights to this machine, and try them on queries it did not train on")
    .option('--sf <factor>', 'the size of the data, as a TPC-H scale factor (default: 0.1)', scaleFactor)
    .option('--plans <n>', 'the plans to draw for each held-out query (default: 12)', wholeNumberUpTo(10_000))
    .option('--seed <n>', 'decides which plans are drawn (default: 1)', seed)
    .option('--out <file>', 'write the weights there, as JSON')
    .action(async (flags: CalibrateFlags) => (await import('./calibrate.js')).calibrateMachine(flags));
  withExamples(command, 'planisphere calibrate', 'planisphere calibrate --sf 0.5 --plans 30 --out weights.json');
}
