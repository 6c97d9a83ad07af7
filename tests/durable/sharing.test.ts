import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { backup } from '@planisphere/database';
import { expect, test, vi } from 'vitest';
import { cellFiles, made, newPath, NUMBERS, open, rowsOf } from './scratch.js';

test('two openings see and check each other, and lose no update', async () => {
  const path = newPath();
  const [first, second] = await Promise.all([open(path), open(path)]);
  await first.query(`${NUMBERS}; CREATE TABLE counter (n INTEGER); INSERT INTO counter VALUES (0)`);
  await expect(second.query("INSERT INTO t VALUES (7, 'again')")).rejects.toMatchObject({
    code: 'CONSTRAINT_VIOLATION',
  });
  const count = async (db, parity) => {
    for (let n = 1; n <= 10; n++)
      await db.query(`UPDATE counter SET n = n + 1; DELETE FROM t WHERE id = ${2 * n + parity}`);
  };
  await Promise.all([count(first, 0), count(second, 1)]);
  for (const db of [first, second])
    expect(await rowsOf(db, 'SELECT n, (SELECT count(*) FROM t) FROM counter')).toEqual([[20, 280]]);
  await second.query('DROP TABLE t; CREATE VIEW t AS SELECT 5');
  expect(await rowsOf(first, 'SELECT * FROM t')).toEqual([[5]]);
});

test('files stay while another opening reads them, and then go by themselves', async () => {
  const path = await made(NUMBERS);
  const [reader, writer] = [await open(path), await open(path)];
  await reader.query('BEGIN; SELECT count(*) FROM t');
  await writer.query('DROP TABLE t');
  await writer.close();
  await (await open(path)).close();
  expect(await rowsOf(reader, 'SELECT max(name) FROM t')).toEqual([['name 99']]);
  await reader.query('COMMIT');
  await vi.waitFor(() => expect(cellFiles(path)).toEqual([]), { timeout: 60_000 });
});

test("another's uncommitted files stay, and those of a rollback, a compaction or a crash go", async () => {
  const path = await made(NUMBERS);
  const [kept] = cellFiles(path);
  const [stray, foreign] = ['0123456789abcdef-1.arrow', 'zz-notes.arrow'].map((name) => join(path, 'cells', name));
  for (const file of [stray, foreign]) writeFileSync(file, '');
  const db = await open(path);
  await db.query('BEGIN; CREATE TABLE u AS SELECT * FROM t');
  const uncommitted = cellFiles(path).filter((file) => file !== stray);
  await (await open(path)).close();
  expect(cellFiles(path)).toEqual(expect.arrayContaining(uncommitted));
  await db.query('ROLLBACK; DELETE FROM t WHERE id > 100 AND id % 10 > 0');
  await db.close();
  expect(cellFiles(path)).toEqual([kept, foreign]);
  expect(await rowsOf(await open(path), 'SELECT count(name) FROM t')).toEqual([[120]]);
});

test('closing removes the files of a transaction that is still open, and keeps those that it dropped', async () => {
  const path = await made(NUMBERS);
  const committed = cellFiles(path);
  const db = await open(path);
  await db.connect().query('BEGIN; CREATE TABLE u AS SELECT * FROM t; DROP TABLE t');
  await db.close();
  expect(cellFiles(path)).toEqual(committed);
});

test('a backup is of one commit, while writes go on', async () => {
  const [path, target] = [await made(NUMBERS), newPath()];
  const db = await open(path);
  let isCopied = false;
  const copying = backup(path, target).finally(() => (isCopied = true));
  while (!isCopied) await db.query('UPDATE t SET id = id + 1000');
  expect(await copying).toMatchObject({ files: 3 });
  expect(await rowsOf(await open(target), 'SELECT count(name), max(id) - min(id) FROM t')).toEqual([[300, 299]]);
});
