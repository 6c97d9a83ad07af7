import { type Command, Option } from 'commander';
import { scaleFactor, withDatabaseFlags, withExamples } from '../flags.js';
import type { ExplainFlags } from './explain.js';

export function defineExplainCommand(command: Command): void {
  command
    .summary("show a query's plan, as text or as an HTML page")
    .description(
      'Optimize one query for a schema, with no data, for a durable database, or for generated TPC-H tables.',
    )
    .argument('[query]', 'its SQL, or with --tpch the number of a TPC-H query')
    .option('-f, --file <path>', 'read the query from this file, or with - from standard input')
    .option('--schema <path>', 'a file of CREATE TABLE statements')
    .option('--stats <path>', "the tables' statistics, as JSON")
    .addOption(
      new Option('--tpch <factor>', 'use the TPC-H tables at this scale factor')
        .argParser(scaleFactor)
        .conflicts(['schema', 'stats']),
    )
    .addOption(
      new Option('--db <path>', 'use the tables of this durable database').conflicts(['schema', 'stats', 'tpch']),
    )
    .addOption(
      new Option('--format <format>', 'how to print the plan')
        .choices(['text', 'json', 'dot', 'sql'])
        .default('text')
        .conflicts('html'),
    )
    .option('--html <path>', 'write one page with the plan as a picture, the memo and the rules that fired')
    .option('--no-analyze', 'with --html and --tpch or --db, do not run the query for its actual rows and times')
    .action(async (query: string | undefined, flags: ExplainFlags) =>
      (await import('./explain.js')).explain(query, flags),
    );
  withExamples(
    withDatabaseFlags(command),
    'planisphere explain --tpch 0.1 --html q9.html 9',
    'planisphere explain --schema schema.sql --stats stats.json -f query.sql --partitions 8',
  );
}
