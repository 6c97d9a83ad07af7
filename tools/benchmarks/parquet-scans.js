// TPC-H on Parquet files in place, beside DuckDB. The folder holds lineitem.parquet and so on.
// usage: parquet-scans.js FOLDER [--no-cache] [--only 1,6,14] [--scale-factor N] [--memory-mb N] [--threads N] [--runs N] [--alone]
// With --alone DuckDB does not run, so that the peak memory is Planisphere's.
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { Database } from '../../dist/database.js';
import { QUERY_NUMBERS, tpchQuery } from '../../dist/tpch.js';

const TABLES = ['region', 'nation', 'supplier', 'customer', 'part', 'partsupp', 'orders', 'lineitem'];
const [text, flag] = [{ type: 'string' }, { type: 'boolean' }];
const { values: flags, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    'no-cache': flag,
    alone: flag,
    only: text,
    'scale-factor': text,
    'memory-mb': text,
    threads: text,
    runs: text,
  },
});
const [threads, runs] = [Number(flags.threads ?? availableParallelism()), Number(flags.runs ?? 5)];

const db = await Database.open({
  threads,
  fileCache: flags['no-cache'] ? 0 : undefined,
  memoryLimit: flags['memory-mb'] && flags['memory-mb'] * 2 ** 20,
});
const engines = { planisphere: (sql) => db.query(sql) };
if (!flags.alone) {
  const { DuckDBInstance } = await import('@duckdb/node-api');
  const connection = await (await DuckDBInstance.create(':memory:', { threads: String(threads) })).connect();
  engines.duckdb = (sql) => connection.run(sql);
}
for (const table of TABLES) {
  const file = join(positionals[0], `${table}.parquet`).replaceAll("'", "''");
  for (const run of Object.values(engines)) await run(`CREATE VIEW ${table} AS SELECT * FROM '${file}'`);
}

async function medianMs(run, number) {
  const times = [];
  for (let seed = 1; seed <= runs; seed++) {
    const start = performance.now();
    await run(tpchQuery(number, { seed, scaleFactor: Number(flags['scale-factor'] ?? 1) }).sql);
    times.push(performance.now() - start);
  }
  return Number(times.sort((a, b) => a - b)[runs >> 1].toFixed(1));
}

const rows = [];
for (const query of flags.only?.split(',').map(Number) ?? QUERY_NUMBERS) {
  const row = { query };
  for (const [name, run] of Object.entries(engines)) row[name] = await medianMs(run, query);
  rows.push(row);
}
console.table(rows);
const logSpeedups = rows.reduce((sum, { duckdb, planisphere }) => sum + Math.log(duckdb / planisphere), 0);
if (flags.alone) console.log(`peak memory ${Math.round(process.resourceUsage().maxRSS / 1024)} MB`);
else console.log(`speedup, geometric mean: ${Math.exp(logSpeedups / rows.length).toFixed(2)}`);
await db.close();
