// Gives the peak resident memory of loading TPC-H with its keys and running its queries, each engine in its own process.
// usage: node tools/benchmarks/peak-memory.js [scale factor] [threads]
import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { availableParallelism, tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { Database, quoteString } from 'planisphere';
import { createTableSql, QUERY_NUMBERS, TABLE_NAMES, tpchQuery, writeTables } from 'planisphere/tpch';

const [scale = '1', threads = String(availableParallelism()), engine, folder] = process.argv.slice(2);
const scaleFactor = Number(scale);

/** Each gives a function that runs SQL. */
const ENGINES = {
  async Planisphere() {
    const db = await Database.open({ threads: Number(threads) });
    return (sql) => db.query(sql);
  },
  async DuckDB() {
    const { DuckDBInstance } = await import('@duckdb/node-api');
    const connection = await (await DuckDBInstance.create(':memory:', { threads })).connect();
    return (sql) => connection.runAndReadAll(sql);
  },
};

const peakMegabytes = () => Math.round(process.resourceUsage().maxRSS / 1024);

async function measure(run) {
  for (const table of TABLE_NAMES) {
    await run(createTableSql(table, scaleFactor));
    await run(`COPY ${table} FROM ${quoteString(join(folder, `${table}.csv`))} (FORMAT csv, HEADER true)`);
  }
  const loaded = peakMegabytes();
  for (const number of QUERY_NUMBERS) await run(tpchQuery(number, { scaleFactor }).sql);
  return { 'peak MB once loaded': loaded, 'peak MB': peakMegabytes() };
}

async function compare() {
  const files = mkdtempSync(join(tmpdir(), 'planisphere-benchmark-'));
  const measureApart = (name) =>
    JSON.parse(execFileSync(process.execPath, [fileURLToPath(import.meta.url), scale, threads, name, files]));
  try {
    await writeTables({ scaleFactor, folder: files, format: 'csv' });
    return Object.fromEntries(Object.keys(ENGINES).map((name) => [name, measureApart(name)]));
  } finally {
    rmSync(files, { recursive: true });
  }
}

if (engine) console.log(JSON.stringify(await measure(await ENGINES[engine]())));
else console.table(await compare());
