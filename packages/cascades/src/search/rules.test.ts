import { describe, expect, test } from 'vitest';
import { costModels, optimize, timeModel } from '../index.js';
import { shapeOf, SHOP } from './shop.fixture.js';

const planned = (sql, options) => shapeOf(optimize(sql, { catalog: SHOP, ...options }).root);

describe('on one partition', () => {
  test.each([
    [
      'the smaller side is held',
      'SELECT * FROM customers c JOIN orders ON customer = c.id',
      'HashJoin(orders, customers)',
    ],
    [
      'even if it is preserved',
      'SELECT * FROM customers c LEFT JOIN orders ON customer = c.id',
      'HashJoin:right(orders, customers)',
    ],
    [
      'or tested',
      'SELECT * FROM customers WHERE id IN (SELECT customer FROM orders)',
      'HashJoin:rightSemi(orders, customers)',
    ],
    [
      'NOT IN hashes',
      'SELECT * FROM visits WHERE customer NOT IN (SELECT customer FROM orders)',
      'Filter(HashJoin:mark(visits, orders))',
    ],
    ['bounds are searched', 'SELECT * FROM regions JOIN orders ON total > low', 'RangeJoin(orders, regions)'],
    [
      'but not against one row',
      'SELECT * FROM orders WHERE total > (SELECT max(low) FROM regions)',
      'NestedLoopJoin(orders, HashAggregate(regions))',
    ],
    ['other conditions loop', 'SELECT * FROM regions JOIN orders ON total <> low', 'NestedLoopJoin(orders, regions)'],
    ['sorted groups stream', 'SELECT order_id, sum(price) FROM items GROUP BY 1 ORDER BY 1', 'StreamAggregate(items)'],
    ['others hash', 'SELECT product, sum(price) FROM items GROUP BY 1 ORDER BY 1', 'Sort(HashAggregate(items))'],
    [
      'a stored order needs no sort',
      'SELECT * FROM orders o JOIN customers c ON customer = c.id ORDER BY o.id',
      'HashJoin(orders, customers)',
    ],
    ['its reverse does', 'SELECT * FROM orders ORDER BY id DESC', 'Sort(orders)'],
    ['the first rows are kept', 'SELECT * FROM orders ORDER BY total LIMIT 5', 'TopN(orders)'],
    ['or sliced, if in order', 'SELECT * FROM orders ORDER BY id LIMIT 5', 'Limit(orders)'],
    ['totals of partitions need no sort', 'SELECT count(*) OVER (PARTITION BY price) FROM items', 'HashWindow(items)'],
    [
      'running totals do',
      'SELECT count(*) OVER (PARTITION BY price ROWS 1 PRECEDING) FROM items',
      'Window(Sort(items))',
    ],
    [
      'a window keeps its order',
      'SELECT customer, rank() OVER (PARTITION BY customer ORDER BY total) FROM orders ORDER BY 1 DESC',
      'Window(Sort(orders))',
    ],
    [
      'a many-to-many join is aggregated first',
      'SELECT count(*), sum(total) FROM orders JOIN visits USING (customer)',
      /^HashAggregate\(HashJoin\(HashAggregate\(\w+\), HashAggregate\(\w+\)\)\)$/,
    ],
    [
      'and so is the optional side of an outer join',
      'SELECT name, count(total) FROM customers c LEFT JOIN orders ON customer = c.id GROUP BY c.id',
      /^HashJoin:\w+\(.*HashAggregate\(orders\)/,
    ],
    [
      'and again above, if the join leaves several rows in a group',
      'SELECT region, count(total) FROM customers c LEFT JOIN orders ON customer = c.id GROUP BY region',
      /^HashAggregate\(.*HashAggregate\(orders\)/,
    ],
    [
      'but not for a median',
      'SELECT percentile_cont(0.5) WITHIN GROUP (ORDER BY total) FROM orders JOIN visits USING (customer)',
      'HashAggregate(HashJoin(visits, orders))',
    ],
    [
      'nor beneath a selective join',
      "SELECT sum(total) FROM orders JOIN customers c ON customer = c.id WHERE name = 'Ada'",
      'HashAggregate(HashJoin(orders, customers))',
    ],
  ])('%s', (_, sql, shape) => {
    expect(planned(sql)).toEqual(typeof shape === 'string' ? shape : expect.stringMatching(shape));
  });
});

test.each([
  ['two sorted keys', 'order_id = id', 'MergeJoin'],
  ['two sorted keys beside others', 'order_id = id AND price = total', 'HashJoin'],
  ['one sorted key', 'product = id', 'HashJoin'],
])('where hashing is dear, a join on %s (%s) is a %s', (_, condition, operator) => {
  const costModel = timeModel({ hashBuild: 100, hashProbe: 100 });
  expect(planned(`SELECT * FROM orders JOIN items ON ${condition}`, { costModel })).toContain(operator);
});

describe("a join's filter", () => {
  const sql = (name) => `SELECT * FROM customers c, (SELECT customer, max(total) FROM orders GROUP BY 1) o
    WHERE customer = c.id AND ${name}`;
  const costs = (query, costModel) => {
    const { root } = optimize(query, { catalog: SHOP, costModel });
    return [root.cost, root.children[0].cost];
  };

  test('saves most of the work beneath it', () => {
    const [join, grouping] = costs(sql('region = 1'));
    expect(join).toBeLessThan(grouping / 2);
  });

  test.each([
    ['if it keeps every row', sql('true'), 'default'],
    ['under a model without fixed costs', sql('region = 1'), (step) => costModels.default(step)],
  ])('saves nothing %s', (_, query, costModel) => {
    const [join, input] = costs(query, costModel);
    expect(join).toBeGreaterThan(input);
  });
});

describe('on eight partitions', () => {
  test.each([
    [
      'collocated tables stay',
      'SELECT price + total FROM orders JOIN items ON order_id = id',
      'Gather(HashJoin(items, orders))',
    ],
    [
      'a replicated table stays',
      'SELECT customers.id + low FROM customers JOIN regions r ON region = r.id',
      'Gather(HashJoin(customers, regions))',
    ],
    ['and is not gathered', 'SELECT * FROM regions', 'regions'],
    [
      'a small side is broadcast',
      'SELECT max(total + region) FROM orders JOIN customers c ON customer = c.id WHERE region = 1',
      'HashAggregate(Gather(HashAggregate(HashJoin(orders, Broadcast(customers)))))',
    ],
    [
      'a large one is hashed to meet the other',
      'SELECT max(total + page) FROM orders JOIN visits v ON v.customer = id',
      'HashAggregate(Gather(HashAggregate(HashJoin(Hash(visits), orders))))',
    ],
    [
      'a computed key is hashed too',
      'SELECT max(total + page) FROM orders JOIN visits v ON v.customer + 1 = id',
      'HashAggregate(Gather(HashAggregate(HashJoin(Hash(visits), orders))))',
    ],
    [
      'groups within a partition need one phase',
      'SELECT id, sum(price) FROM orders JOIN items ON order_id = id GROUP BY id',
      /^Gather\((?!.*(Hash|Gather)\()/,
    ],
    [
      'few groups take two',
      'SELECT status, avg(total) FROM orders GROUP BY 1',
      'HashAggregate(Gather(HashAggregate(orders)))',
    ],
    ['so does DISTINCT', 'SELECT DISTINCT status FROM orders', 'HashAggregate(Gather(HashAggregate(orders)))'],
    [
      'an aggregate that cannot be split moves its rows',
      'SELECT page, percentile_cont(0.5) WITHIN GROUP (ORDER BY customer) FROM visits GROUP BY 1',
      'Gather(HashAggregate(Hash(visits)))',
    ],
    [
      'distinct values are counted where they lie',
      'SELECT count(DISTINCT order_id) FROM items',
      'HashAggregate(Gather(HashAggregate(StreamAggregate(items))))',
    ],
    [
      'each partition keeps its first rows',
      'SELECT * FROM orders ORDER BY total LIMIT 5',
      'Limit(Gather(TopN(orders)))',
    ],
    ['an offset alone cannot be split', 'SELECT * FROM visits OFFSET 5', 'Limit(Gather(visits))'],
    ['sorted parts are merged', 'SELECT * FROM orders ORDER BY total', 'Gather(Sort(orders))'],
    [
      'window partitions are made whole',
      'SELECT rank() OVER (PARTITION BY customer ORDER BY total) FROM orders',
      'Gather(Window(Sort(Hash(orders))))',
    ],
  ])('%s', (_, sql, shape) => {
    expect(planned(sql, { partitions: 8 })).toEqual(typeof shape === 'string' ? shape : expect.stringMatching(shape));
  });

  test('the join order changes to keep a join collocated', () => {
    const sql =
      'SELECT max(price + total + page) FROM orders o, items, visits v WHERE id = order_id AND v.customer = product';
    const rows = { items: 1e6, o: 1e6, v: 1e6, 'items,o': 6e5, 'items,v': 5e5, 'items,o,v': 3e5 };
    const options = { estimator: (step) => rows[step.aliases], disabledRules: ['MergeJoin', 'AggregateEagerly'] };
    expect(planned(sql, options)).toMatch(/HashJoin\((items, visits|visits, items)\)/);
    expect(planned(sql, { ...options, partitions: 8 })).toMatch(/HashJoin\((items, orders|orders, items)\)/);
  });

  test('a skewed key is not hashed on', () => {
    const join = (key) => `SELECT max(total + page) FROM orders JOIN visits v ON v.${key} = id WHERE status = 1`;
    expect(planned(join('customer'), { partitions: 8 })).toContain('Hash(visits)');
    expect(planned(join('referrer'), { partitions: 8 })).toContain('Broadcast(orders)');
  });
});

test.each([
  ['HashJoin', 'SELECT * FROM customers c JOIN orders ON customer = c.id', 'MergeJoin(Sort(customers), Sort(orders))'],
  ['MergeJoin', 'SELECT * FROM orders JOIN items ON order_id = id', 'HashJoin(items, orders)'],
  ['RangeJoin', 'SELECT * FROM regions JOIN orders ON total > low', 'NestedLoopJoin(orders, regions)'],
  ['TopN', 'SELECT * FROM orders ORDER BY total LIMIT 5', 'Limit(Sort(orders))'],
  [
    'AggregateEagerly',
    'SELECT count(*) FROM orders JOIN visits USING (customer)',
    'HashAggregate(HashJoin(visits, orders))',
  ],
])('without %s there is still a plan', (rule, sql, shape) => {
  expect(planned(sql, { disabledRules: [rule] })).toBe(shape);
});
