import { describe, expect, test } from 'vitest';
import { IdSource } from '../algebra/id-source.js';
import { propertiesOf } from '../algebra/logical-properties.js';
import { inputsOf, scalarsOf } from '../algebra/plan-structure.js';
import { Catalog } from '../catalog/catalog.js';
import { printScalar } from '../scalar/print.js';
import { operandsOf } from '../scalar/traversal.js';
import { typeName } from '../types/type-name.js';
import { bindSql } from './bind.js';

const catalog = Catalog.fromSql(`
  CREATE TABLE Items (Id INTEGER PRIMARY KEY, Label VARCHAR(9), price DECIMAL(8, 2), sold DATE);
  CREATE TABLE shop.stock (id BIGINT, amount SMALLINT);
  CREATE VIEW cheap AS SELECT id, label FROM items WHERE price < 5;
`);

function bind(sql, parameters = []) {
  const query = bindSql(sql, { catalog, ids: new IdSource(), parameters });
  expect(propertiesOf(query.plan).outer.isEmpty).toBe(true);
  return query;
}

function shape(plan) {
  const inputs = inputsOf(plan);
  return inputs.length > 0 ? `${plan.kind}(${inputs.map(shape).join(', ')})` : plan.kind;
}

const sum = (numbers) => numbers.reduce((a, b) => a + b, 0);
const scalarSize = (scalar) => 1 + sum(operandsOf(scalar).map(scalarSize)) + (scalar.plan ? planSize(scalar.plan) : 0);
const planSize = (plan) => 1 + sum(scalarsOf(plan).map(scalarSize)) + sum(inputsOf(plan).map(planSize));

describe('outputs', () => {
  test.each([
    ['SELECT ID, label AS "a b" FROM items', 'Id INTEGER, a b VARCHAR(9)'],
    ['SELECT count(*), 1 + 1, max(price)::int FROM items', 'count BIGINT, ?column? INTEGER, max INTEGER'],
    ["SELECT 1::bigint, DATE '2020-01-01', NULL, 'a'", 'int8 BIGINT, date DATE, ?column? TEXT, ?column? TEXT'],
    ['SELECT CASE WHEN true THEN 1 END, EXISTS (SELECT 1), (SELECT 1 AS x)', 'case INTEGER, exists BOOLEAN, x INTEGER'],
    ['SELECT * FROM cheap JOIN shop.stock USING (id)', 'Id BIGINT, Label VARCHAR(9), amount SMALLINT'],
    ['SELECT stock.id, shop.stock.amount FROM shop.stock', 'id BIGINT, amount SMALLINT'],
    ['SELECT * FROM public.cheap c(key)', 'key INTEGER, Label VARCHAR(9)'],
    ["VALUES (1, NULL), (2.5, DATE '2020-01-01')", 'column1 DECIMAL(11,1), column2 DATE'],
    ["SELECT NULL AS a, '1' AS b UNION SELECT sold, id FROM items", 'a DATE, b INTEGER'],
    ['SELECT * FROM generate_series(1, 3) WITH ORDINALITY g', 'g INTEGER, ordinality BIGINT'],
    ["SELECT price::numeric, '1.250'::numeric FROM items", 'price DECIMAL(8,2), numeric DECIMAL(4,3)'],
    ['WITH RECURSIVE r(n) AS (SELECT 1 UNION SELECT n + id FROM r, shop.stock) TABLE r', 'n BIGINT'],
  ])('%s', (sql, expected) => {
    const { outputs } = bind(sql);
    expect(outputs.map(({ name, column }) => `${name} ${typeName(column.type)}`).join(', ')).toBe(expected);
  });
});

describe('operators', () => {
  test.each([
    ['SELECT id FROM items ORDER BY price', 'scan'],
    [
      'SELECT id FROM items UNION SELECT id FROM items UNION SELECT id FROM items',
      'aggregate(unionAll(scan, scan, scan))',
    ],
    ['SELECT 1 FROM cheap a, cheap b', 'share(filter(scan), project(join(sharedScan, sharedScan)))'],
    ['WITH unread AS (SELECT 1) SELECT id FROM items', 'scan'],
    ['WITH RECURSIVE r AS (VALUES (1) UNION ALL VALUES (2)) TABLE r', 'share(unionAll(values, values), sharedScan)'],
    ['SELECT id FROM items GROUP BY GROUPING SETS ((id))', 'aggregate(scan)'],
    ['SELECT id FROM items GROUP BY ROLLUP (id)', 'groupingSets(scan)'],
    ['SELECT DISTINCT ON (sold) id FROM items', 'filter(window(scan))'],
    ['SELECT rank() OVER w, sum(id) OVER w FROM items WINDOW w AS (ORDER BY id + 1)', 'window(project(scan))'],
    ['SELECT (SELECT max(i.id)) FROM items i', 'project(aggregate(scan))'],
  ])('%s', (sql, expected) => {
    expect(shape(bind(sql).plan)).toBe(expected);
  });
});

describe('conditions leave a column uncast where they can', () => {
  test.each([
    ['price > 5', [], 'price > 5.00'],
    ['id IN (1, 2.0, 1, 3)', [], 'Id IN (1, 2, 3)'],
    ["id = ANY ('{4, 5}')", [], 'Id IN (4, 5)'],
    ['id = ANY ($1)', [[4, 5]], 'Id IN (4, 5)'],
    ['sold = $1', ['2020-02-03'], "sold = DATE '2020-02-03'"],
  ])('%s', (condition, parameters, expected) => {
    const { plan } = bind(`SELECT id FROM items WHERE ${condition}`, parameters);
    expect(plan.conditions.map((scalar) => printScalar(scalar))).toEqual([expected]);
  });
});

describe('an operand that is used twice does not double the plan at each level', () => {
  test.each([
    ['NULLIF', (inner) => `nullif(${inner}, 1)`],
    ['BETWEEN', (inner) => `(${inner} BETWEEN 0 AND 1)::int`],
    ['CASE', (inner) => `CASE ${inner} WHEN 1 THEN 2 WHEN 2 THEN 1 END`],
    ['IN', (inner) => `(${inner} IN (id, id + 1))::int`],
    ['subqueries', (inner) => `((SELECT ${inner}) BETWEEN 0 AND 1)::int`],
  ])('%s', (_, wrap) => {
    const nested = Array.from({ length: 40 }).reduce(wrap, 'id');
    expect(planSize(bind(`SELECT ${nested} FROM items GROUP BY id`).plan)).toBeLessThan(10_000);
  });
});

test('a scan reads only the columns that the query names', () => {
  expect(bind('SELECT sold FROM items').plan.columns.map(({ position }) => position)).toEqual([3]);
});
