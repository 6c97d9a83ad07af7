import { rmSync, writeFileSync } from 'node:fs';
import { planNodes } from '@planisphere/cascades';
import { expect, test } from 'vitest';
import { folderWith, open, rowsOf, writeWithDuckDB } from './scratch.js';

test('a folder is a table: columns by name, types widened, folders as columns, markers skipped', async () => {
  const folder = folderWith({
    'day=2024-01-01/shop=a%2Fb/1.csv': 'id,price\n1,2\n',
    'day=2024-01-02/shop=__HIVE_DEFAULT_PARTITION__/1.csv': 'PRICE,note,ID\n2.5,new,2\n',
    _SUCCESS: '',
    '_temporary/2.csv': 'id\n99\n',
    'README.md': 'About the sales',
  });
  const db = await open();
  const result = await db.query(
    `SELECT id, price::DOUBLE PRECISION AS price, note, day + 1 AS next, shop FROM '${folder}' ORDER BY id`,
  );
  expect(result.rows()).toEqual([
    [1, 2, null, '2024-01-02', 'a/b'],
    [2, 2.5, 'new', '2024-01-03', null],
  ]);
  expect((await rowsOf(db, `DESCRIBE '${folder}'`)).map(([name]) => name)).toEqual([
    'id',
    'price',
    'note',
    'day',
    'shop',
  ]);
});

test('globs, and names that look like them', async () => {
  const folder = folderWith({
    'a[1].csv': 'n\n1\n',
    'b (2).csv': 'n\n2\n',
    'B.csv': 'n\n4\n',
    'deep/er/c.csv': 'n\n8\n',
  });
  const db = await open();
  const sum = async (path: string) => (await rowsOf(db, `SELECT sum(n)::INTEGER FROM '${folder}/${path}'`))[0][0];
  expect([await sum('a[1].csv'), await sum('* (2).csv'), await sum('*.csv'), await sum('**/*.csv')]).toEqual([
    1, 2, 7, 15,
  ]);
  expect(await rowsOf(db, `SELECT B.n, filename FROM read_csv('${folder}/B.csv', filename => true)`)).toEqual([
    [4, `${folder}/B.csv`],
  ]);
  await expect(sum('*.orc')).rejects.toThrow('no file matches');
  await expect(db.query(`SELECT * FROM read_csv('${folder}', heder => true)`)).rejects.toThrow('no option "heder"');
});

test('views and external tables follow their files', async () => {
  const folder = folderWith({ '1.csv': 'a,b\n1,x\n' });
  const db = await open();
  await db.query(`CREATE EXTERNAL TABLE t LOCATION '${folder}'; CREATE VIEW v AS SELECT * FROM read_csv('${folder}/*', header = true);
    CREATE VIEW w AS SELECT a FROM v`);
  expect(await rowsOf(db, 'SELECT * FROM t NATURAL JOIN w')).toEqual([[1, 'x']]);
  writeFileSync(`${folder}/1.csv`, 'b,c,a\ny,z,2\n');
  expect((await db.query('SELECT * FROM v')).toObjects()).toEqual([{ b: 'y', c: 'z', a: 2 }]);
  expect(await rowsOf(db, 'SELECT a FROM t UNION ALL SELECT a FROM w')).toEqual([[2], [2]]);
  expect((await db.run(await db.explain('SELECT c FROM v'))).rows()).toEqual([['z']]);
  await db.query(
    `CREATE EXTERNAL TABLE loaded LOCATION '${folder}'; CREATE OR REPLACE TABLE loaded AS SELECT * FROM loaded`,
  );
  rmSync(`${folder}/1.csv`);
  expect(await rowsOf(db, 'SELECT a FROM loaded')).toEqual([[2]]);
  await expect(db.query('SELECT * FROM t')).rejects.toMatchObject({ code: 'BAD_FILE' });
  await db.query('ANALYZE; DROP TABLE t; DROP VIEW v CASCADE');
});

test('declared columns give the types, and the table cannot be changed', async () => {
  const folder = folderWith({ 'month=01/data': '7,1.5\n' });
  const db = await open();
  await db.query(`CREATE EXTERNAL TABLE t (id TEXT, price DECIMAL(5, 2)) PARTITIONED BY (month INTEGER)
    STORED AS csv LOCATION '${folder}' WITH (header false)`);
  expect(await rowsOf(db, 'SELECT * FROM t')).toEqual([['7', '1.50', 1]]);
  for (const change of ["INSERT INTO t VALUES ('8', 1, 1)", 'DELETE FROM t', 'TRUNCATE t'])
    await expect(db.query(change)).rejects.toThrow('can only be read');
  await expect(db.query(`CREATE EXTERNAL TABLE u (id INTEGER PRIMARY KEY) LOCATION '${folder}'`)).rejects.toThrow(
    'NOT ENFORCED',
  );
  await expect(db.query(`CREATE EXTERNAL TABLE u LOCATION '${folder}/none'`)).rejects.toThrow('no such file');
});

