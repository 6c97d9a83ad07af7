// Compares TPC-H with learning off and on: what capture adds, each query's time after learning, and planning on
// literals that were never seen. With a folder of schema.sql, queries.sql and a .csv or .csv.gz file for each table, it
// runs those queries instead.
// usage: node tools/benchmarks/learning.js [--sf 1] [--threads N] [--rounds 9] [--data FOLDER]
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { Database } from 'planisphere';
import { percentilesOf } from 'planisphere/cost-learning';
import { loadTables, planDigest, QUERY_NUMBERS, tpchQuery } from 'planisphere/tpch';

const LEARNING_PASSES = 3;
const text = { type: 'string' };
const { values: flags } = parseArgs({
  options: { sf: { ...text, default: '1' }, rounds: { ...text, default: '9' }, threads: text, data: text },
});
const scaleFactor = Number(flags.sf);

const median = (values) => percentilesOf(values).p50;
const sum = (values) => values.reduce((total, value) => total + value, 0);
const rounded = (value) => Number(value.toFixed(3));

async function loadTpch(db) {
  await loadTables(db, { scaleFactor });
  return QUERY_NUMBERS.map((number) => (seed) => tpchQuery(number, { scaleFactor, seed }).sql);
}

async function loadFolder(db, folder) {
  await db.query(readFileSync(join(folder, 'schema.sql'), 'utf8'));
  for (const file of readdirSync(folder).filter((name) => name.includes('.csv'))) {
    await db.query(`COPY ${file.split('.')[0]} FROM '${join(folder, file).replaceAll("'", "''")}' (HEADER true)`);
  }
  const queries = readFileSync(join(folder, 'queries.sql'), 'utf8').split(';');
  return queries.filter((sql) => sql.trim()).map((sql) => () => sql);
}

/** The time until the answer, and that of the work which is left for afterwards. */
async function timed(work) {
  const start = performance.now();
  await work();
  const answered = performance.now();
  for (let turn = 0; turn < 2; turn++) await setImmediate();
  return { ms: answered - start, laterMs: performance.now() - answered };
}

/** For each query, the median times with learning off and on. The two take turns at going first. */
async function compare(queries, work) {
  const times = queries.map(() => ({ off: [], on: [] }));
  for (let round = 0; round < Number(flags.rounds); round++) {
    for (const [index, query] of queries.entries()) {
      for (const side of round % 2 === 0 ? ['off', 'on'] : ['on', 'off']) {
        times[index][side].push(await work(query, round, { learning: side === 'on' }));
      }
    }
  }
  const medianOf = (runs, field) => median(runs.map((run) => run[field]));
  return times.map(({ off, on }) => ({
    off: medianOf(off, 'ms'),
    on: medianOf(on, 'ms'),
    later: medianOf(on, 'laterMs'),
  }));
}

function report(title, rows) {
  const [off, on, later] = ['off', 'on', 'later'].map((field) => sum(rows.map((row) => row[field])));
  const worst = Math.max(...rows.map((row) => row.on / row.off));
  console.log(
    `${title}: ${off.toFixed(1)} ms off, ${on.toFixed(1)} ms on and ${later.toFixed(1)} ms after the answers; ` +
      `on over off ${rounded(on / off)}, with the later work ${rounded((on + later) / off)}, worst query ${rounded(worst)}`,
  );
}

const db = await Database.open({ threads: flags.threads && Number(flags.threads) });
const queries = flags.data ? await loadFolder(db, flags.data) : await loadTpch(db);
const run = (sql, options) => timed(() => db.query(sql, [], options));
for (let pass = 0; pass < LEARNING_PASSES; pass++) for (const query of queries) await run(query());

const captured = await compare(queries, (query, _, options) => {
  db.learning.clear();
  return run(query(), options);
});
report('Capture, with nothing learned', captured);

for (let pass = 0; pass < LEARNING_PASSES; pass++) for (const query of queries) await run(query());
const learned = await compare(queries, (query, _, options) => run(query(), options));
report('The same queries, after learning', learned);

const table = {};
for (const [index, { off, on }] of learned.entries()) {
  const plans = await Promise.all([false, true].map((learning) => db.explain(queries[index](), [], { learning })));
  const samePlan = planDigest(plans[0]) === planDigest(plans[1]);
  table[index + 1] = { 'off, ms': rounded(off), 'on, ms': rounded(on), ratio: rounded(on / off), samePlan };
}
console.table(table);

if (!flags.data) {
  // Each text is used once, since the results of sampling are kept.
  let seed = 1;
  report('New literals', await compare(queries, (query, round, options) => run(query(round + 1), options)));
  const plan = (query, _, options) => {
    const sql = query(1000 + seed++);
    return timed(() => db.explain(sql, [], options));
  };
  report('Planning alone, on unseen literals', await compare(queries, plan));
}
await db.close();
