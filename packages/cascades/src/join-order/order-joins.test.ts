import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { Catalog, optimize, planNodes, planSpace } from '../index.js';

const upTo = (length) => Array.from({ length }, (_, index) => index);
const catalog = Catalog.fromSql(`CREATE TABLE t (${upTo(8).map((i) => `c${i} INTEGER`)})`);

/** The join order alone: inner joins list their sides alphabetically, and the others put the preserved side first. */
function treeOf(node) {
  if (node.operator === 'Scan') return node.alias;
  const inputs = node.children.map(treeOf);
  if (!node.type) return inputs[0];
  if (node.type === 'inner' || node.type === 'full')
    return `(${inputs.sort().join(node.type === 'full' ? ' full ' : ' ')})`;
  const unswapped = { right: 'left', rightSemi: 'semi', rightAnti: 'anti' }[node.type];
  return `(${(unswapped ? inputs.reverse() : inputs).join(` ${unswapped ?? node.type} `)})`;
}

describe('the orders in the memo', () => {
  test.each([
    ['a chain has no cross product', 't a, t b, t c WHERE a.c0 = b.c0 AND b.c1 = c.c1', ['((a b) c)', '((b c) a)']],
    [
      'equalities imply an edge',
      't a, t b, t c WHERE a.c0 = b.c0 AND b.c0 = c.c0',
      ['((a b) c)', '((a c) b)', '((b c) a)'],
    ],
    ['a cross product comes last', 't a, t b, t c WHERE a.c0 = c.c0', ['((a c) b)']],
    ['a hyperedge waits for its side', 't a, t b, t c WHERE a.c0 = b.c0 AND a.c1 + b.c1 = c.c1', ['((a b) c)']],
    [
      'an inner join passes a left join',
      't a LEFT JOIN t b ON a.c0 = b.c0 JOIN t c ON a.c1 = c.c1',
      ['((a c) left b)', '((a left b) c)'],
    ],
    [
      'unless it reads the optional side',
      't a LEFT JOIN t b ON a.c0 = b.c0 JOIN t c ON coalesce(b.c1, 0) = c.c1',
      ['((a left b) c)'],
    ],
    [
      'left joins associate',
      't a LEFT JOIN t b ON a.c0 = b.c0 LEFT JOIN t c ON b.c1 = c.c1',
      ['((a left b) left c)', '(a left (b left c))'],
    ],
    [
      'from either side',
      't a LEFT JOIN (t b LEFT JOIN t c ON b.c1 = c.c1) ON a.c0 = b.c0',
      ['((a left b) left c)', '(a left (b left c))'],
    ],
    [
      'unless NULL can match',
      't a LEFT JOIN t b ON a.c0 = b.c0 LEFT JOIN t c ON b.c1 IS NOT DISTINCT FROM c.c1',
      ['((a left b) left c)'],
    ],
    [
      'from either side too',
      't a LEFT JOIN (t b LEFT JOIN t c ON b.c1 IS NOT DISTINCT FROM c.c1) ON a.c0 = b.c0',
      ['(a left (b left c))'],
    ],
    [
      'nothing leaves an optional side',
      't a LEFT JOIN (t b JOIN t c ON b.c1 = c.c1) ON a.c0 = b.c0',
      ['(a left (b c))'],
    ],
    [
      'nothing passes a full join',
      't a FULL JOIN t b ON a.c0 = b.c0 LEFT JOIN t c ON a.c1 = c.c1',
      ['((a full b) left c)'],
    ],
    [
      'an anti join moves freely',
      't a, t b WHERE a.c0 = b.c0 AND NOT EXISTS (SELECT 1 FROM t c WHERE c.c1 = a.c1)',
      ['((a anti c) b)', '((a b) anti c)'],
    ],
    [
      'and so does a mark join',
      't a, t b WHERE a.c0 = b.c0 AND (a.c2 > 0 OR a.c1 IN (SELECT c1 FROM t c))',
      ['((a b) mark c)', '((a mark c) b)'],
    ],
  ])('%s', (_, from, trees) => {
    const plans = [...planSpace(`SELECT * FROM ${from}`, { catalog })];
    expect([...new Set(plans.map((plan) => treeOf(plan.root)))].sort()).toEqual(trees);
  });
});

