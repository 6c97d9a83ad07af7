// Takes a durable lineitem from 4 to 8 partitions under constant reads and writes, whose answers are all checked. Then
// kills the same move halfway, and counts the rows that are copied when it resumes.
// After `npm run build`: node tools/benchmarks/redistribution.js [--sf 1] [--data FOLDER] [--threads 2]
// --data has TPC-H's .tbl files, which are otherwise generated.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { Database } from 'planisphere';
import { createTableSql, writeTables } from 'planisphere/tpch';

const ALTER = 'ALTER DATABASE SET PARTITIONS = 8';
const TOTALS = 'SELECT count(*), sum(l_quantity) FROM lineitem';
const MAX_HOLD_UP_MS = 100;
const [WARM_UP_MS, QUIET_MS] = [3000, 3000];
/** Above every generated key. */
const FIRST_NEW_KEY = 2_000_000_000;

const text = (value) => ({ type: 'string', default: value });
const { values: flags } = parseArgs({ options: { sf: text('1'), data: text(), threads: text('2'), victim: text() } });
const [scaleFactor, threads] = [flags.sf, flags.threads].map(Number);

/** The key of a pseudo-random order. Keys come in runs of 8, every 32. */
function orderKey(n) {
  const order = 1 + ((n * 104_729) % (1_500_000 * scaleFactor));
  return 32 * (order >> 3) + (order & 7);
}

const firstLine = (key) => `l_orderkey = ${key} AND l_linenumber = 1`;
const newLine = (key) => `INSERT INTO lineitem VALUES (${key}, 1, 1, 1, 0, 0, 0, 0, 'N', 'O',
  DATE '1998-01-01', DATE '1998-01-01', DATE '1998-01-01', 'NONE', 'AIR', 'new')`;

async function load(path, data) {
  const db = await Database.open({ path, threads, partitions: 4 });
  const file = join(data, 'lineitem.tbl').replaceAll("'", "''");
  await db.query(`${createTableSql('lineitem', scaleFactor)} DISTRIBUTED BY (l_orderkey)`);
  await db.query(`COPY lineitem FROM '${file}' (FORMAT csv, DELIMITER '|', HEADER false); ${newLine(FIRST_NEW_KEY)}`);
  const totals = (await db.query(TOTALS)).rows();
  await db.close();
  return totals;
}

/** A writer whose transactions keep the totals, and two readers, each on a connection of its own. */
class Traffic {
  /** The milliseconds of each statement, by its kind. */
  times = new Map();
  #isStopped = false;

