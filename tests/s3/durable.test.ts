import { ListObjectsV2Command, S3Client } from '@aws-sdk/client-s3';
import { backup } from '@planisphere/database';
import { expect, test } from 'vitest';
import { made, newPath, NUMBERS, open, rowsOf } from '../durable/scratch.js';

const Bucket = process.env.S3_TEST_BUCKET;
if (!Bucket) throw new Error('Run these tests with npm run test:s3');
const client = new S3Client({ forcePathStyle: true });
const objectsIn = async (Prefix) => (await client.send(new ListObjectsV2Command({ Bucket, Prefix }))).Contents ?? [];

test('cells on S3 are read, backed up and collected, apart from those of other databases', async () => {
  const options = { cellStore: `s3://${Bucket}/durable/`, inlineWork: 0 };
  const [path, neighbour, copy] = [await made(NUMBERS, options), await made(NUMBERS, options), newPath()];
  expect(await objectsIn('durable/')).toHaveLength(6);
  await backup(path, copy);
  const db = await open(path);
  await db.query('DROP TABLE t');
  await db.close();
  expect(await objectsIn('durable/')).toHaveLength(3);
  for (const intact of [neighbour, copy])
    expect(await rowsOf(await open(intact), 'SELECT count(*), max(name) FROM t')).toEqual([[300, 'name 99']]);
});

test('a store that is not there makes no database, and one cannot be swapped for another', async () => {
  const path = newPath();
  await expect(open(path, { cellStore: 's3://no-such-bucket/x' })).rejects.toThrow('no-such-bucket');
  await open(path);
  await expect(open(path, { cellStore: `s3://${Bucket}/late` })).rejects.toThrow('keeps its cells in its own folder');
});
