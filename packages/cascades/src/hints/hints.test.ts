import { expect, test } from 'vitest';
import { hintComment, optimize, renderPlan } from '../index.js';
import { shapeOf, SHOP as catalog } from '../search/shop.fixture.js';

const SQL = `SELECT total, name, low FROM orders o, customers c, regions r WHERE customer = c.id AND region = r.id AND low = 1`;
const hinted = (hints, options = {}) => optimize(`/*+ ${hints} */ ${SQL}`, { catalog, ...options });

test.each([
  ['', 'HashJoin(orders, HashJoin(customers, regions))'],
  ['Leading(o c r)', 'HashJoin(HashJoin(orders, customers), regions)'],
  ['Leading(("R" (c o)))', 'HashJoin(regions, HashJoin(customers, orders))'],
  ['MergeJoin(c r)', 'HashJoin(orders, MergeJoin(Sort(customers), Sort(regions)))'],
  ['nestloop(o, c) SeqScan(r)', 'HashJoin(NestedLoopJoin(orders, customers), regions)'],
  ['NoHashJoin(c r)', 'HashJoin(orders, NestedLoopJoin(customers, regions))'],
  ['Rows(c r #1e9)', 'HashJoin(HashJoin(orders, customers), regions)'],
  ['Rows(o *0.00001)', 'HashJoin(HashJoin(customers, orders), regions)'],
])('%s is met', (hints, shape) => {
  const plan = hinted(hints);
  expect(shapeOf(plan.root)).toBe(shape);
  expect(plan.hints.filter((hint) => !hint.met)).toEqual([]);
});

test('Leading is met past the budget', () => {
  expect(hinted('Leading(o c r)', { budget: 0 }).hints).toEqual([{ hint: 'Leading(o c r)', met: true }]);
});

test.each([
  ['Broadcast(o)', 'Broadcast(orders)'],
  ['Shuffle(c r)', 'Hash(HashJoin(customers, regions))'],
])('%s moves that input', (hints, part) => {
  expect(shapeOf(hinted('', { partitions: 4 }).root)).not.toContain(part);
  expect(shapeOf(hinted(hints, { partitions: 4 }).root)).toContain(part);
});

test.each([
  ['Leading(o r c)', 'no valid plan does this'],
  ['Broadcast(o)', 'no valid plan does this'],
  ['HashJoin(o x)', 'the plan reads nothing named "x"'],
  ['HashJion(o c)', 'did you mean "HashJoin"?'],
  ['HashJoin(o c', 'expected aliases in parentheses'],
  ['Leading((o c r))', 'expected two or more aliases, or nested pairs'],
  ['Rows(o c 5)', 'expected aliases, then #n'],
  ['Rows(o r #5)', 'no step joins just these'],
])('%s is reported, and the query still has a plan', (hint, reason) => {
  const plan = hinted(hint);
  expect(plan.hints).toEqual([{ hint, met: false, reason: expect.stringContaining(reason) }]);
  expect(renderPlan(plan)).toContain(`Hint ${hint} is not met`);
});

test('of two hints that conflict, one is met', () => {
  expect(hinted('Leading(o c) Leading(c r)').hints.filter((hint) => hint.met)).toHaveLength(1);
});

test.each([
  ['EXPLAIN (ANALYZE) SELECT /*+ a */ 1', ' a '],
  ['/* a */ SELECT 1', undefined],
  ["SELECT '/*+ a */'", undefined],
])('the hints of %s are %s', (sql, hints) => {
  expect(hintComment(sql)).toBe(hints);
});
