import { trackProgress } from '../generator/generation.js';
import type { Query } from '../queries/query.js';
import { checkRuns, worstCheck } from './check.js';
import type { Engine, Run } from './engine.js';
import { queriesPerHour } from './metrics.js';
import type { RefreshPair } from './refresh-functions.js';
import type { BenchmarkSettings, Throughput, ThroughputReport } from './report.js';
import { runQueries, runRefreshes, streamQueries, timesOf } from './streams.js';

async function runStreams(
  engine: Engine,
  streams: readonly (readonly Query[])[],
  pairs: readonly RefreshPair[],
  scaleFactor: number,
  onQueryDone: () => void,
): Promise<{ throughput: Throughput; runs: Run[] }> {
  const start = performance.now();
  const [runs, refreshes] = await Promise.all([
    Promise.all(streams.map((queries) => runQueries(engine, queries, onQueryDone))),
    runRefreshes(engine, pairs.flat()),
  ]);
  const elapsedMs = performance.now() - start;
  const rate = queriesPerHour(streams.flat().length, elapsedMs);
  const throughput = {
    elapsedMs,
    queriesPerHour: rate,
    streams: streams.map((queries, stream) => timesOf(queries, runs[stream])),
    ...(pairs.length > 0 && { refreshes, atSize: rate * scaleFactor }),
  };
  return { throughput, runs: runs.flat() };
}

/** Runs the query streams at once, with a stream of the refresh pairs beside them, on one engine and then on the other. */
export async function measureThroughput(
  engine: Engine,
  peer: Engine | undefined,
  chosen: readonly number[],
  pairs: readonly RefreshPair[],
  settings: BenchmarkSettings,
  onProgress: (share: number) => void,
): Promise<ThroughputReport> {
  const streams = Array.from({ length: settings.streams }, (_, index) => streamQueries(index + 1, chosen, settings));
  const queries = streams.flat();
  const onQueryDone = trackProgress(queries.length * (peer ? 2 : 1), { onProgress });
  const own = await runStreams(engine, streams, pairs, settings.scaleFactor, onQueryDone);
  const other = peer && (await runStreams(peer, streams, pairs, settings.scaleFactor, onQueryDone));
  const sales = pairs.length > 0 ? 'changing' : 'fresh';
  const checks = queries.map((query, index) =>
    checkRuns(query, [own.runs[index]], other?.runs[index], settings, sales),
  );
  return { ...own.throughput, check: worstCheck(checks), duckdb: other?.throughput };
}
