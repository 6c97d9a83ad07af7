import { PassThrough } from 'node:stream';
import { text } from 'node:stream/consumers';
import { Database } from '@planisphere/database';
import { afterAll, expect, test } from 'vitest';
import { Session } from './session.js';

const db = await Database.open({ threads: 1 });
afterAll(() => db.close());

async function print(sql, settings) {
  const [output, messages] = [new PassThrough(), new PassThrough()];
  const printed = Promise.all([text(output), text(messages)]);
  await new Session(db, output, messages, settings).execute(sql, undefined);
  output.end();
  messages.end();
  return printed;
}

const MIXED = `SELECT * FROM (VALUES (1, '日本', 1.50, true), (200, 'a"b,c', NULL, false)) AS t (n, word, price, ok)`;

test.each([
  [
    'table',
    MIXED,
    '   n | word  | price | ok\n-----+-------+-------+----\n   1 | 日本  |  1.50 | t\n 200 | a"b,c |  NULL | f\n(2 rows)\n',
  ],
  ['table', 'SELECT chr(27) || chr(10) AS x', ' x\n--------\n \\x1b\\n\n(1 row)\n'],
  ['table', 'CREATE TABLE made (x INTEGER)', 'CREATE TABLE\n'],
  ['table', 'INSERT INTO made VALUES (1), (2)', 'INSERT 2\n'],
  ['csv', 'DROP TABLE made', ''],
  ['csv', MIXED, 'n,word,price,ok\n1,日本,1.50,t\n200,"a""b,c",,f\n'],
  ['csv', "SELECT '' AS a, -1 AS b, '-1.5' AS c", 'a,b,c\n"",-1,-1.5\n'],
  [
    'json',
    MIXED,
    '[{"n":1,"word":"日本","price":"1.50","ok":true},\n {"n":200,"word":"a\\"b,c","price":null,"ok":false}]\n',
  ],
  ['json', "SELECT 1 AS a, 'NaN'::DOUBLE PRECISION AS a, 3 AS __proto__", '[{"a":1,"a_1":"NaN","__proto__":3}]\n'],
  ['json', 'SELECT 1 WHERE false', '[]\n'],
])('as %s, %s', async (format, sql, expected) => {
  expect(await print(sql, { format })).toEqual([expected, '']);
});

test('CSV keeps a formula from running and says so, unless it is verbatim', async () => {
  const sql = "SELECT '=1+2' AS x";
  expect(await print(sql, { format: 'csv' })).toEqual(["x\n'=1+2\n", expect.stringContaining('--verbatim')]);
  expect(await print(sql, { format: 'csv', verbatim: true })).toEqual(['x\n=1+2\n', '']);
});

test('a long result is printed whole, or cut with a notice', async () => {
  const sql = 'SELECT n FROM generate_series(1, 5000) AS t (n) ORDER BY n';
  const [json] = await print(sql, { format: 'json' });
  expect(JSON.parse(json)).toEqual(Array.from({ length: 5000 }, (_, index) => ({ n: index + 1 })));
  const [table] = await print(sql, { format: 'table', maxRows: 2 });
  expect(table).toMatch(/ 1\n 2\n\(5,000 rows, the first 2 shown/);
});
