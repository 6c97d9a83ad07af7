import { mkdtempSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { openDatabase } from '../../test/open-database.js';

const ENDLESS = 'SELECT n FROM generate_series(1, 9000000000) n';

async function streamedRows(batches) {
  const rows = [];
  for await (const batch of batches) for (const row of batch) rows.push(row.toArray().map(String).join());
  return rows;
}

test.each([1, 3])('gives the rows of query, in %i partitions', async (partitions) => {
  const db = await openDatabase('', { partitions });
  await db.query(`CREATE TABLE t AS SELECT n AS id, n / 3 AS run, n % 50 AS k FROM generate_series(1, 90000) n`);
  for (const sql of [
    `SELECT id, 'row ' || id FROM t WHERE k = 7`,
    'SELECT run, count(*) FROM t WHERE k < 1 GROUP BY run',
    'SELECT a.id, b.id FROM t a FULL JOIN t b ON a.id = b.id + 80000 WHERE coalesce(a.k, b.k) = 1',
    'SELECT k, sum(id) FROM t GROUP BY k UNION ALL SELECT 1, 2',
    'SELECT id FROM t WHERE k = 0 ORDER BY id DESC',
    'SELECT count(*) FROM t WHERE id < 0',
  ]) {
    const ordered = (rows) => (sql.includes('ORDER BY') ? rows : rows.sort());
    const expected = (await db.query(sql)).toText().map((row) => row.map(String).join());
    expect(ordered(await streamedRows(db.stream(sql))), sql).toEqual(ordered(expected));
  }
});

test('a result larger than memoryLimit is streamed and exported', async () => {
  const db = await openDatabase('', { threads: 1, memoryLimit: 20 * 2 ** 20 });
  const sql = `SELECT repeat('x', 30) || n AS t FROM generate_series(1, 600000) n`;
  await expect(db.query(sql)).rejects.toMatchObject({ code: 'OUT_OF_MEMORY' });
  let rows = 0;
  for await (const batch of db.stream(sql)) rows += batch.numRows;
  expect(rows).toBe(600_000);
  const folder = mkdtempSync(join(tmpdir(), 'planisphere-stream-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  await db.query(`COPY (${sql}) TO '${folder}/t.csv'`);
  expect(statSync(join(folder, 't.csv')).size).toBeGreaterThan(db.settings.memoryLimit);
});

test('leaving the loop stops the query and frees its memory', async () => {
  const db = await openDatabase();
  for await (const batch of db.stream(ENDLESS)) if (batch.numRows > 0) break;
  expect(db.usedBytes).toBe(0);
});

test('an empty result has one batch, with the schema', async () => {
  const batches = [];
  for await (const batch of (await openDatabase()).stream('SELECT $1::int AS a WHERE false', [1])) batches.push(batch);
  expect(batches.map(({ numRows, schema }) => [numRows, schema.names])).toEqual([[0, ['a']]]);
});

test('failure, cancelling and closing each end it with an error', async () => {
  const db = await openDatabase();
  const drain = async (batches) => {
    for await (const batch of batches) expect(batch.numCols).toBe(1);
  };
  await expect(drain(db.stream('SELECT 1 / (300000 - n) FROM generate_series(1, 400000) n'))).rejects.toThrow(
    /by zero/,
  );
  await expect(drain(db.stream('CREATE TABLE t (a INT)'))).rejects.toThrow(/only a query/);
  await expect(drain(db.stream(ENDLESS, [], { signal: AbortSignal.timeout(30) }))).rejects.toMatchObject({
    code: 'CANCELLED',
  });
  const abandoned = db.stream(ENDLESS);
  await abandoned.next();
  await db.close();
  await expect(drain(abandoned)).rejects.toMatchObject({ code: 'CLOSED' });
});
