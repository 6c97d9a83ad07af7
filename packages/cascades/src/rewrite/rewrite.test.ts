import { describe, expect, test } from 'vitest';
import { IdSource } from '../algebra/id-source.js';
import { inputsOf } from '../algebra/plan-structure.js';
import { printLogicalPlan } from '../algebra/print-plan.js';
import { bindSql } from '../binder/bind.js';
import { Catalog } from '../catalog/catalog.js';
import { rewrite } from './rewrite.js';

const catalog = Catalog.fromSql('CREATE TABLE t (a INTEGER, b INTEGER)');

function rewritten(sql, options = {}) {
  const ids = new IdSource();
  return rewrite(bindSql(sql, { catalog, ids }), { ids, ...options }).plan;
}

describe("a user's rule", () => {
  const dropLimit = { name: 'DropLimit', on: ['limit'], apply: (plan) => plan.input };

  test('fires, and its result is normalized', () => {
    const plan = rewritten('SELECT a FROM (SELECT a FROM t WHERE a > 1 LIMIT 5) s WHERE a < 9', { rules: [dropLimit] });
    expect(printLogicalPlan(plan)).toBe('filter a > 1, a < 9\n  scan t (a)');
  });

  test('can be disabled by name', () => {
    const plan = rewritten('SELECT a FROM t LIMIT 5', { rules: [dropLimit], disabledRules: ['DropLimit'] });
    expect(plan.kind).toBe('limit');
  });

  test('is named when it loses a column', () => {
    const dropProject = { name: 'DropProject', on: ['project'], apply: (plan) => plan.input };
    expect(() => rewritten('SELECT a + 1 FROM t', { rules: [dropProject] })).toThrow(
      /DropProject lost an output column/,
    );
  });

  test.each([
    ['in place', { on: ['join'], apply: (plan) => ({ ...plan, left: plan.right, right: plan.left }) }],
    [
      'downwards',
      { on: ['scan'], apply: (plan) => ({ kind: 'limit', input: plan, orderBy: [], offset: 1, count: null }) },
    ],
  ])('is stopped and named when it loops %s', (_, rule) => {
    expect(() => rewritten('SELECT * FROM t x, t y', { rules: [{ name: 'Restless', ...rule }] })).toThrow(
      /kept firing: Restless/,
    );
  });
});

describe('a large statement is rewritten to a plan of proportionate size', () => {
  const list = (length, item, separator) => Array.from({ length }, (_, i) => item(i)).join(separator);
  const sizeOf = (plan) => inputsOf(plan).reduce((size, input) => size + sizeOf(input), 1);
  const chain = (length, step) =>
    `WITH c0 AS (SELECT a FROM t), ${list(length, (i) => `c${i + 1} ${step(`c${i}`)}`, ', ')} SELECT a FROM c${length}`;

  test.each([
    ['OR terms', 2, `SELECT a FROM t WHERE ${list(5000, (i) => `(a > ${i} AND b < ${i})`, ' OR ')}`],
    ['equalities', 2, `SELECT a FROM t WHERE ${list(5000, (i) => `a = ${i}`, ' OR ')}`],
    ['AND terms', 2, `SELECT a FROM t WHERE ${list(5000, (i) => `a <> ${i}`, ' AND ')}`],
    [
      'joins',
      1500,
      `SELECT t0.b FROM t t0 ${list(499, (i) => `JOIN t t${i + 1} ON t${i + 1}.a = t${i}.a`, ' ')} WHERE t250.a = 1`,
    ],
    [
      'comma joins',
      1000,
      `SELECT t0.b FROM ${list(500, (i) => `t t${i}`, ', ')} WHERE ${list(499, (i) => `t${i + 1}.a = t${i}.b`, ' AND ')}`,
    ],
    [
      'outer joins',
      1000,
      `SELECT t0.b FROM t t0 ${list(300, (i) => `LEFT JOIN t t${i + 1} ON t${i + 1}.a = t${i}.b`, ' ')} WHERE t300.b = 1`,
    ],
    [
      'union arms',
      4000,
      `SELECT * FROM (${list(1000, (i) => `SELECT a + ${i} AS a FROM t`, ' UNION ALL ')}) u WHERE a > 1`,
    ],
    [
      'subqueries',
      1500,
      `SELECT ${list(200, (i) => `(SELECT count(*) FROM t y WHERE y.a = x.a AND y.b = ${i})`, ', ')} FROM t x`,
    ],
    [
      'subqueries with domains',
      1000,
      `SELECT ${list(60, (i) => `(SELECT count(*) FROM t y WHERE y.a > x.a + ${i})`, ', ')} FROM t x`,
    ],
    [
      'a chain of common tables',
      3000,
      chain(
        300,
        (c) =>
          `AS (SELECT x.a FROM ${c} x JOIN t y ON x.a = y.a LEFT JOIN t z ON z.a = y.b GROUP BY x.a HAVING count(*) > 0)`,
      ),
    ],
    ['doubling common tables', 200, chain(30, (c) => `AS (SELECT x.a FROM ${c} x JOIN ${c} y ON x.a = y.a)`)],
    [
      'doubling unions',
      5000,
      chain(30, (c) => `AS NOT MATERIALIZED (SELECT a FROM ${c} UNION ALL SELECT a FROM ${c})`),
    ],
    ['doubling expressions', 50, `${chain(40, (c) => `AS (SELECT a + a AS a FROM ${c})`)} WHERE a > 1`],
  ])('%s', (_, mostOperators, sql) => {
    expect(sizeOf(rewritten(sql))).toBeLessThanOrEqual(mostOperators);
  });
});
