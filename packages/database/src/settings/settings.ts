import { availableParallelism, tmpdir } from 'node:os';
import { inspect } from 'node:util';
import { costModels, MAX_PARTITIONS, type OptimizeOptions, PlanisphereError, suggest } from '@planisphere/cascades';
import { type ClusterOptions, MAX_DISK_PARTITIONS } from '@planisphere/distributed';
import { MAX_CELL_ROWS, MAX_REACHABLE_BYTES } from '@planisphere/runtime';
import type { WorkloadOptions } from '../workload/configuration.js';
import { defaultMemoryLimit } from './memory-size.js';

const MAX_THREADS = 256;

/** The optimizer's options, for a whole database or for one statement. */
export interface OptimizerOptions extends Omit<OptimizeOptions, 'catalog' | 'partitions' | 'parameters'> {
  /** Whether statements are recorded, and estimates use what was observed. True by default. */
  readonly learning?: boolean | undefined;
  /** Whether estimates use the tables' samples. True by default. */
  readonly sampling?: boolean | undefined;
}

interface EngineSettings {
  /** The folder of a durable database, which is made if it is empty or absent. Without it, tables are in memory alone. */
  readonly path: string | undefined;
  /** Where a new durable database keeps its cells, such as `s3://bucket/prefix`. In its own folder by default. */
  readonly cellStore: string | undefined;
  /** Worker threads. By default, one for each core. */
  readonly threads: number;
  /** Plans and runs as this many nodes that share nothing. 1 by default, or what a durable database has. */
  readonly partitions: number;
  /** In bytes, for tables and running statements together. */
  readonly memoryLimit: number;
  /** Where a query that does not fit in memory keeps its rows. The system's temporary folder by default. */
  readonly tempFolder: string;
  /** The most bytes that one query keeps there. Half of the free space by default; 0 keeps every query in memory. */
  readonly tempLimit: number | undefined;
  /** Unless it is 0, every query runs on disk at once, with at least this many partitions. */
  readonly diskPartitions: number;
  /** The most rows in a cell. */
  readonly cellRows: number;
  /** Work up to this size runs on the caller's thread. 0 sends all to the workers. */
  readonly inlineWork: number;
  /** How much memory WebAssembly kernels read in place. They work on copies of the rest. */
  readonly reachableBytes: number;
  /** The most rows of a table that are kept as a sample for estimates. */
  readonly sampleRows: number;
  /** The most bytes of decoded cells of files that are kept. A quarter of `memoryLimit` by default; 0 keeps none. */
  readonly fileCache: number;
  /** Whether SQL may read and write files and S3. True by default. */
  readonly fileAccess: boolean;
  /** Whether the pause between a load and the first query is used to warm V8's code. True by default. */
  readonly warmUp: boolean;
  /** Resource pools, and the applications that use them. */
  readonly workload?: WorkloadOptions | undefined;
  /** The pool of workers that runs its queries, or just Temporal's address. `settings` shows none of its secrets. */
  readonly cluster?: ClusterOptions | string | undefined;
  /** Names the program behind a connection. Empty by default. */
  readonly applicationName: string;
}

/** What `Database.open` takes. An option that is left out or undefined has its default. */
export type DatabaseOptions = {
  readonly [Name in keyof EngineSettings]?: EngineSettings[Name] | undefined;
} & OptimizerOptions;

/** A database's options, with the defaults filled in. */
export type Settings = EngineSettings & OptimizerOptions;

export interface OptionRule {
  readonly expected: string;
  accepts(value: unknown): boolean;
}

export type OptionRules<Options> = Readonly<Record<keyof Options, OptionRule>>;

export function wholeNumber(least: number, most: number): OptionRule {
  return {
    expected: `a whole number ${most === Infinity ? `of at least ${least}` : `from ${least} to ${most}`}`,
    accepts: (value) => typeof value === 'number' && Math.floor(value) === value && value >= least && value <= most,
  };
}

export const FLAG: OptionRule = { expected: 'true or false', accepts: (value) => typeof value === 'boolean' };
export const PATH: OptionRule = { expected: 'a path', accepts: (value) => typeof value === 'string' && value !== '' };
export const TEXT_RULE: OptionRule = { expected: 'text', accepts: (value) => typeof value === 'string' };
export const OBJECT: OptionRule = {
  expected: 'an object',
  accepts: (value) => Object.prototype.toString.call(value) === '[object Object]',
};
const FUNCTION: OptionRule = { expected: 'a function', accepts: (value) => typeof value === 'function' };

