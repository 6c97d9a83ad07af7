/**
 * Runs each `.sqltest` file on a database that holds `schema.sql`. Its records are separated by blank lines: comments
 * after `#`, a statement, and for a query `----` and the rows, or `----` and `error CODE`. The rows' order counts when
 * the statement has an ORDER BY outside parentheses.
 */
import { readdirSync, readFileSync } from 'node:fs';
import { Database } from 'planisphere';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';

const FOLDER = new URL('.', import.meta.url);
const read = (file) => readFileSync(new URL(file, FOLDER), 'utf8').replaceAll('\r', '');

function recordsOf(file) {
  return read(file)
    .trim()
    .split('\n\n')
    .map((record) => {
      const lines = record.split('\n').filter((line) => !line.startsWith('#'));
      const divider = lines.indexOf('----');
      if (divider < 0) return { sql: lines.join('\n') };
      return { sql: lines.slice(0, divider).join('\n'), expected: lines.slice(divider + 1) };
    });
}

function isOrdered(sql) {
  const outer = sql.replace(/\([^()]*\)/g, '');
  return outer === sql ? sql.includes('ORDER BY') : isOrdered(outer);
}

async function check(db, { sql, expected }) {
  const code = /^error (\w+)$/.exec(expected?.[0] ?? '')?.[1];
  if (code) return expect(db.query(sql)).rejects.toMatchObject({ code });
  const result = await db.query(sql);
  if (!expected) return;
  const rows = result.toText().map((row) => row.map((value) => value ?? 'NULL').join(' | '));
  expect(isOrdered(sql) ? rows : rows.sort()).toEqual(isOrdered(sql) ? expected : expected.toSorted());
}

describe.each([1, 3])('%i partitions', (partitions) => {
  describe.each(readdirSync(FOLDER).filter((file) => file.endsWith('.sqltest')))('%s', (file) => {
    let db;
    beforeAll(async () => {
      db = await Database.open({ threads: 1, partitions });
      await db.query(read('schema.sql'));
    });
    afterAll(() => db.close());
    for (const record of recordsOf(file)) test(record.sql, () => check(db, record));
  });
});
