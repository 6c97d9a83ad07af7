// Times each operator and function family beside DuckDB, with equal threads. Above 1, Planisphere is faster.
// usage: node tools/benchmarks/operators.js [--rows 1000,1000000] [--keys uniform,text] [--only sort,rank]
//                                           [--threads 1] [--cpu] [--times]
// --cpu compares processor time, for a busy machine. --times adds both engines' milliseconds.
import { availableParallelism } from 'node:os';
import { parseArgs } from 'node:util';
import { DuckDBInstance } from '@duckdb/node-api';
import benny from 'benny';
import { Database } from 'planisphere';
import { KEYED, KEYS, setup, UNKEYED } from './operator-workload.js';

const { values: flags } = parseArgs({
  options: {
    rows: { type: 'string', default: '1000,1000000,10000000' },
    keys: { type: 'string', default: Object.keys(KEYS).join() },
    only: { type: 'string', default: '' },
    threads: { type: 'string', default: String(availableParallelism()) },
    cpu: { type: 'boolean', default: false },
    times: { type: 'boolean', default: false },
  },
});
const TIMING = { minSamples: 4, maxTime: 0.02, minTime: 0.005, delay: 0 };

function now() {
  if (!flags.cpu) return performance.now();
  const { user, system } = process.cpuUsage();
  return (user + system) / 1000;
}

/** The median milliseconds of each engine. benny decides how often they run. */
async function time(title, engines) {
  const samples = engines.map(() => []);
  const cases = engines.map(([name, run], engine) => {
    const sample = async () => {
      const started = now();
      await run();
      samples[engine].push(now() - started);
    };
    return benny.add(name, sample, TIMING);
  });
  await benny.suite(title, ...cases);
  return samples.map((times) => times.sort((a, b) => a - b)[times.length >> 1]);
}

async function measure(keys, rows, queries) {
  const db = await Database.open({ threads: Number(flags.threads) });
  const instance = await DuckDBInstance.create(':memory:', { threads: flags.threads });
  const duckdb = await instance.connect();
  await duckdb.run('SET integer_division = true');
  for (const sql of setup(keys, rows)) await Promise.all([db.query(sql), duckdb.run(sql)]);
  const cells = new Map();
  for (const [name, sql] of queries) {
    const [ours, theirs] = await time(`${name}, ${rows} rows, ${keys} keys`, [
      ['Planisphere', () => db.query(sql)],
      ['DuckDB', () => duckdb.runAndReadAll(sql)],
    ]);
    const ratio = (theirs / ours).toFixed(2);
    cells.set(name, flags.times ? `${ratio} (${ours.toFixed(1)}/${theirs.toFixed(1)})` : ratio);
  }
  duckdb.closeSync();
  instance.closeSync();
  await db.close();
  return cells;
}

function print(title, columns) {
  const names = new Set([...columns.values()].flatMap((cells) => [...cells.keys()]));
  const line = (name, cells) => name.padEnd(26) + cells.map((cell) => cell.padStart(flags.times ? 22 : 9)).join('');
  console.log(`\n${line(title, [...columns.keys()])}`);
  for (const name of names)
    console.log(
      line(
        name,
        [...columns.values()].map((cells) => cells.get(name) ?? ''),
      ),
    );
}

const tables = new Map();
for (const rows of flags.rows.split(',').map(Number)) {
  const columns = new Map();
  for (const keys of flags.keys.split(',')) {
    const queries = Object.entries({ ...KEYED, ...(keys === 'uniform' && UNKEYED) }).filter(([name]) =>
      flags.only.split(',').some((part) => name.includes(part)),
    );
    if (queries.length > 0) columns.set(keys, await measure(keys, rows, queries));
  }
  tables.set(`${rows} rows`, columns);
}
for (const [title, columns] of tables) print(title, columns);
