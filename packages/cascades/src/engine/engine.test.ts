import { describe, expect, test } from 'vitest';
import { OPERATOR_NAMES, optimize, planSpace, printScalar, renderPlan } from '../index.js';
import { shapeOf, SHOP as catalog } from '../search/shop.fixture.js';

const planned = (sql, options) => shapeOf(optimize(sql, { catalog, ...options }).root);
const JOIN = 'SELECT total FROM customers c JOIN orders ON customer = c.id';

describe("an engine's operators", () => {
  const without = (...lacking) => ({ operators: OPERATOR_NAMES.filter((name) => !lacking.includes(name)) });

  test.each([
    [['HashJoin'], JOIN, 'MergeJoin(Sort(customers), Sort(orders))'],
    [['HashJoin', 'Sort'], JOIN, 'NestedLoopJoin(orders, customers)'],
    [['HashAggregate'], 'SELECT page, count(*) FROM visits GROUP BY 1', 'StreamAggregate(Sort(visits))'],
    [['HashAggregate'], 'SELECT count(*) FROM visits', 'StreamAggregate(visits)'],
    [['Sort', 'Limit'], 'SELECT * FROM visits ORDER BY page LIMIT 3', 'TopN(visits)'],
  ])('without %s, %s', (lacking, sql, shape) => {
    expect(planned(sql, without(...lacking))).toBe(shape);
  });

  test('the one that is lacking is named', () => {
    expect(() => planned(`${JOIN} ORDER BY 1`, without('Sort'))).toThrow('needs the operator Sort for c, orders');
    expect(() => planned(JOIN, { operators: ['HashJion'] })).toThrow('did you mean "HashJoin"?');
  });

  test('sampled plans use no others', () => {
    const plans = [...planSpace(`${JOIN} ORDER BY 1 LIMIT 5`, { catalog, ...without('Limit') })];
    expect(new Set(plans.map(({ root }) => shapeOf(root).includes('Limit')))).toEqual(new Set([false]));
  });

  test('an engine may lack the right join types', () => {
    const sql = 'SELECT total FROM customers c LEFT JOIN orders ON customer = c.id';
    expect(planned(sql, { disabledRules: ['HoldPreservedSide'] })).toBe('HashJoin:left(customers, orders)');
  });
});

describe('indexes', () => {
  const indexes = [
    { name: 'by_customer', columns: ['customer', 'total'], ordered: true },
    { name: 'by_both', columns: ['id', 'status'] },
  ];
  const options = { access: { orders: { indexes } } };

  test.each([
    ['SELECT * FROM orders WHERE customer = 7', 'IndexScan(orders.by_customer)'],
    ['SELECT * FROM orders WHERE customer IN (7, 8) AND total > 5', 'IndexScan(orders.by_customer)'],
    ['SELECT * FROM orders WHERE customer > 7', 'orders'],
    ['SELECT * FROM orders WHERE total = 7', 'orders'],
    ['SELECT * FROM orders WHERE id = 7', 'orders'],
    ['SELECT * FROM orders WHERE id = 7 AND status = 1', 'IndexScan(orders.by_both)'],
    ['SELECT * FROM orders WHERE customer = 7 ORDER BY total', 'IndexScan(orders.by_customer)'],
    ['SELECT * FROM orders WHERE customer IN (7, 8) ORDER BY total', 'Sort(IndexScan(orders.by_customer))'],
    [`${JOIN} WHERE name = 'Ada'`, 'LookupJoin(customers, orders.by_customer)'],
    [JOIN, 'HashJoin(orders, customers)'],
    [
      'SELECT * FROM regions r WHERE NOT EXISTS (SELECT 1 FROM orders WHERE customer = low)',
      'LookupJoin:anti(regions, orders.by_customer)',
    ],
    ['SELECT * FROM regions r JOIN orders o ON o.id = low AND status = 1', 'LookupJoin(regions, orders.by_both)'],
    ['SELECT * FROM regions r RIGHT JOIN orders ON customer = low', 'HashJoin:left(orders, regions)'],
  ])('%s', (sql, shape) => {
    expect(planned(sql, options)).toBe(shape);
  });

  test('a lookup keeps every condition, and takes from its child only what the child has', () => {
    const sql =
      'SELECT total FROM regions r JOIN orders o ON customer = low AND status = high AND o.id > r.id WHERE total > 5';
    const plan = optimize(sql, { catalog, ...options });
    expect(renderPlan(plan)).toContain(
      'LookupJoin inner on low = customer AND high = status AND o.id > r.id from orders AS o using by_customer where total > 5',
    );
    expect(plan.root.children[0].columns.map((column) => column.name).sort()).toEqual(['high', 'id', 'low']);
  });

  test('dear calls make one scan cheaper than many lookups', () => {
    expect(planned(`${JOIN} WHERE name = 'Ada'`, { access: { orders: { indexes, callCost: 1e6 } } })).toBe(
      'HashJoin(orders, customers)',
    );
  });
});

