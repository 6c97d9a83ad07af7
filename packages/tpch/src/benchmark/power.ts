import { trackProgress } from '../generator/generation.js';
import type { Query } from '../queries/query.js';
import { checkRuns, worstCheck } from './check.js';
import type { Engine, Run } from './engine.js';
import { powerAtSize } from './metrics.js';
import type { RefreshPair } from './refresh-functions.js';
import type { BenchmarkSettings, Power, PowerReport } from './report.js';
import { runQueries, runRefreshes, streamQueries, timesOf } from './streams.js';

async function runPowerTest(
  engine: Engine,
  queries: readonly Query[],
  [insertion, deletion]: RefreshPair,
  scaleFactor: number,
  onQueryDone: () => void,
): Promise<{ power: Power; runs: Run[] }> {
  const before = await runRefreshes(engine, [insertion]);
  const runs = await runQueries(engine, queries, onQueryDone);
  const refreshes = [...before, ...(await runRefreshes(engine, [deletion]))];
  const times = timesOf(queries, runs);
  const [queriesMs, refreshesMs] = [times, refreshes].map((list) => list.map(({ ms }) => ms));
  return { power: { atSize: powerAtSize(queriesMs, refreshesMs, scaleFactor), queries: times, refreshes }, runs };
}

/** Runs RF1, then stream 0, then RF2, on one engine and then on the other. */
export async function measurePower(
  engine: Engine,
  peer: Engine | undefined,
  chosen: readonly number[],
  pair: RefreshPair,
  settings: BenchmarkSettings,
  onProgress: (share: number) => void,
): Promise<PowerReport> {
  const queries = streamQueries(0, chosen, settings);
  const onQueryDone = trackProgress(queries.length * (peer ? 2 : 1), { onProgress });
  const own = await runPowerTest(engine, queries, pair, settings.scaleFactor, onQueryDone);
  const other = peer && (await runPowerTest(peer, queries, pair, settings.scaleFactor, onQueryDone));
  const checks = queries.map((query, index) =>
    checkRuns(query, [own.runs[index]], other?.runs[index], settings, 'refreshed'),
  );
  return { ...own.power, check: worstCheck(checks), duckdb: other?.power };
}
