import { type Command, InvalidArgumentError, Option } from 'commander';

/** The flags of every command that opens a database. */
export interface DatabaseFlags {
  readonly db?: string;
  readonly cellStore?: string;
  readonly threads?: number;
  readonly partitions?: number;
  readonly memoryLimit?: string;
  readonly tempFolder?: string;
  readonly tempLimit?: string;
  readonly workload?: string;
  readonly applicationName?: string;
}

const DECIMAL_NUMBER = /^(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i;
const QUERY_COUNT = 22;

function invalid(expectation: string): never {
  throw new InvalidArgumentError(`Expected ${expectation}.`);
}

/** For a count whose range the library checks. */
function wholeNumber(text: string): number {
  return /^\d+$/.test(text) ? +text : invalid('a whole number');
}

export function wholeNumberUpTo(most: number): (text: string) => number {
  return (text) =>
    /^\d+$/.test(text) && +text >= 1 && +text <= most ? +text : invalid(`a whole number from 1 to ${most}`);
}

export function numberFrom(least: number, most: number): (text: string) => number {
  return (text) =>
    DECIMAL_NUMBER.test(text) && +text >= least && +text <= most ? +text : invalid(`a number from ${least} to ${most}`);
}

export function scaleFactor(text: string): number {
  return DECIMAL_NUMBER.test(text) && +text > 0 && +text <= 1000 ? +text : invalid('a number above 0 and at most 1000');
}

export function percentage(text: string): number {
  const number = text.replace(/%$/, '');
  return DECIMAL_NUMBER.test(number) ? +number : invalid('a percentage, such as 10');
}

/** Takes `9`, `09` and `Q9` alike. */
export function queryNumber(text: string): number {
  return wholeNumberUpTo(QUERY_COUNT)(text.trim().replace(/^q/i, ''));
}

/** Takes lists and ranges, as in `1,6,19-22`. */
export function queryNumbers(text: string): number[] {
  const numbers = text.split(',').flatMap((part) => {
    const [first, last = first, ...excess] = part.split('-').map(queryNumber);
    if (last < first || excess.length > 0) invalid('a range such as 19-22');
    return Array.from({ length: last - first + 1 }, (_, index) => first + index);
  });
  return [...new Set(numbers)];
}

export function threadsOption(): Option {
  return new Option('--threads <n>', 'worker threads (default: one for each core)').argParser(wholeNumber);
}

export function withDatabaseFlags(command: Command): Command {
  return command
    .addOption(threadsOption())
    .option('--partitions <n>', 'plan and run as this many nodes that share nothing (default: 1)', wholeNumber)
    .option('--memory-limit <size>', "such as 512MB or 8GB (default: 60% of the machine's or container's memory)")
    .option('--temp-folder <path>', "for queries larger than memory (default: the system's temporary folder)")
    .option('--temp-limit <size>', 'the most that one query keeps there (default: half of the free space)')
    .option('--workload <file>', 'resource pools, workload groups and applications, as JSON')
    .option('--application-name <name>', 'the application, which chooses the resource pool');
}

export function withPathFlags(command: Command): Command {
  return command
    .option('--db <path>', 'keep the tables in this folder, which is made if need be (default: in memory)')
    .option('--cell-store <address>', 'with a new --db, keep its cells here, such as s3://bucket/prefix');
}

export function withExamples(command: Command, ...examples: string[]): Command {
  return command.addHelpText('after', `\nExamples:\n${examples.map((example) => `  ${example}`).join('\n')}`);
}
