import { type Command, Option } from 'commander';
import { withClusterFlags } from '../cluster/flags.js';
import { scaleFactor, withDatabaseFlags, withExamples, withPathFlags } from '../flags.js';
import type { ScriptSource } from './script.js';
import type { SqlFlags } from './sql.js';

export function defineSqlCommand(command: Command): void {
  const sources: ScriptSource[] = [];
  command
    .summary('run SQL, in a shell or from a script')
    .description(
      'Run SQL, in memory or on the database in --db: from -c and -f in the order given, else from standard input, else in a shell.',
    )
    .option('-c, --command <sql>', 'run these statements', (text) => sources.push({ kind: 'text', text }))
    .option('-f, --file <path>', 'run the statements in this file, or with - those on standard input', (path) =>
      sources.push({ kind: 'file', path }),
    )
    .option('--tpch <factor>', 'start with the TPC-H tables at this scale factor', scaleFactor)
    .addOption(new Option('--format <format>', 'how to print rows').choices(['table', 'csv', 'json']).default('table'))
    .option('--verbatim', 'in CSV, put no apostrophe before text that a spreadsheet would run as a formula')
    .option('--timing', "print each statement's time to standard error, as the shell does")
    .action(async (flags: SqlFlags) => (await import('./sql.js')).runSql(sources, flags));
  withExamples(
    withClusterFlags(withDatabaseFlags(withPathFlags(command))),
    'planisphere sql --tpch 0.1',
    'planisphere sql --db shop -f schema.sql',
    'planisphere sql -c "SELECT 6 * 7 AS answer"',
    'planisphere sql -f schema.sql -f report.sql --format csv > report.csv',
  );
}
