// Times writing and reading TPC-H's lineitem in each format, beside DuckDB, for a small and a large file.
// DuckDB has no built-in Arrow files. Neither engine writes ORC; a file of the same rows can be given for reading.
// usage: node tools/benchmarks/formats.js [--sf 0.2] [--threads 2] [--runs 5] [--only pattern] [--orc file] [--cpu]
import { mkdtempSync, rmSync, statSync } from 'node:fs';
import { availableParallelism, tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { DuckDBInstance } from '@duckdb/node-api';
import { Database, quoteString } from 'planisphere';
import { loadTables } from 'planisphere/tpch';

const SMALL_ROWS = 1000;
const ENDINGS = ['csv', 'csv.gz', 'jsonl', 'parquet', 'arrow'];

const { values: flags } = parseArgs({
  options: {
    sf: { type: 'string', default: '0.2' },
    threads: { type: 'string', default: String(availableParallelism()) },
    runs: { type: 'string', default: '5' },
    only: { type: 'string', default: '' },
    orc: { type: 'string' },
    cpu: { type: 'boolean', default: false },
  },
});

const folder = mkdtempSync(join(tmpdir(), 'planisphere-formats-'));
const db = await Database.open({ threads: Number(flags.threads), fileCache: 0 });
const instance = await DuckDBInstance.create(':memory:', {
  threads: flags.threads,
  enable_external_file_cache: 'false',
});
const duckdb = await instance.connect();
const ENGINES = { ours: (sql) => db.query(sql), theirs: (sql) => duckdb.runAndReadAll(sql) };

function clock() {
  const { user, system } = process.cpuUsage();
  return flags.cpu ? (user + system) / 1000 : performance.now();
}

/** Reads every column, and gives one row. The condition keeps an engine from answering out of a footer. */
async function readingSql(path) {
  const names = (await db.query(`DESCRIBE SELECT * FROM ${quoteString(path)}`)).rows().map(([name]) => name);
  return `SELECT ${names.map((name) => `max(${name})`).join(', ')} FROM ${quoteString(path)} WHERE l_partkey % 1000 <> 7`;
}

/** The median of each step, over runs in turns. Each run reads a file that was just written, so nothing is known of it. */
async function medians(steps) {
  const times = steps.map(() => []);
  for (let run = 0; run < Number(flags.runs); run++) {
    for (const [index, [side, sql]] of steps.entries()) {
      const start = clock();
      await ENGINES[side](sql);
      times[index].push(clock() - start);
    }
  }
  return times.map((all) => Number(all.sort((a, b) => a - b)[all.length >> 1].toFixed(1)));
}

function cells(verb, ours, theirs) {
  const peer = theirs && { [`DuckDB ${verb}`]: theirs, [`${verb} speed-up`]: Number((theirs / ours).toFixed(2)) };
  return { [`${verb} ms`]: ours, ...peer };
}

const megabytes = (path) => Number((statSync(path).size / 1e6).toFixed(2));

async function measure(table, ending) {
  const [ours, theirs] = ['ours', 'theirs'].map((side) => join(folder, `${side}.${ending}`));
  const write = (path) => `COPY ${table} TO ${quoteString(path)}`;
  await db.query(write(ours));
  const read = await readingSql(ours);
  const peerSteps =
    ending === 'arrow'
      ? []
      : [
          ['theirs', write(theirs)],
          ['theirs', read],
        ];
  const [writeMs, readMs, peerWriteMs, peerReadMs] = await medians([
    ['ours', write(ours)],
    ['ours', read],
    ...peerSteps,
  ]);
  return { MB: megabytes(ours), ...cells('write', writeMs, peerWriteMs), ...cells('read', readMs, peerReadMs) };
}

try {
  await loadTables(db, { scaleFactor: Number(flags.sf) });
  await db.query(`CREATE TABLE small AS SELECT * FROM lineitem LIMIT ${SMALL_ROWS}`);
  const report = {};
  for (const [size, table] of Object.entries({ small: 'small', large: 'lineitem' })) {
    const seed = quoteString(join(folder, 'seed.parquet'));
    await db.query(`COPY ${table} TO ${seed}`);
    await duckdb.run(`CREATE TABLE ${table} AS FROM ${seed}`);
    for (const ending of ENDINGS) {
      if (new RegExp(flags.only).test(`${size} ${ending}`)) report[`${size} ${ending}`] = await measure(table, ending);
    }
  }
  if (flags.orc) {
    const [readMs] = await medians([['ours', await readingSql(flags.orc)]]);
    report.orc = { MB: megabytes(flags.orc), ...cells('read', readMs) };
  }
  console.table(report);
} finally {
  await db.close();
  duckdb.closeSync();
  rmSync(folder, { recursive: true });
}
