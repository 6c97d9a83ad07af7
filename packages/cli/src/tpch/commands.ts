import { type Command, Option } from 'commander';
import { withClusterFlags } from '../cluster/flags.js';
import {
  percentage,
  queryNumber,
  queryNumbers,
  scaleFactor,
  threadsOption,
  wholeNumberUpTo,
  withDatabaseFlags,
  withExamples,
  withPathFlags,
} from '../flags.js';
import type { ExplainFlags } from './explain.js';
import type { GenerateFlags } from './generate.js';
import type { RunFlags } from './run.js';

function scaleOption(): Option {
  return new Option('--sf <factor>', 'scale factor; 1 is about a gigabyte of text').argParser(scaleFactor).default(1);
}

function seedOption(): Option {
  const description = 'draw the query parameters from this seed (default: the validation parameters)';
  return new Option('--seed <n>', description).argParser(wholeNumberUpTo(2 ** 31 - 2));
}

function defineRun(command: Command): void {
  command
    .summary('time and check the 22 queries, then run the power and throughput tests')
    .description(
      'Generate the tables, time the queries and check their answers, then run the power and throughput tests. A --db that has the tables is reused. The figures are derived from TPC-H and are not comparable with published TPC-H results.',
    )
    .addOption(scaleOption())
    .option('--data <folder>', 'query the files that `tpch gen` or dbgen wrote there, in place; --sf is then theirs')
    .option('--queries <list>', 'which queries to run, such as 1,6 or 19-22 (default: all)', queryNumbers)
    .option('--runs <n>', 'how often to time each query (default: 3)', wholeNumberUpTo(10_000))
    .addOption(seedOption())
    .option('--streams <n>', "the throughput test's query streams (default: 2 below --sf 10)", wholeNumberUpTo(1000))
    .option('--no-refresh', 'change no table: no power test, and a throughput test only with --streams')
    .option('--compare', 'run DuckDB beside it, and check the answers against that (needs @duckdb/node-api)')
    .option('--learn', 'let later runs use the row counts of earlier ones')
    .option('--json', 'print the whole report as JSON')
    .option('--report <file>', 'also write an HTML page with plots')
    .option('--baseline <file>', 'compare with an earlier --json report, and fail on a regression')
    .option('--max-regression <percent>', 'the growth that --baseline allows in any query (default: 10)', percentage)
    .addOption(
      new Option('--regression-on <measure>', 'what --baseline compares; intermediate rows by default').choices([
        'rows',
        'time',
      ]),
    )
    .action(async (flags: RunFlags) => (await import('./run.js')).run(flags));
  withExamples(
    withClusterFlags(withPathFlags(withDatabaseFlags(command))),
    'planisphere tpch run --sf 0.01',
    'planisphere tpch run --queries 1,6 --runs 10 --compare',
    'planisphere tpch run --db tpch.db --streams 4',
    'planisphere tpch run --data data --compare',
    'planisphere tpch run --json > old.json',
    'planisphere tpch run --baseline old.json --max-regression 5',
  );
}

function defineGenerate(command: Command): void {
  command
    .description('write the eight tables as files')
    .addOption(scaleOption())
    .addOption(
      new Option('--format <format>', "tbl is TPC's own; csv has a header")
        .choices(['tbl', 'csv', 'parquet', 'arrow'])
        .default('tbl'),
    )
    .option('--refresh <sets>', 'also write this many refresh sets, as tbl or else as csv', wholeNumberUpTo(999))
    .requiredOption('--out <folder>', 'where to write; files of the same names are replaced')
    .addOption(threadsOption())
    .action(async (flags: GenerateFlags) => (await import('./generate.js')).generate(flags));
  withExamples(
    command,
    'planisphere tpch gen --sf 10 --out data',
    'planisphere tpch gen --refresh 3 --out data',
    'planisphere tpch gen --sf 0.1 --format parquet --out data',
  );
}

function defineExplain(command: Command): void {
  command
    .description("show one query's plan")
    .argument('<query>', 'its number, from 1 to 22', queryNumber)
    .option('--analyze', 'run it, and show the actual rows and times')
    .addOption(scaleOption())
    .addOption(seedOption())
    .action(async (query: number, flags: ExplainFlags) => (await import('./explain.js')).explain(query, flags));
  withExamples(
    withDatabaseFlags(command),
    'planisphere tpch explain 9',
    'planisphere tpch explain 5 --analyze --sf 0.1 --partitions 4',
  );
}

export function defineTpchCommands(tpch: Command): void {
  tpch.description('generate TPC-H data, and run or explain its queries');
  defineRun(tpch.command('run'));
  defineGenerate(tpch.command('gen'));
  defineExplain(tpch.command('explain'));
  withExamples(
    tpch,
    'planisphere tpch run --sf 0.1',
    'planisphere tpch gen --sf 1 --out data',
    'planisphere tpch explain 9 --analyze',
  );
}
