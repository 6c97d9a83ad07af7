import {
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { join, sep } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { DuckDBInstance } from '@duckdb/node-api';
import { tableFromIPC } from 'apache-arrow';
import fc from 'fast-check';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { Database } from '../index.js';

const root = mkdtempSync(join(tmpdir(), 'planisphere-export-'));
let [db, duckdb] = [];
let names = 0;
beforeAll(async () => {
  db = await Database.open({ threads: 2 });
  duckdb = await (
    await DuckDBInstance.create(':memory:', { threads: '1', autoinstall_known_extensions: 'false' })
  ).connect();
  await db.query(
    `CREATE TABLE sales AS SELECT n AS id, n % 3 AS region, 'item ' || n % 7 AS item FROM generate_series(1, 100) n`,
  );
});
afterAll(async () => {
  await db.close();
  duckdb.closeSync();
  rmSync(root, { recursive: true });
});

const fresh = (ending = '') => join(root, `${names++}${ending}`);
const rowsOf = async (sql, parameters) => (await db.query(sql, parameters)).toText();
const entriesIn = (folder) =>
  readdirSync(folder, { recursive: true })
    .map((name) => name.replaceAll(sep, '/'))
    .sort();
const filesIn = (folder) => entriesIn(folder).filter((name) => statSync(join(folder, name)).isFile());
const FAILING = '(SELECT n % 5 AS region, 1 / (150000 - n) AS id FROM generate_series(1, 200000) n)';

async function written(query, ending, options = '') {
  const path = fresh(ending);
  await db.query(`COPY ${query} TO '${path}' ${options}`);
  return readFileSync(path);
}

describe('values', () => {
  const decimal = (digits, scale) =>
    fc.bigInt(1n - 10n ** digits, 10n ** digits - 1n).map((value) => `${value}e-${scale}`);
  const instant = fc.date({ min: new Date('0001-01-01'), max: new Date('9999-12-31'), noInvalidDate: true });
  const recent = fc.date({ min: new Date('1900-01-01'), max: new Date('2100-01-01'), noInvalidDate: true });
  const VALUES = {
    BOOLEAN: fc.boolean(),
    SMALLINT: fc.integer({ min: -32768, max: 32767 }),
    INTEGER: fc.integer(),
    BIGINT: fc.oneof(fc.maxSafeInteger(), fc.bigInt(-(2n ** 63n), 2n ** 63n - 1n)),
    'DECIMAL(15,12)': decimal(15n, 12),
    'DECIMAL(38,3)': decimal(38n, 3),
    REAL: fc.float(),
    DOUBLE: fc.double(),
    DATE: instant.map((date) => date.toISOString().slice(0, 10)),
    TIME: recent.map((date) => date.toISOString().slice(11, -1)),
    TIMESTAMP: fc.oneof(recent, instant).map((date) => date.toISOString().slice(0, -1)),
    TEXT: fc.string({ unit: fc.constantFrom(...'a1 ,;"\'\\\n\r\t#=é😀\u0001\ufeff') }),
  };
  const types = Object.keys(VALUES);
  const declared = types.map((type, i) => `c${i} ${type}`).join(', ');
  const schema = `columns = {${types.map((type, i) => `c${i}: '${type}'`).join(', ')}}`;
  const csv = (path) =>
    `read_csv('${path}', header = true, auto_detect = false, allow_quoted_nulls = false, new_line = '\\n', quote = '"', escape = '"', ${schema})`;
  const FILES = [
    ['.csv', '', csv],
    ['.csv.gz', '(FORCE_QUOTE *)', csv],
    ['.jsonl', '', (path) => `read_json('${path}', ${schema})`],
    ['.json.gz', '(ARRAY)', (path) => `read_json('${path}', format = 'array', ${schema})`],
    ['.parquet', '(ROW_GROUP_SIZE 4, COMPRESSION zstd)', (path) => `'${path}'`],
    ['.arrow', '(ROW_GROUP_SIZE 4)'],
    ['.arrows', '(ROW_GROUP_SIZE 4)'],
  ];

  test('are read back equal, by DuckDB and by Planisphere', async () => {
    const row = fc.tuple(...Object.values(VALUES).map((value) => fc.option(value)));
    const property = fc.asyncProperty(fc.array(row, { minLength: 1, maxLength: 25, size: 'max' }), async (rows) => {
      const slots = rows.map((_, r) => `(${types.map((_, c) => `$${r * types.length + c + 1}`)})`);
      await db.query(`CREATE OR REPLACE TABLE t (${declared})`);
      await db.query(`INSERT INTO t VALUES ${slots}`, rows.flat());
      const expected = await rowsOf('TABLE t');
      await duckdb.run(`CREATE OR REPLACE TABLE t (${declared})`);
      await duckdb.run(`INSERT INTO t VALUES ${slots}`, expected.flat());
      const duckRows = async (source, ending) => {
        // DuckDB takes a JSON number through a double, which cannot hold 38 digits.
        const kept = ending.includes('json') ? '* EXCLUDE (c5)' : '*';
        await duckdb.run(`CREATE OR REPLACE TABLE seen AS SELECT ${kept} FROM ${source}`);
        return (await duckdb.runAndReadAll('SELECT COLUMNS(*)::VARCHAR FROM seen')).getRows();
      };
      for (const [ending, options, sourceOf] of FILES) {
        const path = fresh(ending);
        expect((await db.query(`COPY t TO '${path}' ${options}`)).rowCount).toBe(rows.length);
        if (sourceOf) expect(await duckRows(sourceOf(path), ending), ending).toEqual(await duckRows('t', ending));
        else expect(tableFromIPC(readFileSync(path)).numRows).toBe(rows.length);
        await db.query(`CREATE OR REPLACE TABLE back (${declared}); COPY back FROM '${path}'`);
        expect(await rowsOf('TABLE back'), ending).toEqual(expected);
      }
    });
    await fc.assert(property, { seed: 8, numRuns: 6, endOnFailure: true });
  });

  test('keep their order through parts that threads encode', async () => {
    const query = `(SELECT n, DATE '2024-02-27' + n % 9 AS d, CASE WHEN n % 4 > 0 THEN 'k' || n % 5 END AS k FROM generate_series(1, 40000) n)`;
    const lines = String(gunzipSync(await written(query, '.csv.gz', '(HEADER false)')));
    expect(lines).toBe((await rowsOf(query)).map((row) => `${row.map((value) => value ?? '')}\n`).join(''));
    const objects = JSON.parse(await written(query, '.json', '(ARRAY)'));
    expect(JSON.stringify(objects)).toBe(JSON.stringify((await db.query(query)).toObjects()));
  });

  test.each(['.csv', '.arrow', '.arrows', '.parquet'])('an empty %s file has the columns', async (ending) => {
    const path = fresh(ending);
    await db.query(`COPY (SELECT * FROM sales WHERE id < 0) TO '${path}'`);
    const result = await db.query(`SELECT * FROM '${path}'`);
    expect([result.rowCount, result.columns.map(({ name }) => name)]).toEqual([0, ['id', 'region', 'item']]);
  });
});

describe('CSV', () => {
  const query = `(VALUES (1.5, ''), (-2, NULL), (NULL, '=1+1'), (0, 'a"b'), (0, 'NA'))`;
  test.each([
    ['.csv', '', 'column1,column2\n1.5,""\n-2.0,\n,=1+1\n0.0,"a""b"\n0.0,NA\n'],
    ['.tsv', "(HEADER false, NULL 'NA', ESCAPE '\\')", '1.5\t""\n-2.0\tNA\nNA\t=1+1\n0.0\t"a\\"b"\n0.0\t"NA"\n'],
    [
      '.csv',
      "(HEADER false, DELIMITER '.', ESCAPE_FORMULAS)",
      '"1.5".""\n"-2.0".\n."\'=1+1"\n"0.0"."a""b"\n"0.0".NA\n',
    ],
  ])('%s %s', async (ending, options, text) => {
    expect(String(await written(query, ending, options))).toBe(text);
  });

  test('rows of nothing but NULL come back', async () => {
    const path = fresh('.csv');
    await db.query(`COPY (VALUES (NULL), (''), ('x'), (NULL)) TO '${path}'`);
    expect(await rowsOf(`SELECT * FROM read_csv('${path}', keep_empty_rows => true)`)).toEqual([
      [null],
      [''],
      ['x'],
      [null],
    ]);
  });

  test("a table's columns can be chosen", async () => {
    expect(String(await written('sales (item, id)', '.csv', 'WITH CSV HEADER'))).toMatch(/^item,id\nitem 1,1\n/);
  });
});

describe('folders', () => {
  test('partition values come back, and stay inside the folder', async () => {
    const values = ['../../up', '..', 'a/b', 'a\\b', 'a=b', '%41', '', ' ', 'é*?', 'a', 'A', null];
    await db.register('odd', { _key: values, n: values.map((_, n) => n) });
    const outer = fresh();
    await db.query(`COPY odd TO '${outer}/t' (FORMAT parquet, PARTITION_BY (_key))`);
    const files = filesIn(outer);
    expect(new Set(files.map((name) => name.toLowerCase())).size).toBe(values.length);
    for (const name of files) expect(name).toMatch(/^t\/%5Fkey=[\w%.-]*\/data\.parquet$/);
    expect((await rowsOf(`SELECT _key FROM '${outer}/t' ORDER BY n`)).flat()).toEqual(values);
    const read = await duckdb.runAndReadAll(`SELECT "%5Fkey" FROM '${outer}/t/*/*.parquet' ORDER BY n`);
    expect(read.getRows().flat()).toEqual(values);
  });

  test('a filled folder needs OVERWRITE or APPEND', async () => {
    const folder = fresh();
    const copy = (options, query = 'sales') => db.query(`COPY ${query} TO '${folder}' (FORMAT arrow, ${options})`);
    const count = async () => Number(await rowsOf(`SELECT count(*) FROM '${folder}'`));
    await copy('PARTITION_BY (region)');
    await expect(copy('PARTITION_BY (region)')).rejects.toThrow(/is not empty; add OVERWRITE/);
    await copy('PARTITION_BY (region), APPEND');
    expect(await count()).toBe(200);
    await expect(copy('PARTITION_BY (item), APPEND')).rejects.toThrow(/other partition columns/);
    await expect(copy('PARTITION_BY (region), BUCKET_BY (id), BUCKETS 2, APPEND')).rejects.toThrow(/other buckets/);
    await copy('PARTITION_BY (item), OVERWRITE', `(SELECT * FROM '${folder}' WHERE id = 1)`);
    expect([await count(), readdirSync(folder)]).toEqual([2, ['item=item%201']]);
    writeFileSync(join(folder, 'thesis.docx'), 'precious');
    await expect(copy('PARTITION_BY (item), OVERWRITE')).rejects.toThrow(/thesis\.docx, which is no part of a table/);
  });

  test.each(['notes.txt', 'budget.csv', 'package.json'])('OVERWRITE spares %s', async (name) => {
    const folder = fresh();
    mkdirSync(folder);
    writeFileSync(join(folder, name), 'precious');
    await expect(db.query(`COPY sales TO '${folder}/' (FORMAT arrow, OVERWRITE)`)).rejects.toThrow(
      /no part of a table/,
    );
    expect(entriesIn(folder)).toEqual([name]);
  });

  test.skipIf(process.platform === 'win32')(
    'a link to a file is followed, and one to a folder is not emptied',
    async () => {
      const [folder, elsewhere, link] = [fresh(), fresh(), fresh('.csv')];
      mkdirSync(folder);
      await db.query(`COPY sales TO '${elsewhere}/'`);
      symlinkSync(elsewhere, join(folder, 'region=1'));
      await expect(db.query(`COPY sales TO '${folder}' (PARTITION_BY (region), OVERWRITE)`)).rejects.toThrow(
        /symbolic link/,
      );
      symlinkSync(join(elsewhere, 'data.csv'), link);
      await db.query(`COPY (SELECT 1 AS a) TO '${link}'`);
      expect(readFileSync(join(elsewhere, 'data.csv'), 'utf8')).toBe('a\n1\n');
    },
  );

  test('buckets join with no shuffle', async () => {
    const [left, right] = [fresh(), fresh()];
    await db.query(`COPY sales TO '${left}' (FORMAT parquet, PARTITION_BY (region), BUCKET_BY (id), BUCKETS 4)`);
    await db.query(`COPY sales (id) TO '${right}' (FORMAT parquet, BUCKET_BY (id), BUCKETS 4)`);
    expect(filesIn(right)).toEqual([
      '_planisphere.json',
      ...[0, 1, 2, 3].map((n) => `bucket-0000${n}-of-00004.parquet`),
    ]);
    const cluster = await Database.open({ threads: 1, partitions: 4 });
    const sql = `SELECT a.id FROM '${left}' a JOIN '${right}' b USING (id)`;
    expect((await cluster.query(`EXPLAIN ${sql}`)).toText().join('\n')).not.toMatch(/Broadcast|Hash\b/);
    expect((await cluster.query(sql)).rowCount).toBe(100);
    await cluster.close();
  });
});

describe('failures', () => {
  test('leave a file as it was', async () => {
    const folder = fresh();
    mkdirSync(folder);
    writeFileSync(join(folder, 'a.csv'), 'old');
    await expect(db.query(`COPY ${FAILING} TO '${folder}/a.csv'`)).rejects.toMatchObject({ code: 'DIVISION_BY_ZERO' });
    await expect(db.query(`COPY ${FAILING} TO '${folder}/new/b.csv'`)).rejects.toMatchObject({
      code: 'DIVISION_BY_ZERO',
    });
    const endless = db.query(`COPY (SELECT * FROM generate_series(1, 9000000000)) TO '${folder}/a.csv'`, [], {
      signal: AbortSignal.timeout(100),
    });
    await expect(endless).rejects.toMatchObject({ code: 'CANCELLED' });
    expect([entriesIn(folder), readFileSync(join(folder, 'a.csv'), 'utf8')]).toEqual([['a.csv'], 'old']);
  });

  test('leave a folder as it was', async () => {
    const folder = fresh();
    const options = '(FORMAT arrow, ROW_GROUP_SIZE 5000, PARTITION_BY (region), OVERWRITE)';
    await db.query(`COPY sales TO '${folder}' ${options}`);
    const before = entriesIn(folder);
    await expect(db.query(`COPY ${FAILING} TO '${folder}' ${options}`)).rejects.toMatchObject({
      code: 'DIVISION_BY_ZERO',
    });
    expect(entriesIn(folder)).toEqual(before);
  });

  test.each([
    ['sales', '.csv', '(HEADR)', /no option "headr"/],
    ['sales', '.parquet', "(DELIMITER ';')", /no option "delimiter"/],
    ['sales', '.orc', '', /cannot write \.orc/],
    ['sales', '.parquet.gz', '', /only CSV and JSON/],
    ['sales', '', '(PARTITION_BY (regon))', /column "regon"/],
    ['sales (id)', '', '(PARTITION_BY (id))', /must leave a column/],
    ['sales', '', '(BUCKETS 4)', /go together/],
    ['sales', '.csv', '(APPEND)', /adds files to a folder/],
    ['(SELECT 1 AS a, 2 AS A)', '.json', '', /two columns named/],
    ["(SELECT INTERVAL '1 day' AS i)", '.parquet', '', /cast it to TEXT/],
    ['(SELECT n, 1 AS v FROM generate_series(1, 20000) n)', '', '(PARTITION_BY (n))', /more than 10000 files/],
  ])('COPY %s TO %s %s', async (subject, ending, options, message) => {
    const folder = fresh();
    mkdirSync(folder);
    await expect(db.query(`COPY ${subject} TO '${folder}/x${ending}' ${options}`)).rejects.toThrow(message);
    expect(entriesIn(folder)).toEqual([]);
  });

  test('fileAccess: false refuses it', async () => {
    const shut = await Database.open({ fileAccess: false });
    await expect(shut.query(`COPY (SELECT 1) TO '${fresh('.csv')}'`)).rejects.toThrow(/fileAccess: false/);
    await shut.close();
  });
});
