import { mkdir, writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import type { Database } from '@planisphere/database';
import {
  type BenchmarkOptions,
  type BenchmarkReport,
  benchmarkSettings,
  compareWithBaseline,
  QUERY_NUMBERS,
  type RegressionLimit,
  runBenchmark,
  scaleFactorOfData,
  type Stage,
  toBaseline,
} from '@planisphere/tpch';
import { readJson } from '../files.js';
import type { DatabaseFlags } from '../flags.js';
import { withDatabase } from '../open-database.js';
import { lastMomentSignal } from '../terminal/interrupt.js';
import { withProgress } from '../terminal/progress.js';
import { LOADING, noteRounding } from './load.js';
import { baselineLines, failureMessages, headingLines, queryLine, summaryLines } from './report-text.js';

export interface RunFlags extends DatabaseFlags {
  readonly sf: number;
  readonly data?: string;
  readonly queries?: readonly number[];
  readonly runs?: number;
  readonly seed?: number;
  readonly streams?: number;
  /** False after `--no-refresh`. */
  readonly refresh: boolean;
  readonly compare?: boolean;
  readonly learn?: boolean;
  readonly json?: boolean;
  readonly report?: string;
  readonly baseline?: string;
  readonly maxRegression?: number;
  readonly regressionOn?: RegressionLimit['measure'];
}

const STAGE_LABELS: Readonly<Record<Stage, string>> = {
  load: LOADING,
  'load DuckDB': 'loading DuckDB',
  queries: 'running the queries',
  power: 'running the power test',
  streams: 'running the streams',
};

/** Unless the output is JSON, prints each query's line as soon as it is measured. */
function measure(db: Database, options: BenchmarkOptions, { json }: RunFlags): Promise<BenchmarkReport> {
  const signal = lastMomentSignal();
  let pendingLines = headingLines(benchmarkSettings(db, options), options.compare ?? false);
  return withProgress(
    (progress) =>
      runBenchmark(db, {
        ...options,
        signal,
        onProgress: (stage, share) => progress.show(STAGE_LABELS[stage], share),
        onQuery: (report) => {
          if (json) return;
          progress.hide();
          console.log([...pendingLines, queryLine(report)].join('\n'));
          pendingLines = [];
        },
      }),
    signal,
  );
}

export async function run(flags: RunFlags): Promise<void> {
  const { sf, data, queries = QUERY_NUMBERS, runs, seed, streams, compare } = flags;
  if (flags.baseline === undefined && (flags.maxRegression ?? flags.regressionOn) !== undefined) {
    throw new Error('--max-regression and --regression-on need --baseline');
  }
  const limit = { measure: flags.regressionOn ?? 'rows', percent: flags.maxRegression ?? 10 };
  if (flags.report !== undefined) await mkdir(dirname(flags.report), { recursive: true });
  if (data === undefined) noteRounding(sf);
  await withDatabase({ ...flags, learning: flags.learn ?? false }, async (db) => {
    const scaleFactor = data === undefined ? sf : await scaleFactorOfData(db, data);
    const refresh = flags.refresh && 'auto';
    const options: BenchmarkOptions = { scaleFactor, data, queries, runs, seed, streams, refresh, compare };
    const baseline =
      flags.baseline === undefined
        ? undefined
        : toBaseline(await readJson(flags.baseline), benchmarkSettings(db, options), queries);
    const report = await measure(db, options, flags);
    const changes = baseline && compareWithBaseline(report.queries, baseline, limit);
    if (flags.json) console.log(JSON.stringify({ ...report, baseline: changes && { ...limit, changes } }, null, 2));
    else
      console.log(
        [...summaryLines(report), ...(changes ? baselineLines(changes, limit) : []), '', report.notice].join('\n'),
      );
    if (flags.report !== undefined) {
      const { benchmarkPage } = await import('@planisphere/lab');
      await writeFile(flags.report, await benchmarkPage(report));
    }
    const failures = failureMessages(report, changes ?? [], limit);
    if (failures.length > 0) throw new Error(failures.join('; '));
  });
}
