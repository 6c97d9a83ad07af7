import { Database } from 'planisphere';
import { Catalog, optimize, planNodes } from 'planisphere/cascades';
import { checkAnswer, QUERY_NUMBERS, tpchQuery } from 'planisphere/tpch';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { Federation, planQuery } from '../examples/federation/federation.js';
import { query } from '../examples/interpreter/interpreter.js';
import { SCALE_FACTOR, SCHEMA, tpchData } from './tpch-data.js';

describe('the interpreter', () => {
  let catalog, tables;
  beforeAll(async () => {
    const data = await tpchData();
    [catalog, tables] = [Catalog.fromSql(SCHEMA, data.statistics), data.tables];
  });

  test.each(QUERY_NUMBERS)('answers TPC-H Q%i', async (number) => {
    const { sql } = tpchQuery(number, { scaleFactor: SCALE_FACTOR });
    const rows = (await query(sql, catalog, tables)).map((row) => row.map((value) => value?.toString() ?? null));
    const inexact = optimize(sql, { catalog }).outputs.map(({ column }) => column.type.kind === 'double');
    expect(checkAnswer(number, SCALE_FACTOR, { rows, inexact })).toBeUndefined();
  });

  test.each([
    [
      'SELECT a, a IN (SELECT b FROM t) FROM t ORDER BY a',
      [
        [1, null],
        [2, true],
        [null, null],
      ],
    ],
    [
      'SELECT x.a, y.b FROM t x FULL JOIN t y ON x.a = y.b WHERE x.a = 1 OR y.b > 0 ORDER BY 1',
      [
        [1, null],
        [2, 2],
        [null, 3],
      ],
    ],
    ['SELECT a FROM t UNION SELECT b FROM t ORDER BY 1 DESC LIMIT 2', [[null], [3]]],
    [
      "SELECT string_agg(a::text, '' ORDER BY a DESC), count(DISTINCT a / 5), sum(a) FILTER (WHERE b = 3) FROM t",
      [['21', 1, 2]],
    ],
  ])('%s', async (sql, rows) => {
    const objects = [{ a: 1, b: 2 }, { a: 2, b: 3 }, {}];
    expect(await query(sql, Catalog.fromSql('CREATE TABLE t (a INT, b INT)'), new Map([['t', objects]]))).toEqual(rows);
  });

  test('is not given a plan with an operator that it lacks', () => {
    expect(() => query('SELECT rank() OVER (ORDER BY r_name) FROM region', catalog, tables)).toThrow(/Window/);
  });
});

describe('the federation', () => {
  let db;
  beforeAll(async () => {
    db = await Database.open({ threads: 1 });
    await db.query(`
      CREATE TABLE products AS SELECT * FROM (VALUES (1, 'books'), (2, 'books'), (3, 'games')) AS v(id, category);
      CREATE TABLE sales (customer INTEGER, product INTEGER, amount DECIMAL(10, 2));
      INSERT INTO sales VALUES (7, 1, 10), (7, 2, 5.5), (8, 1, 20), (9, 3, 99), (404, 1, 1), (NULL, 1, 3)`);
  });
  afterAll(() => db.close());

  async function run(sql) {
    const calls = { statements: [], ids: [] };
    const plan = planQuery(sql);
    const rows = await new Federation({
      warehouse: async (statement) => (calls.statements.push(statement), (await db.query(statement)).rows()),
      customer: async (id) => (calls.ids.push(id), id < 100 ? { id, name: `Customer ${id}` } : undefined),
    }).run(plan);
    return { operators: planNodes(plan.root).map((node) => node.operator), rows, ...calls };
  }

  test('sends a join and an aggregate to the warehouse, and probes the service by id', async () => {
    const { operators, rows, statements, ids } = await run(`
      SELECT c.name, sum(s.amount) AS spent
      FROM sales s JOIN products p ON p.id = s.product JOIN crm.customers c ON c.id = s.customer
      WHERE p.category = 'books' GROUP BY c.id, c.name ORDER BY spent DESC`);
    expect(rows).toEqual([
      ['Customer 8', '20.00'],
      ['Customer 7', '15.50'],
    ]);
    expect(operators).toContain('LookupJoin');
    expect(statements).toHaveLength(1);
    for (const part of ['sum(', 'sales AS s', 'products AS p', 'GROUP BY']) expect(statements[0]).toContain(part);
    expect(ids.toSorted((a, b) => a - b)).toEqual([7, 8, 404]);
  });

  test('asks the service for constant ids', async () => {
    const { rows, statements } = await run("SELECT name FROM crm.customers WHERE id IN (1, 2, 500) AND name LIKE '%2'");
    expect({ rows, statements }).toEqual({ rows: [['Customer 2']], statements: [] });
  });

  test.each(['id IN (SELECT customer FROM sales)', 'EXISTS (SELECT FROM sales WHERE customer = id)'])(
    'takes each id once from %s',
    async (condition) => {
      const { rows } = await run(`SELECT id FROM crm.customers WHERE ${condition} ORDER BY id`);
      expect(rows).toEqual([[7], [8], [9]]);
    },
  );

  test('never scans the service', () => {
    expect(() => planQuery('SELECT count(*) FROM crm.customers')).toThrow(/crm\.customers.*id/);
    const unequal =
      'SELECT id FROM crm.customers WHERE EXISTS (SELECT FROM sales WHERE customer = id AND product < id)';
    expect(() => planQuery(unequal)).toThrow('required key');
  });
});
