import { type Database, PlanisphereError } from '@planisphere/database';
import { type GenerationOptions, trackProgress } from '../generator/generation.js';
import { loadTables } from '../generator/load-tables.js';
import { hasTables, undoRefreshes } from '../generator/loaded-tables.js';
import { refreshSetCount } from '../generator/refresh-sets.js';
import { scaleOf } from '../generator/scale.js';
import { type Query, QUERY_NUMBERS, type QueryOptions, tpchQuery } from '../queries/query.js';
import { checkRuns } from './check.js';
import { attachTables, type DataFolder, findData } from './data-folder.js';
import { type Peer, withPeer } from './duckdb-peer.js';
import { type Engine, engineOf, type Run } from './engine.js';
import { leastStreams } from './metrics.js';
import { profilePlan } from './plan-profile.js';
import {
  type BenchmarkReport,
  type BenchmarkSettings,
  describeMachine,
  NOTICE,
  type QueryReport,
  REPORT_VERSION,
  timingOf,
} from './report.js';
import { runStreamTests } from './stream-tests.js';

/** The parts of a benchmark, in order. */
export type Stage = 'load' | 'load DuckDB' | 'queries' | 'power' | 'streams';

/** The options of `runBenchmark`. */
export interface BenchmarkOptions extends QueryOptions {
  /** The numbers of the queries to run; all 22 by default. */
  readonly queries?: readonly number[];
  /** A folder with the eight tables as files, which are queried in place. `scaleFactor` must be theirs. */
  readonly data?: string;
  /** How often each query is timed; 3 by default. */
  readonly runs?: number;
  /**
   * Adds the power and throughput tests with their refresh functions, which change `orders` and `lineitem`. They need all
   * 22 queries, and tables that are not files. `'auto'` adds them if the other options allow it.
   */
  readonly refresh?: boolean | 'auto';
  /** The throughput test's query streams. With `refresh` the default is the specification's least, and without it none. */
  readonly streams?: number;
  /** Also times DuckDB, on as many threads, and checks the answers against it. Needs `@duckdb/node-api`. */
  readonly compare?: boolean;
  readonly signal?: AbortSignal;
  readonly onProgress?: (stage: Stage, share: number) => void;
  /** Called with each query's report as soon as it is ready. */
  readonly onQuery?: (report: QueryReport) => void;
}

function atLeast(least: number, name: string, value: number): number {
  if (Number.isInteger(value) && value >= least) return value;
  throw new PlanisphereError(
    'INVALID_ARGUMENT',
    `The number of ${name} must be a whole number from ${least}, not ${value}`,
  );
}

function runsRefreshes({
  refresh,
  queries = QUERY_NUMBERS,
  data,
  scaleFactor = 1,
  streams,
}: BenchmarkOptions): boolean {
  if (!refresh) return false;
  const obstacles = [
    data !== undefined && 'cannot change files',
    !QUERY_NUMBERS.every((number) => queries.includes(number)) && 'need all 22 queries',
    streams === 0 && 'need at least one stream',
    (streams ?? leastStreams(scaleFactor)) >= refreshSetCount(scaleFactor) && 'need more refresh sets than there are',
  ].filter(Boolean);
  if (obstacles.length === 0 || refresh === 'auto') return obstacles.length === 0;
  throw new PlanisphereError('INVALID_ARGUMENT', `The tests with refresh functions ${obstacles[0]}`);
}

/** The settings that `runBenchmark` would report for these options. */
export function benchmarkSettings(db: Database, options: BenchmarkOptions): BenchmarkSettings {
  const refresh = runsRefreshes(options);
  const { scaleFactor = 1, runs = 3, streams = refresh ? leastStreams(scaleFactor) : 0, seed } = options;
  const { threads, partitions, memoryLimit, learning = true, path } = db.settings;
  return {
    scaleFactor: scaleOf(scaleFactor).factor,
    threads,
    partitions,
    memoryLimit,
    learning,
    runs: atLeast(1, 'runs', runs),
    streams: atLeast(0, 'streams', streams),
    refresh,
    durable: path !== undefined,
    seed,
    files: options.data === undefined ? undefined : findData(options.data).format,
  };
}

async function repeat(engine: Engine, { sql }: Query, times: number): Promise<Run[]> {
  const runs: Run[] = [];
  while (runs.length < times) runs.push(await engine.run(sql));
  return runs;
}

async function measureQuery(
  db: Database,
  peer: Engine | undefined,
  query: Query,
  settings: BenchmarkSettings,
  signal: AbortSignal | undefined,
): Promise<QueryReport> {
  const runs = await repeat(engineOf(db, signal), query, settings.runs);
  const peerRuns = peer && (await repeat(peer, query, settings.runs));
  return {
    query: query.number,
    parameters: query.parameters,
    ...timingOf(runs.map((run) => run.milliseconds)),
    planningMs: runs.flatMap((run) => run.planningMilliseconds ?? []),
    ...(await profilePlan(db, query.sql, signal)),
    check: checkRuns(query, runs, peerRuns?.[0], settings),
    duckdb: peerRuns && timingOf(peerRuns.map((run) => run.milliseconds)),
  };
}

/** Gives the database its tables as they are generated, and says whether it had them before. */
async function prepareTables(db: Database, data: DataFolder | undefined, options: GenerationOptions): Promise<boolean> {
  const reused = !data && (await hasTables(db, options.scaleFactor));
  if (data) await attachTables(db, data, options.scaleFactor);
  else await (reused ? undoRefreshes : loadTables)(db, options);
  return reused;
}

/**
 * Loads the tables, unless the database has them from an earlier run. Then it times the queries, runs the further tests
 * that the options ask for, and checks every answer it can.
 */
export async function runBenchmark(db: Database, options: BenchmarkOptions = {}): Promise<BenchmarkReport> {
  const { scaleFactor = 1, queries: chosen = QUERY_NUMBERS, signal } = options;
  const settings = benchmarkSettings(db, options);
  atLeast(1, 'queries', chosen.length);
  const queries = chosen.map((number) => tpchQuery(number, options));
  const progressOf = (stage: Stage) => (share: number) => options.onProgress?.(stage, share);
  const data = options.data === undefined ? undefined : findData(options.data);

  async function measure(peer?: Peer): Promise<BenchmarkReport> {
    const loadStart = performance.now();
    const reused = await prepareTables(db, data, { scaleFactor, signal, onProgress: progressOf('load') });
    const loadMs = performance.now() - loadStart;
    await (data
      ? peer?.attach(data, scaleFactor)
      : peer?.load({ scaleFactor, signal, onProgress: progressOf('load DuckDB') }));

    const reports: QueryReport[] = [];
    const onQueryDone = trackProgress(queries.length, { onProgress: progressOf('queries') });
    for (const query of queries) {
      const report = await measureQuery(db, peer, query, settings, signal);
      reports.push(report);
      options.onQuery?.(report);
      onQueryDone();
    }
    const tests = await runStreamTests({ engine: engineOf(db, signal), peer, chosen, settings, signal, progressOf });
    const machine = describeMachine(peer?.version);
    return { version: REPORT_VERSION, notice: NOTICE, settings, machine, loadMs, reused, queries: reports, ...tests };
  }

  return options.compare ? withPeer({ ...settings, signal }, measure) : measure();
}
