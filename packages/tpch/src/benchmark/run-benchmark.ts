import { type Database, PlanisphereError } from '@planisphere/database';
import { trackProgress } from '../generator/generation.js';
import { loadTables } from '../generator/load-tables.js';
import { scaleOf } from '../generator/scale.js';
import { type Query, QUERY_NUMBERS, type QueryOptions, tpchQuery } from '../queries/query.js';
import { checkRuns } from './check.js';
import { attachTables, findData } from './data-folder.js';
import { openPeer } from './duckdb-peer.js';
import { type Engine, engineOf, type Run } from './engine.js';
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
import { measureThroughput } from './throughput.js';

/** The parts of a benchmark, in order. */
export type Stage = 'load' | 'load DuckDB' | 'queries' | 'streams';

/** The options of `runBenchmark`. */
export interface BenchmarkOptions extends QueryOptions {
  /** The numbers of the queries to run; all 22 by default. */
  readonly queries?: readonly number[];
  /** A folder with the eight tables as files, which are queried in place. `scaleFactor` must be theirs. */
  readonly data?: string;
  /** How often each query is timed; 3 by default. */
  readonly runs?: number;
  /** Adds a throughput test with this many concurrent streams. */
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

/** The settings that `runBenchmark` would report for these options. */
export function benchmarkSettings(db: Database, options: BenchmarkOptions): BenchmarkSettings {
  const { scaleFactor = 1, runs = 3, streams = 0, seed } = options;
  const { threads, partitions, memoryLimit, learning = true } = db.settings;
  return {
    scaleFactor: scaleOf(scaleFactor).factor,
    threads,
    partitions,
    memoryLimit,
    learning,
    runs: atLeast(1, 'runs', runs),
    streams: atLeast(0, 'streams', streams),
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

/** Loads the tables into a database that has none of them, then times the queries and checks every answer it can. */
export async function runBenchmark(db: Database, options: BenchmarkOptions = {}): Promise<BenchmarkReport> {
  const { scaleFactor = 1, queries: chosen = QUERY_NUMBERS, signal } = options;
  const settings = benchmarkSettings(db, options);
  atLeast(1, 'queries', chosen.length);
  const queries = chosen.map((number) => tpchQuery(number, options));
  const progressOf = (stage: Stage) => (share: number) => options.onProgress?.(stage, share);
  const data = options.data === undefined ? undefined : findData(options.data);
  const peer = options.compare ? await openPeer(settings.threads) : undefined;
  try {
    const loadStart = performance.now();
    await (data
      ? attachTables(db, data, scaleFactor)
      : loadTables(db, { scaleFactor, signal, onProgress: progressOf('load') }));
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
    const throughput =
      settings.streams > 0
        ? await measureThroughput(engineOf(db, signal), peer, chosen, settings, progressOf('streams'))
        : undefined;
    const machine = describeMachine(peer?.version);
    return { version: REPORT_VERSION, notice: NOTICE, settings, machine, loadMs, queries: reports, throughput };
  } finally {
    peer?.close();
  }
}
