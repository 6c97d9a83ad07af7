import { readdirSync, readFileSync } from 'node:fs';
import { join, sep } from 'node:path';
import { PutObjectCommand, S3Client } from '@aws-sdk/client-s3';
import { expect, onTestFinished, test, vi } from 'vitest';
import { folderWith, open, rowsOf, scanned, STAR } from '../files/scratch.js';

const Bucket = process.env.S3_TEST_BUCKET;
if (!Bucket) throw new Error('Run these tests with npm run test:s3');
const ROOT = `s3://${Bucket}`;
const client = new S3Client({ forcePathStyle: true });
const put = (Key: string, Body: string | Buffer) =>
  client.send(new PutObjectCommand({ Bucket, Key, Body, ContentLength: Buffer.byteLength(Body) }));

test('a star join reads only the months that its dimension selects', async () => {
  const folder = folderWith();
  await STAR.write(folder);
  for (const name of readdirSync(folder, { recursive: true, encoding: 'utf8' }))
    if (name.endsWith('.parquet')) await put(`star/${name.replaceAll(sep, '/')}`, readFileSync(join(folder, name)));
  const sql = STAR.query(`${ROOT}/star`);
  expect(await scanned(await open({ fileCache: 0, inlineWork: 0 }), sql)).toMatchObject(STAR.expected);
  const cached = await open({ inlineWork: 0 });
  await cached.query(sql);
  expect(await scanned(cached, sql)).toMatchObject({ ...STAR.expected, bytesRead: 0 });
});

test('a listing goes past its first page, and a changed object is noticed', async () => {
  for (let start = 0; start < 1050; start += 50)
    await Promise.all(Array.from({ length: 50 }, (_, i) => put(`many/_marker-${start + i}`, '')));
  await Promise.all(['a', 'b'].map((name) => put(`many/${name}.csv`, 'n\n1\n')));
  const db = await open();
  const sql = `SELECT sum(n)::INTEGER FROM '${ROOT}/many/*.csv'`;
  expect(await rowsOf(db, sql)).toEqual([[2]]);
  await put('many/b.csv', 'n\n9\n');
  expect(await rowsOf(db, sql)).toEqual([[10]]);
});

test('COPY writes objects, large ones in parts, and reads them back', async () => {
  const db = await open();
  const rows = "SELECT n, n % 3 AS part, repeat('x', 100) AS padding FROM generate_series(1, 120000) n";
  await db.query(`COPY (${rows}) TO '${ROOT}/out/large.csv'; COPY (${rows}) TO '${ROOT}/out/parts' (FORMAT parquet, PARTITION_BY (part));
    CREATE TABLE t (n INTEGER, part INTEGER, padding TEXT); COPY t FROM '${ROOT}/out/large.csv' (HEADER)`);
  for (const table of [`'${ROOT}/out/large.csv'`, `'${ROOT}/out/parts'`, 't'])
    expect(await rowsOf(db, `SELECT count(*), max(n) FROM ${table} WHERE part = 1`)).toEqual([[40000, 119998]]);
});

test('errors name the object, and no credential', async () => {
  const db = await open();
  await expect(db.query(`SELECT * FROM '${ROOT}/none.parquet'`)).rejects.toThrow(
    `${ROOT}/none.parquet: there is no such file`,
  );
  onTestFinished(() => void vi.unstubAllEnvs());
  vi.stubEnv('AWS_SECRET_ACCESS_KEY', 'wrong-secret');
  const error = await db.query(`SELECT * FROM '${ROOT}/ready'`).catch((thrown) => thrown);
  expect(error.message).toBe(`cannot read ${ROOT}/ready: the server answered 403`);
});
