import { PlanisphereError } from '@planisphere/database';
import { MAX_SEED } from '../queries/parameters.js';
import { type Query, tpchQuery } from '../queries/query.js';
import { streamOrder } from '../queries/stream-order.js';
import type { Engine, Run } from './engine.js';
import type { RefreshFunction } from './refresh-functions.js';
import type { BenchmarkSettings, QueryTime, RefreshTime } from './report.js';

/** Stream 0 is the power test's. As in the specification, each has its own order, and its seed is the next after the last. */
export function streamQueries(
  stream: number,
  chosen: readonly number[],
  { scaleFactor, seed }: BenchmarkSettings,
): Query[] {
  const options = { scaleFactor, seed: seed === undefined ? undefined : ((seed + stream - 1) % MAX_SEED) + 1 };
  return streamOrder(stream)
    .filter((number) => chosen.includes(number))
    .map((number) => tpchQuery(number, options));
}

export async function runQueries(engine: Engine, queries: readonly Query[], onQueryDone: () => void): Promise<Run[]> {
  const runs: Run[] = [];
  for (const { sql } of queries) {
    runs.push(await engine.run(sql));
    onQueryDone();
  }
  return runs;
}

export function timesOf(queries: readonly Query[], runs: readonly Run[]): QueryTime[] {
  return queries.map(({ number }, index) => ({ query: number, ms: runs[index].milliseconds }));
}

/** Runs the functions one after another, and makes sure that each changed as many orders as its set has. */
export async function runRefreshes(engine: Engine, functions: readonly RefreshFunction[]): Promise<RefreshTime[]> {
  const times: RefreshTime[] = [];
  for (const { name, statements, orders } of functions) {
    const start = performance.now();
    const [changed] = await engine.transact(statements);
    times.push({ name, ms: performance.now() - start });
    if (changed !== orders)
      throw new PlanisphereError('INTERNAL', `${name} changed ${changed} orders in place of ${orders}`);
  }
  return times;
}
