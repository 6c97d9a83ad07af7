/**
 * Runs each `.sqltest` file on a database that holds `schema.sql`. Its records are separated by blank lines: comments
 * after `#`, a statement, and for a query `----` and the rows, or `----` and `error CODE`. The rows' order counts when
 * the statement has an ORDER BY outside parentheses.
 */
import { Database } from 'planisphere';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { FILES, isOrdered, read, recordsOf } from './records.js';

async function check(db, { sql, expected }) {
  const code = /^error (\w+)$/.exec(expected?.[0] ?? '')?.[1];
  if (code) return expect(db.query(sql)).rejects.toMatchObject({ code });
  const result = await db.query(sql);
  if (!expected) return;
  const rows = result.toText().map((row) => row.map((value) => value ?? 'NULL').join(' | '));
  expect(isOrdered(sql) ? rows : rows.sort()).toEqual(isOrdered(sql) ? expected : expected.toSorted());
}

describe.each([{ partitions: 1 }, { partitions: 3 }, { diskPartitions: 2 }])('%o', (options) => {
  describe.each(FILES)('%s', (file) => {
    let db;
    beforeAll(async () => {
      db = await Database.open({ threads: 1, ...options });
      await db.query(read('schema.sql'));
    });
    afterAll(() => db.close());
    for (const record of recordsOf(file)) test(record.sql, () => check(db, record));
  });
});
