import { expect, test } from 'vitest';
import { failureOf, openDatabase, rowsOf } from '../../test/open-database.js';

test('a system view is read like a table, by any statement, and stays out of the catalog', async () => {
  const db = await openDatabase();
  await db.query('SELECT 41');
  await db.query('CREATE TABLE kept AS SELECT sql, finished_at <= now() AS is_past FROM SYSTEM.Queries');
  expect(await rowsOf(db, 'SELECT * FROM kept')).toEqual([['SELECT 41', true]]);
  await db.query("CREATE VIEW answers AS SELECT sql FROM system.queries WHERE sql LIKE 'SELECT 4_'");
  await db.query('SELECT 42');
  expect(await rowsOf(db, 'SELECT * FROM answers ORDER BY 1')).toEqual([['SELECT 41'], ['SELECT 42']]);
  expect(await rowsOf(db, 'SHOW TABLES')).toEqual([['answers'], ['kept']]);
  expect((await rowsOf(db, 'DESCRIBE system.queries'))[0].slice(0, 2)).toEqual(['query_id', 'BIGINT']);
});

test('a misspelt view gets a suggestion, and a table of the same name wins', async () => {
  const db = await openDatabase();
  expect((await failureOf(db.query('SELECT * FROM system.querys'))).message).toContain('system.queries');
  await db.query('CREATE TABLE system.queries AS SELECT 7 AS own');
  expect(await rowsOf(db, 'SELECT * FROM system.queries')).toEqual([[7]]);
});