test('COPY reads other formats by name, or else by position', async () => {
  const folder = folderWith();
  const db = await open();
  await db.query(`COPY (SELECT 'abc' AS b, 1 AS a) TO '${folder}/x.parquet';
    CREATE TABLE named (a BIGINT, b TEXT); CREATE TABLE other (p TEXT, q INTEGER, r INTEGER DEFAULT 5); CREATE TABLE short (b VARCHAR(2));
    COPY named FROM '${folder}/x.parquet'; COPY other (p, q) FROM '${folder}/x.parquet'`);
  expect(await rowsOf(db, 'SELECT * FROM named, other')).toEqual([[1, 'abc', 'abc', 1, 5]]);
  await expect(db.query(`COPY short FROM '${folder}/x.parquet'`)).rejects.toThrow(/too long/);
  await expect(db.query(`COPY other FROM '${folder}/x.parquet'`)).rejects.toThrow('has no column "p"');
});

test('files in hash buckets join with no shuffle', async () => {
  const folder = folderWith();
  const db = await open({ partitions: 2 });
  for (const name of ['a', 'b'])
    await db.query(
      `COPY (SELECT n AS id FROM generate_series(1, 5000) n) TO '${folder}/${name}' (FORMAT parquet, BUCKET_BY (id), BUCKETS 4)`,
    );
  const sql = `SELECT count(*) FROM '${folder}/a' JOIN '${folder}/b' USING (id)`;
  const operators = planNodes((await db.explain(sql)).root).map(({ operator }) => operator);
  expect(operators.filter((operator) => operator === 'Hash' || operator === 'Broadcast')).toEqual([]);
  expect(await rowsOf(db, sql)).toEqual([[5000]]);
  expect(await rowsOf(await open({ partitions: 3 }), sql)).toEqual([[5000]]);
});

test('fileAccess: false shuts SQL out of files, and SET cannot undo it', async () => {
  const file = `${folderWith({ 'x.csv': 'a\n1\n' })}/x.csv`;
  const db = await open({ fileAccess: false });
  await db.query('CREATE TABLE t (a INTEGER)');
  const statements = [
    `SELECT (SELECT a FROM read_csv('${file}'))`,
    `DESCRIBE '${file}'`,
    `EXPLAIN SELECT * FROM '${file}'`,
    `CREATE VIEW v AS SELECT * FROM '${file}'`,
    `CREATE EXTERNAL TABLE e (a INTEGER) LOCATION '${file}'`,
    `COPY t FROM '${file}'`,
    `COPY t TO '${file}'`,
  ];
  for (const sql of statements) await expect(db.query(sql), sql).rejects.toMatchObject({ code: 'NOT_ALLOWED' });
  await expect(db.query('SET file_access = true')).rejects.toThrow('only be given to Database.open');
  const plan = await (await open()).explain(`SELECT * FROM '${file}'`);
  await expect(db.run(plan)).rejects.toMatchObject({ code: 'NOT_ALLOWED' });
});

test('long ids keep their digits beside floats, and notes are not rows', async () => {
  const folder = folderWith({
    'a.csv': 'id\n9007199254740993\n',
    'b.csv': 'id\n1e-300\n',
    'README.txt': 'About\nthe ids\n',
  });
  await writeWithDuckDB(
    `COPY (SELECT 9007199254740993 AS id) TO '${folder}/_1.parquet'; COPY (SELECT 0.5::DOUBLE AS id) TO '${folder}/_2.parquet'`,
  );
  const db = await open();
  expect(await rowsOf(db, `SELECT * FROM '${folder}'`)).toEqual([['9007199254740993'], ['1e-300']]);
  expect(await rowsOf(db, `SELECT * FROM '${folder}/_*.parquet'`)).toEqual([['9007199254740993'], ['0.5']]);
});

test('a long integer that no statistics foretell is refused beside doubles, not rounded', async () => {
  const [db, folder] = [await open(), folderWith({})];
  await db.query(
    `COPY (SELECT 9007199254740993 AS id) TO '${folder}/a.arrow'; COPY (SELECT 0.5::FLOAT8 AS id) TO '${folder}/b.arrow'`,
  );
  await expect(db.query(`SELECT * FROM '${folder}'`)).rejects.toThrow(/a\.arrow.*too long for DOUBLE/);
});

test('large amounts in one file and fractions in another stay numbers', async () => {
  const folder = folderWith({ 'a.csv': 'n\n5000000000\n', 'b.csv': 'n\n0.5\n' });
  expect(await rowsOf(await open(), `SELECT sum(n)::TEXT FROM '${folder}'`)).toEqual([['5000000000.5']]);
});

test("only a declared table's folder may have no files", async () => {
  const folder = folderWith();
  const db = await open();
  await db.query(
    `CREATE TABLE t (a INTEGER); CREATE EXTERNAL TABLE later (a INTEGER) STORED AS parquet LOCATION '${folder}'`,
  );
  expect(await rowsOf(db, 'SELECT * FROM later')).toEqual([]);
  const missing = [
    `COPY t FROM '${folder}/x.parquet'`,
    `COPY t FROM '${folder}/*.json'`,
    `CREATE EXTERNAL TABLE u (a INTEGER) LOCATION '${folder}/x.orc'`,
  ];
  for (const sql of missing) await expect(db.query(sql), sql).rejects.toMatchObject({ code: 'BAD_FILE' });
});
