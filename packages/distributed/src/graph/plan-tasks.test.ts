import { Catalog, optimize } from '@planisphere/cascades';
import { expect, test } from 'vitest';
import { planTasks } from './plan-tasks.js';

const catalog = Catalog.fromSql('CREATE TABLE t (id INTEGER, k INTEGER, x FLOAT8) DISTRIBUTED BY (id)', {
  t: { rows: 1e7 },
});
const templatesOf = (sql, partitions = 4) => planTasks(optimize(sql, { catalog, partitions })).graph.templates;
const SHARE = 'WITH s AS MATERIALIZED (SELECT id, k FROM t) SELECT id FROM s UNION ALL SELECT k FROM s';

test('one partition is one task', () => {
  expect(templatesOf(SHARE, 1)).toMatchObject([{ tasks: 1, inputs: [], tables: ['t'] }]);
});

test('a share is read where it was stored', () => {
  expect(templatesOf(SHARE)).toMatchObject([
    { tasks: 4, inputs: [], tables: ['t'] },
    { tasks: 4, inputs: [{ template: 0, from: 'same' }], tables: [] },
    { tasks: 1, inputs: [{ template: 1, from: 'all' }] },
  ]);
});

test('the rounds of a recursion stay in one task', () => {
  const templates = templatesOf(`
    WITH RECURSIVE r (n) AS (
      SELECT 1 UNION (WITH last AS MATERIALIZED (SELECT n FROM r) SELECT k FROM t JOIN last ON id = n)
    ) SELECT n FROM r`);
  expect(templates.map(({ tasks }) => tasks)).toEqual([4, 1]);
});

test.each([
  ['SELECT k, sum(id) FROM t GROUP BY k', false],
  ['SELECT k, sum(x) FROM t GROUP BY k', true],
  ['SELECT id FROM t WHERE random() < 0.5', true],
  ['SELECT id FROM t LIMIT 5', true],
])('%s may vary between attempts: %s', (sql, varies) => {
  expect(templatesOf(sql).some((template) => template.varies)).toBe(varies);
});
