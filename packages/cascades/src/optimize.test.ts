import { describe, expect, test } from 'vitest';
import { costModels, optimize, planNodes, planSpace, renderPlan } from './index.js';
import { SHOP as catalog } from './search/shop.fixture.js';

const JOIN = "SELECT total FROM orders o JOIN customers c ON customer = c.id WHERE name = 'Ada'";

test('a plan is plain JSON', () => {
  const plan = optimize(`${JOIN} ORDER BY 1 LIMIT 3`, { catalog, partitions: 4 });
  expect(JSON.parse(JSON.stringify(plan))).toStrictEqual(plan);
});

test('a plan prints as a tree', () => {
  const plan = optimize(JOIN, { catalog, partitions: 2, costModel: 'cout', estimator: () => 5 });
  expect(renderPlan({ ...plan, root: planNodes(plan.root).find((node) => node.operator === 'Scan') })).toMatch(
    /, (hashed on id|arbitrary)\)$/,
  );
  const single = optimize(JOIN, {
    catalog,
    costModel: 'cout',
    estimator: ({ aliases }) => (aliases[0] === 'o' ? 9 : 5),
  });
  expect(renderPlan(single, (node) => node.aliases.join('+'))).toBe(
    [
      'HashJoin inner on customer = id  (rows 5 by estimator, cost 5)  c+o',
      '├─ Scan orders AS o  (rows 9 by estimator, cost 0)  o',
      "└─ Scan customers AS c where name = 'Ada'  (rows 5 by estimator, cost 0)  c",
    ].join('\n'),
  );
});

describe('an estimator', () => {
  test('is asked once about each step', () => {
    const steps = [];
    const estimator = ({ kind, aliases, tables, predicates }) =>
      void steps.push(`${kind} ${aliases} ${tables} ${predicates.length}`);
    optimize(`${JOIN} GROUP BY 1`, { catalog, estimator, disabledRules: ['AggregateEagerly'] });
    expect(steps.sort()).toEqual([
      'aggregate c,o customers,orders 2',
      'join c,o customers,orders 2',
      'scan c customers 1',
      'scan o orders 0',
    ]);
  });

  test('changes the steps above the ones that it knows', () => {
    const rows = (estimator) => optimize(JOIN, { catalog, estimator }).root.estimatedRows;
    expect(rows((step) => (String(step.aliases) === 'o' ? step.defaultRows * 10 : undefined))).toBeCloseTo(rows() * 10);
  });

  test.each([NaN, -1, Infinity, '7', null])('that gives %s is named', (rows) => {
    expect(() => optimize(JOIN, { catalog, estimator: () => rows })).toThrow(
      `the estimator gave ${rows} for the scan of o`,
    );
  });
});

describe('a cost model', () => {
  test('may wrap a built-in one', () => {
    const without = (operator) => (step) => (step.operator === operator ? Infinity : costModels.default(step));
    const sql = 'SELECT * FROM orders JOIN items ON order_id = id';
    expect(optimize(sql, { catalog, costModel: without('MergeJoin') }).root.operator).toBe('HashJoin');
    expect(optimize(sql, { catalog, costModel: without('HashJoin') }).root.operator).toBe('MergeJoin');
  });

  test.each([NaN, -1, undefined])('that gives %s is named', (cost) => {
    expect(() => optimize(JOIN, { catalog, costModel: () => cost })).toThrow(
      `the cost model gave ${cost} for the HashJoin of c, o`,
    );
  });
});

test.each([
  [{ catalog: undefined }, 'catalog must be a Catalog'],
  [{ partitions: 0 }, 'partitions must be an integer from 1 to 1024, not 0'],
  [{ partitions: 1.5 }, 'partitions must be an integer'],
  [{ budget: -1 }, 'budget must be a number that is not negative'],
  [{ costModel: 'toString' }, 'costModel must be a function or one of default, cout, not "toString"'],
  [{ disabledRules: ['MergeJion'] }, 'no optional rule is named "MergeJion"; did you mean "MergeJoin"?'],
  [{ estimator: 5 }, 'estimator must be a function'],
  [{ disabledRules: 'TopN' }, 'disabledRules must be a list of names'],
])('the option %o is refused', (options, message) => {
  expect(() => optimize(JOIN, { catalog, ...options })).toThrow(message);
});

describe('the plan space', () => {
  const sql = 'SELECT * FROM visits a, visits b, visits c WHERE a.page = b.page AND b.customer = c.customer';

  test('lists each plan once', () => {
    const space = planSpace(sql, { catalog });
    // Two orders, in which either side of each of two joins may be held.
    expect(space.count).toBe(8n);
    expect(new Set(Array.from(space, (plan) => renderPlan(plan))).size).toBe(8);
    expect(() => space.at(8)).toThrow('a rank must be an integer from 0 to 7, not 8');
  });

  test('is sampled uniformly, and the same for the same seed', () => {
    const space = planSpace(sql, { catalog });
    const counts = new Map();
    for (let seed = 0; seed < 1600; seed++) {
      const plan = renderPlan(space.sample(seed));
      counts.set(plan, (counts.get(plan) ?? 0) + 1);
    }
    expect([...counts.values()].filter((count) => count > 150 && count < 250)).toHaveLength(8);
    expect(space.sample(7)).toEqual(space.sample(7));
  });
});