test('the winner is the cheapest tree that brute force finds', () => {
  const SIZE = 6;
  const graph = fc.record({
    parents: fc.tuple(...upTo(SIZE - 1).map((node) => fc.nat(node))),
    rows: fc.array(fc.integer({ min: 1, max: 1e6 }), { minLength: 1 << SIZE, maxLength: 1 << SIZE }),
  });
  fc.assert(
    fc.property(graph, ({ parents, rows }) => {
      const isJoined = (a, b) => parents.some((parent, i) => a & (2 << i) && b & (1 << parent));
      const cheapest = (set) => {
        let inputs = set & (set - 1) ? Infinity : -rows[set];
        for (let a = (set - 1) & set; a > 0; a = (a - 1) & set) {
          if (isJoined(a, set - a)) inputs = Math.min(inputs, cheapest(a) + cheapest(set - a));
        }
        return inputs + rows[set];
      };
      const conditions = parents.map((parent, i) => `t${i + 1}.c${i} = t${parent}.c${i}`);
      const sql = `SELECT * FROM ${upTo(SIZE).map((i) => `t t${i}`)} WHERE ${conditions.join(' AND ')}`;
      const estimator = ({ aliases }) => rows[aliases.reduce((set, alias) => set | (1 << alias.slice(1)), 0)];
      expect(optimize(sql, { catalog, estimator, costModel: 'cout' }).root.cost).toBe(cheapest((1 << SIZE) - 1));
    }),
    { seed: 2, numRuns: 100 },
  );
});

describe('past the budget', () => {
  const chain = (size, join = 'JOIN') =>
    `SELECT * FROM t t0 ${upTo(size - 1)
      .map((i) => `${join} t t${i + 1} ON t${i}.c0 = t${i + 1}.c1`)
      .join(' ')}`;

  test.each([
    [10, undefined, 'complete', 'exhaustive'],
    [10, 165, 'complete', 'exhaustive'],
    [10, 164, 'budget', 'linearized'],
    [10, 0, 'budget', 'greedy'],
    [35, undefined, 'relations', 'linearized'],
    [130, undefined, 'relations', 'greedy'],
  ])('a chain of %i on a budget of %s stops as %s, with a %s order', (size, budget, stopped, joinOrder) => {
    const { root, search } = optimize(chain(size), { catalog, budget });
    expect(search).toMatchObject({ stopped, joinOrder });
    expect(planNodes(root).filter((node) => node.operator === 'HashJoin')).toHaveLength(size - 1);
  });

  test('outer joins of more than 64 relations keep their type', () => {
    const joins = planNodes(optimize(chain(70, 'LEFT JOIN'), { catalog }).root).filter((node) => node.type);
    expect(joins.filter(({ type }) => type === 'left' || type === 'right')).toHaveLength(69);
  });

  test.each([1, 4])('900 subqueries fit the stack on %i partitions, and 1,100 are refused', (partitions) => {
    const sql = (count) => `SELECT ${upTo(count).map((i) => `(SELECT c0 FROM t WHERE c1 = ${i})`)} FROM t`;
    expect(optimize(sql(900), { catalog, partitions }).root.aliases).toHaveLength(901);
    expect(() => optimize(sql(1100), { catalog, partitions })).toThrow(
      'more than 1000 joins, subqueries and other steps',
    );
  });

  test('a set has the same rows whichever method reaches it', () => {
    const rows = (budget) => optimize(chain(8), { catalog, budget }).root.estimatedRows;
    expect(rows(0) / rows(Infinity)).toBeCloseTo(1);
  });
});
