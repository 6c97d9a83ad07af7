import { createHash } from 'node:crypto';
import { mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Database } from '@planisphere/database';
import { afterAll, describe, expect, test } from 'vitest';
import { chunksOf, generateChunk } from './chunks.js';
import { formatRows } from './format-rows.js';
import { loadTables } from './load-tables.js';
import { RandomStream } from './random.js';
import { writeRefreshSets } from './refresh-sets.js';
import { scaleOf } from './scale.js';
import { createTableSql, SCHEMA, TABLE_NAMES } from './schema.js';
import { sliceText, TEXT_LENGTH, textPool } from './text-pool.js';
import { writeTables } from './write-tables.js';

const MD5_AT_SF_001 = {
  region: 'c235841b00d29ad4f817771fcc851207',
  nation: '2f588e0b7fa72939b498c2abecd9fbbe',
  part: '9cce16188c241c25617ca5ed6191e37e',
  supplier: '56e0621c472064c2a998757c70b44043',
  partsupp: 'c6889c3ed0939ca02475f7fb410cbb50',
  customer: 'a8aa97edad6d47b183a569759fbd3eec',
  lineitem: '4c6d44350a1f7974f56f5d3d7091c2be',
  orders: 'c8d2008fb47f47f9e56543d4cb0f4e6a',
};
const SUPPLIER_MD5_AT_SF_1 = '565f8733ecdb2faf654a3efe0a422957';

const pool = await textPool();
const scratch = mkdtempSync(join(tmpdir(), 'planisphere-test-'));
afterAll(() => rmSync(scratch, { recursive: true }));

const md5 = (bytes) => createHash('md5').update(bytes).digest('hex');
const tblOf = (chunk) => formatRows(generateChunk(chunk), Object.values(SCHEMA[chunk.table].columns), 'tbl');
const tableBytes = (table, scaleFactor, chunkRows) =>
  Buffer.concat(chunksOf(table, scaleOf(scaleFactor), pool, chunkRows).map(tblOf));

describe('the refresh sets', () => {
  /** For sets 1, 75 and 150 at scale factor 1, as TPC publishes them. */
  const SHA256_STARTS = {
    orders: ['9959cc8fc853d82c', '191849ace38fad6e', 'b3f725f379497295'],
    lineitem: ['bd924b1d723f906c', '3812f936271808de', '54745844725bea61'],
    delete: ['801d3d83fd0735a0', '89c7838511b3029a', '7cb31cd6351b1e36'],
  };

  test('are those of dbgen, under its names', async () => {
    const folder = join(scratch, 'refresh');
    const sets = await writeRefreshSets({ scaleFactor: 1, folder, sets: [1, 75, 150] });
    const digest = ({ path }) => createHash('sha256').update(readFileSync(path)).digest('hex').slice(0, 16);
    for (const [kind, starts] of Object.entries(SHA256_STARTS))
      expect(sets.map((set) => digest(set[kind]))).toEqual(starts);
    expect(readdirSync(folder).filter((name) => name.endsWith('75'))).toEqual([
      'delete.75',
      'lineitem.tbl.u75',
      'orders.tbl.u75',
    ]);
  });

  test.each([0, 1.5, 1000])('do not include set %s', async (set) => {
    await expect(writeRefreshSets({ scaleFactor: 1, folder: scratch, sets: [set] })).rejects.toThrow('sets 1 to 999');
  });
});

describe('the rows', () => {
  test.each(TABLE_NAMES)('of %s are those of dbgen, however they are cut into chunks', (table) => {
    expect([7, 1000].map((chunkRows) => md5(tableBytes(table, 0.01, chunkRows)))).toEqual(
      Array(2).fill(MD5_AT_SF_001[table]),
    );
  });

  test("of supplier include customers' verdicts", () => {
    const bytes = tableBytes('supplier', 1, 4096);
    expect(bytes.toString().match(/^\d+(?=.*Customer.*Complaints)/gm)).toEqual(['358', '2820', '3804', '9504']);
    expect(md5(bytes)).toBe(SUPPLIER_MD5_AT_SF_1);
  });

  test('at scale factor 1,000 have order keys beyond 32 bits', () => {
    const scale = scaleOf(1000);
    const lastOrder = (table) =>
      Buffer.from(tblOf({ table, scale, pool, start: scale.orders - 1, count: 1 })).toString();
    expect(lastOrder('orders')).toMatch(/^6000000000\|\d+\|[FOP]\|/);
    expect(lastOrder('lineitem')).toMatch(/^6000000000\|\d+\|\d+\|1\|/);
    expect(createTableSql('orders', 358)).toContain('o_orderkey BIGINT');
    expect(createTableSql('orders', 357)).toContain('o_orderkey INTEGER');
  });
});

