// Times each way of getting rows in and out, beside DuckDB with the same number of threads.
// usage: node tools/benchmarks/interfaces.js [rows] [pattern of case names]
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { DuckDBInstance } from '@duckdb/node-api';
import { Database, quoteString } from 'planisphere';
import { factTable, READS, writes } from './interface-workload.js';

const RUNS = 5;

const rows = Number(process.argv[2] ?? 1_000_000);
const wanted = ([name]) => new RegExp(process.argv[3] ?? '').test(name);

const db = await Database.open();
const instance = await DuckDBInstance.create(':memory:', { threads: String(db.settings.threads) });
const connection = await instance.connect();
const ENGINES = { ours: (sql) => db.query(sql), theirs: (sql) => connection.runAndReadAll(sql) };

async function runAll(run, statements) {
  for (const sql of statements) await run(sql);
}

/** The medians of runs in turns. A write needs a fresh table each time, which is not timed. */
async function compare(name, { prepare, work }) {
  const times = { ours: [], theirs: [] };
  const measure = async (side) => {
    await prepare?.(ENGINES[side]);
    const start = performance.now();
    await work(ENGINES[side], side);
    times[side].push(performance.now() - start);
  };
  for (let run = 0; run < RUNS; run++) for (const side of Object.keys(ENGINES)) await measure(side);
  const [ours, theirs] = Object.values(times).map((all) => all.sort((a, b) => a - b)[all.length >> 1]);
  return {
    case: name,
    ms: Number(ours.toFixed(1)),
    'DuckDB ms': Number(theirs.toFixed(1)),
    speedup: Number((theirs / ours).toFixed(2)),
  };
}

const folder = mkdtempSync(join(tmpdir(), 'planisphere-benchmark-'));
try {
  const file = join(folder, 'f.csv');
  for (const run of Object.values(ENGINES)) await run(factTable(rows));
  await connection.run(`COPY f TO ${quoteString(file)} (HEADER true)`);
  const medians = [];
  for (const [name, { before, timed }] of Object.entries(writes(rows, quoteString(file))).filter(wanted)) {
    medians.push(await compare(name, { prepare: (run) => runAll(run, before), work: (run) => runAll(run, timed) }));
  }
  for (const [name, forms] of Object.entries(READS).filter(wanted)) {
    medians.push(await compare(name, { work: async (run, side) => forms[side](await run('SELECT * FROM f')) }));
  }
  console.table(medians);
} finally {
  rmSync(folder, { recursive: true });
  connection.closeSync();
  instance.closeSync();
  await db.close();
}
