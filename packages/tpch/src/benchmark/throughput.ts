import { trackProgress } from '../generator/generation.js';
import { MAX_SEED } from '../queries/parameters.js';
import { type Query, tpchQuery } from '../queries/query.js';
import { streamOrder } from '../queries/stream-order.js';
import { checkRuns } from './check.js';
import type { Engine, Run } from './engine.js';
import type { BenchmarkSettings, Throughput, ThroughputReport } from './report.js';

const HOUR_MILLISECONDS = 3_600_000;

/** Streams count from 1. As in the specification, each has its own order, and its seed is the next after the last. */
function streamQueries(stream: number, chosen: readonly number[], { scaleFactor, seed }: BenchmarkSettings): Query[] {
  const options = { scaleFactor, seed: seed === undefined ? undefined : ((seed + stream - 1) % MAX_SEED) + 1 };
  return streamOrder(stream)
    .filter((number) => chosen.includes(number))
    .map((number) => tpchQuery(number, options));
}

async function runStreams(
  engine: Engine,
  streams: readonly (readonly Query[])[],
  onQueryDone: () => void,
): Promise<{ throughput: Throughput; runs: Run[] }> {
  const start = performance.now();
  const runs = await Promise.all(
    streams.map(async (queries) => {
      const finished: Run[] = [];
      for (const { sql } of queries) {
        finished.push(await engine.run(sql));
        onQueryDone();
      }
      return finished;
    }),
  );
  const elapsedMs = performance.now() - start;
  const throughput = {
    elapsedMs,
    queriesPerHour: (streams.flat().length * HOUR_MILLISECONDS) / elapsedMs,
    streams: streams.map((queries, stream) =>
      queries.map(({ number }, index) => ({ query: number, ms: runs[stream][index].milliseconds })),
    ),
  };
  return { throughput, runs: runs.flat() };
}

/** Runs the streams at once, on one engine and then on the other. */
export async function measureThroughput(
  engine: Engine,
  peer: Engine | undefined,
  chosen: readonly number[],
  settings: BenchmarkSettings,
  onProgress: (share: number) => void,
): Promise<ThroughputReport> {
  const streams = Array.from({ length: settings.streams }, (_, index) => streamQueries(index + 1, chosen, settings));
  const queries = streams.flat();
  const onQueryDone = trackProgress(queries.length * (peer ? 2 : 1), { onProgress });
  const own = await runStreams(engine, streams, onQueryDone);
  const other = peer && (await runStreams(peer, streams, onQueryDone));
  const checks = queries.map((query, index) => checkRuns(query, [own.runs[index]], other?.runs[index], settings));
  const check = checks.find(({ status }) => status === 'wrong') ?? checks[0];
  return { ...own.throughput, check, duckdb: other?.throughput };
}