describe('a source with limits', () => {
  const accepts = (condition) => condition.operator === '=';
  const keyed = { access: { customers: { requiredKey: ['id'], accepts: () => false, callCost: 1e6 } } };

  test('is given only the conditions that it accepts', () => {
    const { root } = optimize('SELECT * FROM orders WHERE status = 1 AND total > 5', {
      catalog,
      access: { orders: { accepts } },
    });
    expect([root, root.children[0]].map((node) => node.conditions.map((one) => printScalar(one)))).toEqual([
      ['total > 5'],
      ['status = 1'],
    ]);
  });

  test.each([
    ['SELECT * FROM customers WHERE id IN (1, 2)', 'IndexScan(customers.key)'],
    ["SELECT * FROM customers WHERE id = 1 AND name > 'A'", 'Filter(IndexScan(customers.key))'],
    [`${JOIN} WHERE name > 'A'`, 'LookupJoin(orders, customers.key)'],
    ['SELECT name FROM orders LEFT JOIN customers c ON customer = c.id', 'LookupJoin:left(orders, customers.key)'],
  ])('is read by its key in %s', (sql, shape) => {
    expect(planned(sql, keyed)).toBe(shape);
  });

  test.each(['SELECT * FROM customers c', 'SELECT * FROM customers c LEFT JOIN orders ON customer = c.id'])(
    'is never scanned for %s',
    (sql) => {
      expect(() => planned(sql, keyed)).toThrow('constants or a join must give c (id)');
    },
  );

  test.each([
    [{ order: {} }, 'unknown table "order"'],
    [{ orders: { requiredKey: ['key'] } }, 'names the unknown column "key" in requiredKey'],
    [{ orders: { indexes: [{ name: 'i' }] } }, 'needs a list of columns in the index i'],
    [{ orders: { callCost: NaN } }, 'needs a callCost that is not negative'],
  ])('%j is refused', (access, message) => {
    expect(() => planned(JOIN, { access })).toThrow(message);
  });
});

describe('an operator rule', () => {
  const ruleOf = (implement, on = ['join']) => ({ operatorRules: [{ name: 'Remote', on, implement }] });

  test('may replace a subtree, and gives the columns that the joins above it read', () => {
    const sql = 'SELECT page FROM customers c, orders o, visits v WHERE o.customer = c.id AND v.referrer = total';
    const options = ruleOf(({ output, columns }) =>
      String(output.aliases) === 'c,o' ? { cost: 1, data: columns.map((column) => column.name) } : undefined,
    );
    const { root } = optimize(sql, { catalog, ...options });
    expect(root.children.find((child) => child.operator === 'Custom')).toMatchObject({ data: ['total'], children: [] });
    expect(planned(sql, { ...options, disabledRules: ['Remote'] })).not.toContain('Remote');
  });

  test('is sorted unless it delivers the order', () => {
    const sql = `${JOIN} ORDER BY total`;
    expect(
      planned(
        sql,
        ruleOf(() => ({ cost: 1 })),
      ),
    ).toBe('Sort(Remote())');
    expect(
      planned(
        sql,
        ruleOf((_, required) => ({ cost: 1, delivers: required })),
      ),
    ).toBe('Remote()');
  });

  test('may require an order of its input', () => {
    const ordered = ({ plan }) => ({
      cost: 0,
      inputs: [{ order: [{ column: plan.keys[0], descending: false, nullsFirst: false }] }],
    });
    const options = { ...ruleOf(ordered, ['aggregate']), operators: ['Scan', 'Sort'] };
    expect(planned('SELECT page, count(*) FROM visits GROUP BY 1', options)).toBe('Remote(Sort(visits))');
  });

  test.each([
    [{ cost: NaN }, 'the rule Remote gave the cost NaN'],
    [{ cost: 1, inputs: [{}] }, 'the rule Remote states 1 inputs for a step that has 2'],
  ])('that proposes %o is named', (proposal, message) => {
    expect(() =>
      planned(
        JOIN,
        ruleOf(() => proposal),
      ),
    ).toThrow(message);
  });
});
