// Times TPC-H on fresh tables and after refresh pairs, taking turns in one database so that noise falls on both alike.
// After `npm run build`: node tools/benchmarks/refresh.js [--sf 1] [--pairs 10] [--runs 7] [--threads 2] [--partitions 1]
// With --cpu it compares processor time, for a busy machine.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { Database } from 'planisphere';
import {
  createTableSql,
  loadTables,
  QUERY_NUMBERS,
  refreshFunctions,
  tpchQuery,
  writeRefreshSets,
} from 'planisphere/tpch';

const DEFAULTS = { sf: 1, pairs: 10, runs: 7, threads: 2, partitions: 1 };
const MOST_SLOWDOWN = 1.15;

const numberFlags = Object.fromEntries(Object.keys(DEFAULTS).map((name) => [name, { type: 'string' }]));
const { cpu, ...flags } = parseArgs({ options: { ...numberFlags, cpu: { type: 'boolean' } } }).values;
const given = Object.entries(flags).map(([name, text]) => [name, Number(text)]);
const { sf: scaleFactor, pairs, runs, threads, partitions } = { ...DEFAULTS, ...Object.fromEntries(given) };

const median = (values) => values.toSorted((left, right) => left - right)[values.length >> 1];
const line = (label, ...cells) => console.log(label.padEnd(6) + cells.map((cell) => cell.padStart(12)).join(''));

function now() {
  const { user, system } = process.cpuUsage();
  return cpu ? (user + system) / 1000 : performance.now();
}

async function timed(db, sql) {
  const start = now();
  await db.query(sql);
  return now() - start;
}

/** A second database would not do: V8 runs the same generated code more slowly in the second heap of a thread. */
function onCopies(sql) {
  return sql.replace(/\b(orders|lineitem)\b/g, 'fresh_$1');
}

async function loadWithCopies(db) {
  await loadTables(db, { scaleFactor });
  for (const [table, key] of Object.entries({ orders: 'o_orderkey', lineitem: 'l_orderkey' })) {
    await db.query(onCopies(`${createTableSql(table, scaleFactor)} DISTRIBUTED BY (${key})`));
    await db.query(`INSERT INTO ${onCopies(table)} SELECT * FROM ${table} ORDER BY ${key}`);
  }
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

const db = await Database.open({ threads, partitions });
await loadWithCopies(db);
await refresh(db);
line('query', 'fresh ms', 'refreshed ms', 'ratio');
const totals = [0, 0];
for (const number of QUERY_NUMBERS) {
  const { sql } = tpchQuery(number, { scaleFactor });
  const times = [[], []];
  for (let run = 0; run < runs; run++) {
    for (const side of run % 2 === 0 ? [0, 1] : [1, 0]) times[side].push(await timed(db, [onCopies(sql), sql][side]));
  }
  times.forEach((each, side) => (totals[side] += median(each)));
  compare(`Q${number}`, times.map(median));
}
compare('total', totals);
await db.close();
if (totals[1] > MOST_SLOWDOWN * totals[0]) process.exitCode = 1;
