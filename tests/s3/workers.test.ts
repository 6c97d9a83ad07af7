import { openRig } from '../workers/hosts.js';
import { ListObjectsV2Command, S3Client } from '@aws-sdk/client-s3';
import { expect, test } from 'vitest';

const { S3_TEST_BUCKET: Bucket } = process.env;

async function kindsOfObjectsIn(Prefix) {
  const { Contents = [] } = await new S3Client({ forcePathStyle: true }).send(
    new ListObjectsV2Command({ Bucket, Prefix }),
  );
  return new Set(Contents.map(({ Key }) => Key.split(/[./]/).at(-1)));
}

test('hosts read stored and external tables from S3, and the front end leaves nothing there', async () => {
  const file = `s3://${Bucket}/hosts/names.parquet`;
  const rig = await openRig(
    `CREATE TABLE t AS SELECT n AS id, n % 7 AS k FROM generate_series(1, 100000) AS n;
     COPY (SELECT n AS k, 'name ' || n AS name FROM generate_series(0, 6) AS n) TO '${file}'`,
    { store: `s3://${Bucket}/hosts/store/` },
  );
  const sql = `SELECT name, sum(id) FROM t JOIN '${file}' USING (k) GROUP BY name ORDER BY name`;
  expect(await rig.expectAgreement(sql)).toHaveLength(7);
  await rig.db.query('DELETE FROM t WHERE k = 3');
  expect(await rig.expectAgreement(sql)).toHaveLength(6);
  expect(await kindsOfObjectsIn('hosts/store/')).toEqual(new Set(['lease', 'table', 'arrow']));
  await rig.data.close();
  expect(await kindsOfObjectsIn('hosts/store/')).toEqual(new Set());
});
