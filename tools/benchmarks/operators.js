// Times each operator and function family beside DuckDB, with equal threads. Above 1, Planisphere is faster.
// usage: node tools/benchmarks/operators.js [--rows 1000,1000000,10000000] [--keys uniform,text] [--only join]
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
  },
});
const TIMING = { minSamples: 3, maxTime: 0.05, minTime: 0.01, delay: 0 };
const threads = availableParallelism();

async function ratiosFor(keys, rows) {
  const [db, instance] = await Promise.all([
    Database.open({ threads }),
    DuckDBInstance.create(':memory:', { threads: String(threads) }),
  ]);
  const duckdb = await instance.connect();
  await duckdb.run('SET integer_division = true');
  for (const sql of setup(keys, rows)) await Promise.all([db.query(sql), duckdb.run(sql)]);
  const ratios = new Map();
  for (const [name, sql] of Object.entries({ ...KEYED, ...(keys === 'uniform' && UNKEYED) })) {
    if (!name.includes(flags.only)) continue;
    const { results } = await benny.suite(
      `${name}, ${rows} rows, ${keys} keys`,
      benny.add('Planisphere', () => () => db.query(sql), TIMING),
      benny.add('DuckDB', () => () => duckdb.runAndReadAll(sql), TIMING),
    );
    ratios.set(name, Number((results[1].details.median / results[0].details.median).toFixed(2)));
  }
  duckdb.closeSync();
  instance.closeSync();
  await db.close();
  return ratios;
}

for (const rows of flags.rows.split(',').map(Number)) {
  const table = {};
  for (const keys of flags.keys.split(',')) {
    for (const [name, ratio] of await ratiosFor(keys, rows)) table[name] = { ...table[name], [keys]: ratio };
  }
  console.log(`${rows} rows`);
  console.table(table);
}
