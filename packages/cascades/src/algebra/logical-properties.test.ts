import { expect, test } from 'vitest';
import { bindSql } from '../binder/bind.js';
import { Catalog } from '../catalog/catalog.js';
import { ColumnSet } from './column-set.js';
import { IdSource } from './id-source.js';
import { propertiesOf } from './logical-properties.js';

const catalog = Catalog.fromSql(`
  CREATE TABLE p (id INTEGER PRIMARY KEY, code INTEGER UNIQUE, x INTEGER);
  CREATE TABLE q (id INTEGER PRIMARY KEY, p_id INTEGER, y INTEGER NOT NULL);
`);

function bound(sql) {
  const { plan, outputs } = bindSql(sql, { catalog, ids: new IdSource() });
  return { properties: propertiesOf(plan), columns: outputs.map((output) => output.column) };
}

test.each([
  [true, 'SELECT id FROM p'],
  [false, 'SELECT code FROM p'],
  [true, 'SELECT code FROM p WHERE code > 0'],
  [true, 'SELECT x FROM p WHERE id = 1'],
  [true, 'SELECT q.id FROM p JOIN q ON p.id = p_id'],
  [false, 'SELECT p.id FROM p JOIN q ON p.id = p_id'],
  [true, 'SELECT q.id FROM q LEFT JOIN p ON code = p_id'],
  [false, 'SELECT q.id FROM p LEFT JOIN q ON p.id = p_id'],
  [true, 'SELECT p.id, q.id FROM p LEFT JOIN q ON x = y'],
  [false, 'SELECT p.id FROM p FULL JOIN q ON p.id = q.id'],
  [true, 'SELECT x FROM p GROUP BY x, x + 1'],
  [true, 'SELECT x, row_number() OVER (PARTITION BY x) FROM p'],
  [false, 'SELECT x, rank() OVER (PARTITION BY x) FROM p'],
  [false, 'SELECT id FROM p UNION ALL SELECT id FROM q'],
])('the columns are a key: %s, %s', (expected, sql) => {
  const { properties, columns } = bound(sql);
  expect(properties.isKey(ColumnSet.of(columns))).toBe(expected);
});

test.each([
  [true, 'SELECT p.id, x FROM p, q'],
  [true, 'SELECT p_id, x FROM p JOIN q ON p.id = p_id'],
  [true, 'SELECT p.id, x FROM q LEFT JOIN p ON x = y'],
  [false, 'SELECT y, k FROM q LEFT JOIN (SELECT id, 1 AS k FROM p) s ON s.id = p_id'],
  [false, 'SELECT x, k FROM q LEFT JOIN (SELECT x, coalesce(x, 0) AS k FROM p) s ON TRUE'],
  [false, 'SELECT x, x + random() FROM p'],
])('the first column determines the second: %s, %s', (expected, sql) => {
  const { properties, columns } = bound(sql);
  expect(properties.determinedBy(ColumnSet.ofId(columns[0].id)).has(columns[1].id)).toBe(expected);
});

test.each([
  [true, 'SELECT x FROM p WHERE x + 1 > 0 OR x < -5'],
  [false, 'SELECT x FROM p WHERE x > 0 OR id > 0'],
  [false, 'SELECT y FROM p LEFT JOIN q ON p.id = p_id'],
  [true, 'SELECT max(y) FROM q GROUP BY p_id'],
  [false, 'SELECT max(y) FROM q'],
  [true, 'SELECT coalesce(x, id) FROM p'],
])('the column holds no NULL: %s, %s', (expected, sql) => {
  const { properties, columns } = bound(sql);
  expect(properties.notNull.has(columns[0].id)).toBe(expected);
});