test('the text pool starts and ends as dbgen has it', () => {
  const text = (start, length) =>
    Buffer.from(sliceText(pool, Int32Array.of(start), Int32Array.of(0, length)).bytes).toString();
  expect(text(0, 30)).toBe('furiously special foxes haggle');
  expect(text(TEXT_LENGTH - 27, 27)).toBe('against the busy, express s');
});

test.each([0, 1, 1000, 21_000_000_000])('a stream can start after %i draws', (draws) => {
  let expected = 1n;
  for (const bit of (draws + 1).toString(2)) expected = (expected ** 2n * (bit === '1' ? 16807n : 1n)) % 2147483647n;
  expect(new RandomStream(1, draws).next()).toBe(Number(expected));
});

describe('a scale factor', () => {
  test.each([
    [0.0001, 0.0001, 1],
    [0.0125, 0.012, 18_000],
    [1.5, 1, 1_500_000],
    [1000, 1000, 1_500_000_000],
  ])('of %d acts as %d, with %i orders', (given, factor, orders) => {
    expect(scaleOf(given)).toMatchObject({ factor, orders });
  });

  test.each([0, -1, 1001, NaN])('of %d is refused', (given) => {
    expect(() => scaleOf(given)).toThrow('must be above 0 and at most 1000');
  });

  test('declares the key of partsupp exactly when the rows have it', () => {
    for (let thousandths = 1; thousandths <= 25; thousandths++) {
      const keys = tableBytes('partsupp', thousandths / 1000, 65_536)
        .toString()
        .match(/^\d+\|\d+/gm);
      expect(createTableSql('partsupp', thousandths / 1000).includes('PRIMARY KEY')).toBe(
        new Set(keys).size === keys.length,
      );
    }
  });
});

describe('writeTables', () => {
  test("writes dbgen's files from several threads", async () => {
    const shares = [];
    const files = await writeTables({
      scaleFactor: 0.01,
      folder: join(scratch, 'tbl'),
      threads: 2,
      onProgress: (share) => shares.push(share),
    });
    expect(Object.fromEntries(files.map(({ table, path }) => [table, md5(readFileSync(path))]))).toEqual(MD5_AT_SF_001);
    expect(files.at(-1)).toMatchObject({ table: 'lineitem', rows: 60_175, bytes: 7_264_250 });
    expect([shares[0], shares.at(-1)]).toEqual([0, 1]);
  });

  test('leaves no file when it is cancelled', async () => {
    const folder = join(scratch, 'cancelled');
    const controller = new AbortController();
    const onProgress = (share) => share > 0 && controller.abort();
    await expect(
      writeTables({ scaleFactor: 0.1, folder, signal: controller.signal, onProgress }),
    ).rejects.toMatchObject({ code: 'CANCELLED' });
    expect(readdirSync(folder)).toEqual([]);
  });
});

describe('loadTables', () => {
  async function open(options, onTestFinished) {
    const db = await Database.open({ threads: 2, ...options });
    onTestFinished(() => db.close());
    return db;
  }

  test('loads the rows that the CSV files hold', async ({ onTestFinished }) => {
    const [direct, copied] = [await open({ partitions: 3 }, onTestFinished), await open({}, onTestFinished)];
    await loadTables(direct, { scaleFactor: 0.001 });
    for (const { table, path } of await writeTables({
      scaleFactor: 0.001,
      folder: join(scratch, 'csv'),
      format: 'csv',
    })) {
      await copied.query(`${createTableSql(table, 0.001)}; COPY ${table} FROM '${path}' (FORMAT csv, HEADER true)`);
      const rowsIn = async (db) => (await db.query(`SELECT * FROM ${table}`)).toText().map(String).sort();
      expect(await rowsIn(direct)).toEqual(await rowsIn(copied));
    }
  });

  test('refuses a scale factor that cannot fit', async ({ onTestFinished }) => {
    const db = await open({ memoryLimit: 2 ** 30 }, onTestFinished);
    await expect(loadTables(db, { scaleFactor: 10 })).rejects.toThrow(
      /Scale factor 10 needs about .* the memory limit is 1.0 GB/,
    );
  });

  test("keeps a user's table of the same name, and leaves none of its own", async ({ onTestFinished }) => {
    const db = await open({}, onTestFinished);
    await db.query('CREATE TABLE orders (id INTEGER)');
    await expect(loadTables(db, { scaleFactor: 0.001 })).rejects.toMatchObject({ code: 'ALREADY_EXISTS' });
    expect((await db.query('SHOW TABLES')).rows().map(([name]) => name)).toEqual(['orders']);
  });
});
