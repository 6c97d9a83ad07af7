// Compares a durable database with a DuckDB file: single-row commits, bulk load, size, and open to first answer.
// After `npm run build`: node tools/benchmarks/durable.js [--sf 1] [--data FOLDER] [--threads 2] [--commits 2000] [--keys]
// --data has TPC-H's .tbl files, which are otherwise generated. --keys declares primary keys, which cost DuckDB more.
import { execFileSync } from 'node:child_process';
import { mkdtempSync, readdirSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';

const OPENINGS = 5;
const FIRST_QUERIES = [6, 1, 3];
const ACCOUNTS = 1_000_000;

const text = (value) => ({ type: 'string', default: value });
const { values: flags } = parseArgs({
  options: {
    sf: text('1'),
    data: text(),
    threads: text('2'),
    commits: text('2000'),
    keys: { type: 'boolean' },
    first: text(),
  },
});
const [scaleFactor, threads, commits] = [flags.sf, flags.threads, flags.commits].map(Number);

const ENGINES = {
  async planisphere(path) {
    const { Database } = await import('planisphere');
    const db = await Database.open({ path, threads });
    return { run: async (sql) => (await db.query(sql)).rows(), close: () => db.close() };
  },
  async duckdb(path) {
    const { DuckDBInstance } = await import('@duckdb/node-api');
    const instance = await DuckDBInstance.create(path, { threads: String(threads) });
    const connection = await instance.connect();
    return {
      run: async (sql) => (await connection.runAndReadAll(sql)).getRows(),
      close: () => [connection, instance].forEach((opened) => opened.closeSync()),
    };
  },
};

async function timed(work) {
  const [start, before] = [performance.now(), process.cpuUsage()];
  await work();
  const { user, system } = process.cpuUsage(before);
  return { value: performance.now() - start, cpu: (user + system) / 1000 };
}

/** In a process of its own, from before the engine is imported. */
async function answerFirst({ engine, path, sql }) {
  let db;
  console.log(JSON.stringify(await timed(async () => (db = await ENGINES[engine](path)).run(sql))));
  await db.close();
}

function timeFirstAnswer(engine, path, sql) {
  const command = [process.argv[1], '--threads', flags.threads, '--first', JSON.stringify({ engine, path, sql })];
  const runs = Array.from({ length: OPENINGS }, () => JSON.parse(execFileSync(process.execPath, command)));
  return runs.sort((left, right) => left.value - right.value)[OPENINGS >> 1];
}

/** Closing is counted, since it is when DuckDB finishes its file. */
function timeLoad(engine, path, tables) {
  return timed(async () => {
    const db = await ENGINES[engine](path);
    for (const { name, create, file } of tables) {
      await db.run(create);
      await db.run(`COPY ${name} FROM '${file.replaceAll("'", "''")}' (FORMAT csv, DELIMITER '|', HEADER false)`);
    }
    await db.close();
  });
}

function megabytesOf(path) {
  const stats = statSync(path);
  if (stats.isFile()) return stats.size / 2 ** 20;
  return readdirSync(path).reduce((sum, entry) => sum + megabytesOf(join(path, entry)), 0);
}

const COMMITS = {
  INSERT: (n) => `INSERT INTO accounts VALUES (${ACCOUNTS + n}, 'account ${n}', 0)`,
  UPDATE: (n) => `UPDATE accounts SET balance = balance + 1 WHERE id = ${1 + ((n * 7919) % ACCOUNTS)}`,
  DELETE: (n) => `DELETE FROM accounts WHERE id = ${1 + ((n * 104_729) % ACCOUNTS)}`,
};

async function timeCommits(engine, path) {
  const db = await ENGINES[engine](path);
  await db.run('CREATE TABLE accounts (id INTEGER PRIMARY KEY, name TEXT NOT NULL, balance BIGINT NOT NULL)');
  await db.run(`INSERT INTO accounts SELECT n, 'account ' || n, 0 FROM generate_series(1, ${ACCOUNTS}) AS s(n)`);
  const times = {};
  for (const [name, statement] of Object.entries(COMMITS)) {
    const { value, cpu } = await timed(async () => {
      for (let n = 1; n <= commits; n++) await db.run(statement(n));
    });
    times[name] = { value: value / commits, cpu: cpu / commits };
  }
  await db.close();
  return times;
}

function line(label, ...cells) {
  console.log(label.padEnd(26) + cells.map((cell) => cell.padStart(13)).join(''));
}

function report(label, [ours, theirs], most) {
  const [ratio, cpuRatio] = [ours.value / theirs.value, ours.cpu && ours.cpu / theirs.cpu];
  const figures = [ours.value, theirs.value, ratio, most, cpuRatio].map((figure) => figure?.toFixed(2) ?? '');
  line(label, ...figures, ratio <= most ? '' : 'MISSED');
  if (ratio > most) process.exitCode = 1;
}

async function compare(scratch) {
  const { createTableSql, TABLE_NAMES, tpchQuery, writeTables } = await import('planisphere/tpch');
  const data = flags.data ?? join(scratch, 'data');
  if (!flags.data) await writeTables({ scaleFactor, folder: data });
  const tables = TABLE_NAMES.map((name) => {
    const create = createTableSql(name, scaleFactor);
    return {
      name,
      create: flags.keys ? create : create.replace(/, PRIMARY KEY \(.*?\)/, ''),
      file: join(data, `${name}.tbl`),
    };
  });
  const onBoth = async (name, measure) => {
    const results = [];
    for (const engine of Object.keys(ENGINES)) results.push(await measure(engine, join(scratch, `${name}.${engine}`)));
    return results;
  };
  line('', 'Planisphere', 'DuckDB', 'ratio', 'at most', 'CPU ratio');
  const committed = await onBoth('accounts', timeCommits);
  for (const name of Object.keys(COMMITS))
    report(
      `single-row ${name}, ms`,
      committed.map((times) => times[name]),
      1,
    );
  report('bulk load, ms', await onBoth('tpch', (engine, path) => timeLoad(engine, path, tables)), 1);
  report('size, MB', await onBoth('tpch', (_, path) => ({ value: megabytesOf(path) })), 1.5);
  for (const number of FIRST_QUERIES) {
    const { sql } = tpchQuery(number, { scaleFactor });
    report(
      `open and answer Q${number}, ms`,
      await onBoth('tpch', (engine, path) => timeFirstAnswer(engine, path, sql)),
      2,
    );
  }
}

if (flags.first) await answerFirst(JSON.parse(flags.first));
else {
  const scratch = mkdtempSync(join(tmpdir(), 'planisphere-durable-'));
  await compare(scratch).finally(() => rmSync(scratch, { recursive: true }));
}