  constructor(db, totals) {
    const scan = async (run) => assert.deepEqual((await run('scan', TOTALS)).rows(), totals);
    const lookUp = async (run, n) =>
      assert.equal(
        (await run('look-up', `SELECT l_quantity FROM lineitem WHERE ${firstLine(orderKey(n))}`)).rowCount,
        1,
      );
    const write = async (run, n) => {
      await run('BEGIN', 'BEGIN');
      for (const sql of [
        `UPDATE lineitem SET l_quantity = l_quantity + 1 WHERE ${firstLine(orderKey(2 * n))}`,
        `UPDATE lineitem SET l_quantity = l_quantity - 1 WHERE ${firstLine(orderKey(2 * n + 1))}`,
        newLine(FIRST_NEW_KEY + n + 1),
        `DELETE FROM lineitem WHERE ${firstLine(FIRST_NEW_KEY + n)}`,
      ])
        assert.equal((await run(sql.split(' ')[0], sql)).rowCount, 1);
      await run('COMMIT', 'COMMIT');
    };
    this.ended = Promise.all([scan, lookUp, write].map((round) => this.#repeat(db.connect(), round)));
  }

  /** The times of the statements that ended while `period` lasted. */
  async during(period) {
    const times = (this.times = new Map());
    await Promise.race([period, this.ended]);
    return times;
  }

  stop() {
    this.#isStopped = true;
    return this.ended;
  }

  async #repeat(connection, round) {
    const run = async (kind, sql) => {
      const start = performance.now();
      const result = await connection.query(sql);
      if (!this.times.has(kind)) this.times.set(kind, []);
      this.times.get(kind).push(performance.now() - start);
      await nextTurn();
      return result;
    };
    for (let n = 0; !this.#isStopped; n++) await round(run, n);
  }
}

function line(label, ...cells) {
  console.log(label.padEnd(10) + cells.map((cell) => String(cell).padStart(15)).join(''));
}

/** A statement is held up by what it takes beyond its kind's median before the move. */
function report(before, during) {
  line('', 'median before', 'longest before', 'during: count', 'median', 'longest', 'held up, ms');
  for (const [kind, times] of during) {
    const [quiet, moving] = [before.get(kind), times].map((list) => list.sort((left, right) => left - right));
    const [usual, median] = [quiet, moving].map((list) => list[list.length >> 1]);
    const holdUp = moving.at(-1) - usual;
    const figures = [usual, quiet.at(-1), median, moving.at(-1), holdUp].map((ms) => ms.toFixed(1));
    line(kind, ...figures.toSpliced(2, 0, moving.length), holdUp > MAX_HOLD_UP_MS ? 'MISSED' : '');
    if (holdUp > MAX_HOLD_UP_MS) process.exitCode = 1;
  }
}

async function moveUnderTraffic(path, totals) {
  const db = await Database.open({ path, threads });
  const traffic = new Traffic(db, totals);
  await traffic.during(sleep(WARM_UP_MS));
  const before = await traffic.during(sleep(QUIET_MS));
  const [start, moved] = [performance.now(), db.query(ALTER)];
  // Statements that are running at the swap end after it.
  const ended = moved.then(() => performance.now() - start);
  const during = await traffic.during(ended.then(() => sleep(500)));
  await traffic.stop();
  assert.deepEqual([(await db.query(TOTALS)).rows(), db.settings.partitions], [totals, 8]);
  console.log(
    `Copied ${(await moved).rowCount} rows in ${((await ended) / 1000).toFixed(1)} s. Every answer was right.`,
  );
  report(before, during);
  await db.close();
}

async function dieHalfway({ path, totals }) {
  const db = await Database.open({ path, threads });
  new Traffic(db, totals);
  void db.query(ALTER);
  while (!((await db.query('SELECT max(progress) FROM system.redistributions')).rows()[0][0] >= 0.5)) await sleep(10);
  process.kill(process.pid, 'SIGKILL');
}

async function resumeAfterKill(path, totals) {
  const victim = [...process.argv.slice(1), '--victim', JSON.stringify({ path, totals })];
  const [, signal] = await once(spawn(process.execPath, victim, { stdio: 'inherit' }), 'exit');
  assert.equal(signal, 'SIGKILL');
  const db = await Database.open({ path, threads });
  const [[done, total]] = (await db.query('SELECT rows_done, rows_total FROM system.redistributions')).rows();
  const { rowCount } = await db.query(ALTER);
  assert.deepEqual([(await db.query(TOTALS)).rows(), db.settings.partitions], [totals, 8]);
  console.log(`Killed after ${done} of ${total} rows, with ${total - done} left. Resuming copied ${rowCount}.`);
  await db.close();
}

if (flags.victim) await dieHalfway(JSON.parse(flags.victim));

const scratch = mkdtempSync(join(tmpdir(), 'planisphere-redistribution-'));
try {
  const [data, moved, killed] = [flags.data ?? join(scratch, 'data'), join(scratch, 'moved'), join(scratch, 'killed')];
  if (!flags.data) await writeTables({ scaleFactor, folder: data });
  const totals = await load(moved, data);
  cpSync(moved, killed, { recursive: true });
  await moveUnderTraffic(moved, totals);
  await resumeAfterKill(killed, totals);
} finally {
  rmSync(scratch, { recursive: true });
}
