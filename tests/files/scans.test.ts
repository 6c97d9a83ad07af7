import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { folderWith, open, rowsOf, scanned, STAR, writeWithDuckDB } from './scratch.js';

const folder = mkdtempSync(join(tmpdir(), 'planisphere-'));
const FILE = `'${join(folder, 'events.parquet')}'`;

beforeAll(() =>
  writeWithDuckDB(`
    COPY (SELECT i::INTEGER AS id, i // 4 AS basket, DATE '2024-01-01' + (i // 1024)::INTEGER AS day, 'kind ' || i % 5 AS kind,
        nullif('tag ' || i % 3, 'tag 1') AS tag, nullif(i % 7, 3) AS maybe, 'note ' || lpad(i::TEXT, 6, '0') AS note,
        i * 400000000000000 AS huge, i / 8 AS ratio, CASE WHEN i < 6000 THEN 'early' ELSE md5(i::TEXT) END AS mixed
      FROM range(20480) t(i)) TO ${FILE} (ROW_GROUP_SIZE 2048)`),
);
afterAll(() => rmSync(folder, { recursive: true }));

const QUERIES = [
  'SELECT * FROM $ WHERE id % 1000 = 1',
  'SELECT kind, tag, count(*), sum(maybe), min(note), max(mixed), sum(huge) FROM $ GROUP BY 1, 2 ORDER BY 1, 2',
  "SELECT mixed, count(*) FROM $ WHERE note LIKE '%00%' AND maybe IS NULL GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT 5",
  "SELECT count(*), max(b.note) FROM $ a JOIN $ b ON a.basket = b.id AND a.kind = b.kind WHERE b.tag = 'tag 2'",
  "SELECT count(*) FROM $ WHERE note IN (SELECT note FROM $ WHERE ratio < 3 OR day = '2024-01-09')",
  'SELECT count(DISTINCT mixed), count(tag) FROM $ WHERE huge > 4000000000000000000',
  'SELECT id FROM $ WHERE id < 0',
];

test.each([
  { fileCache: 0, inlineWork: 0 },
  { fileCache: 0, inlineWork: 0, partitions: 3 },
  { cellRows: 1500, inlineWork: 0 },
])('scans of a file agree with scans of memory: %o', async (options) => {
  const db = await open(options);
  await db.query(`CREATE TABLE loaded AS SELECT * FROM ${FILE}`);
  for (const sql of QUERIES) {
    const expected = await rowsOf(db, sql.replaceAll('$', 'loaded'));
    expect((await rowsOf(db, sql.replaceAll('$', FILE))).sort(), sql).toEqual(expected.sort());
  }
});

test('conditions, join keys and limits skip row groups, and unread columns cost no bytes', async () => {
  const db = await open({ fileCache: 0, inlineWork: 0, threads: 1 });
  const splitsFor = async (tail: string) => (await scanned(db, `SELECT id FROM ${FILE} ${tail}`)).splitsRead;
  expect(await splitsFor('WHERE id BETWEEN 2048 AND 4096')).toBe(2);
  expect(await splitsFor("WHERE day IN ('2024-01-01', '2024-01-20') OR note = 'note 010000'")).toBe(3);
  expect(await splitsFor('WHERE ratio > 2500')).toBe(1);
  expect(await splitsFor('WHERE id IS NULL')).toBe(0);
  expect(await splitsFor('JOIN (VALUES (5), (20000)) AS wanted (id) USING (id)')).toBe(2);
  expect(await splitsFor('LIMIT 3')).toBe(1);
  const { bytesRead, bytesSkipped } = await scanned(db, `SELECT max(kind) FROM ${FILE}`);
  expect(bytesSkipped).toBeGreaterThan(20 * bytesRead);
  const explained = await rowsOf(db, `EXPLAIN ANALYZE SELECT id FROM ${FILE} WHERE id = 1`);
  expect(explained.join()).toMatch(/1 files read and 0 skipped, 1 splits read and 9 skipped, \d+ bytes read/);
});

test('a star join reads only the months that its dimension selects', async () => {
  const root = folderWith();
  await STAR.write(root);
  const db = await open({ fileCache: 0 });
  expect(await scanned(db, STAR.query(root))).toMatchObject(STAR.expected);
  const december = await scanned(db, `SELECT max(amount) FROM '${root}/sales' WHERE 100 * year + month = 202312`);
  expect(december).toMatchObject({ rows: [[23987]], filesRead: 1 });
});

test('columns are cached on their second reading, and give way to queries', async () => {
  const db = await open({ inlineWork: 0, memoryLimit: 2 ** 25, sampling: false });
  const cachedSplits = async () => (await scanned(db, `SELECT max(mixed), sum(id) FROM ${FILE}`)).splitsCached;
  expect([await cachedSplits(), await cachedSplits(), await cachedSplits()]).toEqual([0, 0, 10]);
  expect(db.usedBytes).toBeGreaterThan(2 ** 18);
  await expect(db.query('SELECT n FROM generate_series(1, 20000000) n ORDER BY -n')).rejects.toThrow('Out of memory');
  expect(db.usedBytes).toBe(0);
  await cachedSplits();
  await db.query('SET file_cache = 0');
  expect([db.usedBytes, await cachedSplits(), db.usedBytes]).toEqual([0, 0, 0]);
});

test('a table may be larger than the memory limit', async () => {
  const file = `'${folderWith()}/large.parquet'`;
  await writeWithDuckDB(
    `COPY (SELECT i, repeat('x', 100) || i AS text FROM range(400000) t(i)) TO ${file} (ROW_GROUP_SIZE 8192)`,
  );
  const db = await open({ memoryLimit: 2 ** 24 });
  for (let run = 0; run < 2; run++)
    expect(await rowsOf(db, `SELECT count(*), max(i) FROM ${file} WHERE text LIKE '%x9%'`)).toEqual([[11111, 99999]]);
});
