// Times TPC-H on fresh tables and after refresh pairs, taking turns in one process so that noise falls on both alike.
// After `npm run build`: node tools/benchmarks/refresh.js [--sf 1] [--pairs 10] [--runs 7] [--threads 2] [--partitions 1]
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { Database } from 'planisphere';
import { loadTables, QUERY_NUMBERS, refreshFunctions, tpchQuery, writeRefreshSets } from 'planisphere/tpch';

const DEFAULTS = { sf: 1, pairs: 10, runs: 7, threads: 2, partitions: 1 };
const MOST_SLOWDOWN = 1.15;

const flags = Object.fromEntries(Object.keys(DEFAULTS).map((name) => [name, { type: 'string' }]));
const given = Object.entries(parseArgs({ options: flags }).values).map(([name, text]) => [name, Number(text)]);
const { sf: scaleFactor, pairs, runs, threads, partitions } = { ...DEFAULTS, ...Object.fromEntries(given) };

const median = (values) => values.toSorted((left, right) => left - right)[values.length >> 1];
const line = (label, ...cells) => console.log(label.padEnd(6) + cells.map((cell) => cell.padStart(12)).join(''));

async function timed(db, sql) {
  const start = performance.now();
  await db.query(sql);
  return performance.now() - start;
}

async function loaded() {
  const db = await Database.open({ threads, partitions });
  await loadTables(db, { scaleFactor });
  return db;
}

async function refresh(db) {
  const folder = mkdtempSync(join(tmpdir(), 'planisphere-refresh-'));
  const times = { RF1: [], RF2: [] };
  try {
    const sets = Array.from({ length: pairs }, (_, index) => index + 1);
    const written = await writeRefreshSets({ scaleFactor, folder, sets, format: 'csv' });
    for (const { name, statements } of written.flatMap(refreshFunctions))
      times[name].push(await timed(db, ['BEGIN', ...statements, 'COMMIT'].join(';')));
  } finally {
    rmSync(folder, { recursive: true });
  }
  for (const [name, each] of Object.entries(times)) console.log(`${name} ms: ${each.map(Math.round).join(' ')}`);
}

function compare(label, [fresh, refreshed]) {
  line(label, fresh.toFixed(1), refreshed.toFixed(1), (refreshed / fresh).toFixed(2));
}

const databases = [await loaded(), await loaded()];
await refresh(databases[1]);
line('query', 'fresh ms', 'refreshed ms', 'ratio');
const totals = [0, 0];
for (const number of QUERY_NUMBERS) {
  const { sql } = tpchQuery(number, { scaleFactor });
  const times = [[], []];
  for (let run = 0; run < runs; run++) {
    for (const side of run % 2 === 0 ? [0, 1] : [1, 0]) times[side].push(await timed(databases[side], sql));
  }
  times.forEach((each, side) => (totals[side] += median(each)));
  compare(`Q${number}`, times.map(median));
}
compare('total', totals);
await Promise.all(databases.map((db) => db.close()));
if (totals[1] > MOST_SLOWDOWN * totals[0]) process.exitCode = 1;
