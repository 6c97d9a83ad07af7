import { debuglog } from 'node:util';
import { Command } from 'commander';
import manifest from '../package.json' with { type: 'json' };
import { defineBackupCommand } from './backup/command.js';
import { defineClusterCommands, defineWorkerCommand } from './cluster/commands.js';
import { defineExplainCommand } from './explain/command.js';
import { withExamples } from './flags.js';
import { defineCalibrateCommand, defineExperimentCommand } from './lab/commands.js';
import { defineSimulateCommand } from './simulate/command.js';
import { defineSqlCommand } from './sql/command.js';
import { describeError } from './terminal/output.js';
import { defineTpchCommands } from './tpch/commands.js';

/** Each command's work is imported when it runs, so that no command waits for another's modules. */
function createProgram(): Command {
  const program = new Command('planisphere')
    .description('A Cascades query optimizer with its own columnar runtime.')
    .version(manifest.version)
    .configureOutput({ outputError: (message, write) => write(`${message.trim().replaceAll('\n', ' ')}\n`) });
  defineSqlCommand(program.command('sql'));
  defineExplainCommand(program.command('explain'));
  defineBackupCommand(program.command('backup'));
  defineTpchCommands(program.command('tpch'));
  defineClusterCommands(program.command('cluster'));
  defineWorkerCommand(program.command('worker'));
  defineExperimentCommand(program.command('experiment'));
  defineCalibrateCommand(program.command('calibrate'));
  defineSimulateCommand(program.command('simulate'));
  return withExamples(program, 'planisphere tpch run --sf 0.1', 'planisphere sql --tpch 0.1', 'planisphere sql --help');
}

function fail(error: unknown): void {
  console.error(describeError(error));
  debuglog('planisphere')('%O', error);
  process.exitCode = 1;
}

export async function runProgram(argv: readonly string[]): Promise<void> {
  process.stdout.on('error', (error: NodeJS.ErrnoException) => {
    // A reader such as `head` that has seen enough is no failure.
    if (error.code !== 'EPIPE') fail(error);
    process.exit();
  });
  await createProgram().parseAsync(argv).catch(fail);
}