export const OPTIMIZER_RULES: OptionRules<OptimizerOptions> = {
  learning: FLAG,
  sampling: FLAG,
  estimator: FUNCTION,
  costModel: {
    expected: `a function or one of ${Object.keys(costModels).join(', ')}`,
    accepts: (value) => typeof value === 'function' || Object.hasOwn(costModels, String(value)),
  },
  budget: wholeNumber(0, Infinity),
  rules: { expected: 'an array of rules', accepts: Array.isArray },
  onRule: FUNCTION,
  checkInvariants: FLAG,
  hints: TEXT_RULE,
  operators: {
    expected: 'an array or a Set of names',
    accepts: (value) => Array.isArray(value) || value instanceof Set,
  },
  access: { expected: 'an object keyed by table', accepts: (value) => typeof value === 'object' && value !== null },
  operatorRules: { expected: 'an array of rules', accepts: Array.isArray },
  properties: { expected: 'an array of properties', accepts: Array.isArray },
  disabledRules: {
    expected: 'an array or a Set of names',
    accepts: (value) =>
      (Array.isArray(value) || value instanceof Set) && [...value].every((name) => typeof name === 'string'),
  },
};

const RULES: OptionRules<Settings> = {
  path: PATH,
  cellStore: PATH,
  threads: wholeNumber(1, MAX_THREADS),
  partitions: wholeNumber(1, MAX_PARTITIONS),
  memoryLimit: { ...wholeNumber(2 ** 20, Infinity), expected: 'a whole number of bytes, and at least 1 MB' },
  tempFolder: PATH,
  tempLimit: { ...wholeNumber(0, Infinity), expected: 'a whole number of bytes' },
  diskPartitions: wholeNumber(0, MAX_DISK_PARTITIONS),
  cellRows: wholeNumber(1, MAX_CELL_ROWS),
  inlineWork: wholeNumber(0, Infinity),
  reachableBytes: wholeNumber(0, MAX_REACHABLE_BYTES),
  sampleRows: wholeNumber(0, 2 ** 24),
  fileCache: { ...wholeNumber(0, Infinity), expected: 'a whole number of bytes' },
  fileAccess: FLAG,
  warmUp: FLAG,
  workload: OBJECT,
  cluster: {
    expected: "Temporal's address or an object",
    accepts: (value) => PATH.accepts(value) || OBJECT.accepts(value),
  },
  applicationName: TEXT_RULE,
  ...OPTIMIZER_RULES,
};

export const SETTING_NAMES = Object.keys(RULES);

/** Throws unless each option is known, and either undefined or valid. `path` names options within an option. */
export function checkOptions(options: unknown, rules: Readonly<Record<string, OptionRule>>, path?: string): void {
  const prefix = path ? `${path}.` : '';
  if (typeof options !== 'object' || options === null) {
    throw new PlanisphereError(
      'INVALID_ARGUMENT',
      `${path ?? 'options'} must be an object, but found ${inspect(options)}`,
    );
  }
  for (const [name, value] of Object.entries(options)) {
    if (value === undefined) continue;
    if (!Object.hasOwn(rules, name)) {
      const suggestion = suggest(name, Object.keys(rules));
      const advice = suggestion ? `did you mean "${suggestion}"?` : `the options are ${Object.keys(rules).join(', ')}`;
      throw new PlanisphereError('INVALID_ARGUMENT', `there is no option "${prefix}${name}"; ${advice}`, {
        suggestion,
      });
    }
    if (!rules[name].accepts(value)) {
      throw new PlanisphereError(
        'INVALID_ARGUMENT',
        `${prefix}${name} must be ${rules[name].expected}, but is ${inspect(value)}`,
      );
    }
  }
}

export function settingsOf(options: DatabaseOptions): Settings {
  checkOptions(options, RULES);
  if (options.cellStore !== undefined && options.path === undefined) {
    throw new PlanisphereError('INVALID_ARGUMENT', 'cellStore needs a path, for the catalog');
  }
  const memoryLimit = options.memoryLimit ?? defaultMemoryLimit();
  return Object.freeze({
    ...options,
    path: options.path,
    cellStore: options.cellStore,
    threads: options.threads ?? Math.min(MAX_THREADS, availableParallelism()),
    partitions: options.partitions ?? 1,
    memoryLimit,
    fileCache: options.fileCache ?? Math.floor(memoryLimit / 4),
    tempFolder: options.tempFolder ?? tmpdir(),
    tempLimit: options.tempLimit,
    diskPartitions: options.diskPartitions ?? 0,
    fileAccess: options.fileAccess ?? true,
    warmUp: options.warmUp ?? true,
    applicationName: options.applicationName ?? '',
    cellRows: options.cellRows ?? MAX_CELL_ROWS,
    inlineWork: options.inlineWork ?? 65_536,
    reachableBytes: options.reachableBytes ?? MAX_REACHABLE_BYTES,
    sampleRows: options.sampleRows ?? 65_536,
    learning: options.learning ?? true,
    sampling: options.sampling ?? true,
  });
}
