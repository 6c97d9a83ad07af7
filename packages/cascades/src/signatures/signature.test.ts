import { Catalog, optimize, planNodes } from '../public.js';
import fc from 'fast-check';
import { expect, test } from 'vitest';

const catalog = Catalog.fromSql('CREATE TABLE t (x INTEGER, y INTEGER); CREATE TABLE u (x INTEGER, y INTEGER)');

function topSignature(sql) {
  const signatures = new Map();
  const { root } = optimize(sql, { catalog, estimator: (step) => void signatures.set(step.id, step.signature) });
  return signatures.get(planNodes(root).find((node) => node.step !== undefined).step);
}

const SPELLINGS = [
  ['SELECT * FROM t WHERE x > 1 AND y = 2', 'SELECT a.y FROM t a WHERE 2 = y AND 1 < x'],
  ['SELECT * FROM t WHERE x > 2 AND y = 1'],
  ['SELECT * FROM u WHERE x > 1 AND y = 2'],
  ['SELECT * FROM t WHERE x IN (1, 5) OR y = 2', 'SELECT * FROM t WHERE y = 2 OR x IN (5, 1)'],
  ['SELECT * FROM t, u WHERE t.x = u.y', 'SELECT 1 FROM u b JOIN t a ON b.y = a.x'],
  ['SELECT * FROM t, u WHERE t.y = u.x'],
  ['SELECT * FROM t LEFT JOIN u ON t.x = u.y'],
  ['SELECT * FROM u LEFT JOIN t ON t.x = u.y', 'SELECT * FROM t RIGHT JOIN u ON t.x = u.y'],
  ['SELECT * FROM t FULL JOIN u ON t.x = u.y'],
  ['SELECT * FROM t LEFT JOIN u ON t.x = u.y WHERE u.x IS NULL'],
  ['SELECT * FROM t LEFT JOIN u ON t.x = u.y AND u.x IS NULL'],
  ['SELECT * FROM t WHERE x IN (SELECT y FROM u)', 'SELECT * FROM t WHERE EXISTS (SELECT 1 FROM u WHERE u.y = t.x)'],
  ['SELECT * FROM t WHERE NOT EXISTS (SELECT 1 FROM u WHERE u.y = t.x)'],
  ['SELECT * FROM t WHERE x NOT IN (SELECT y FROM u)'],
  ['SELECT * FROM t a, t b WHERE a.x = b.y AND a.y = b.x'],
  ['SELECT * FROM t a, t b WHERE a.x = b.x AND a.y = b.y'],
  ['SELECT x, y, count(*) FROM t GROUP BY x, y', 'SELECT DISTINCT y, x FROM t'],
  ['SELECT x FROM t GROUP BY x'],
  ['SELECT x + 1 FROM t GROUP BY x / 2, x + 1'],
  ['SELECT x FROM t GROUP BY x HAVING sum(y) > 1'],
  ['SELECT x FROM t GROUP BY x HAVING max(y) > 1'],
  ['SELECT * FROM (SELECT * FROM t ORDER BY y LIMIT 5) a WHERE x = 1'],
  ['SELECT * FROM (SELECT * FROM t ORDER BY y DESC LIMIT 5) a WHERE x = 1'],
  ['SELECT DISTINCT * FROM (SELECT x FROM t UNION ALL SELECT x FROM u) a'],
  ['SELECT DISTINCT * FROM (SELECT x FROM t UNION ALL SELECT y FROM u) a'],
  ['WITH w AS MATERIALIZED (SELECT * FROM t WHERE y = 1) SELECT * FROM w a, w b WHERE a.x = b.x'],
  ['WITH w AS MATERIALIZED (SELECT * FROM t WHERE y = 2) SELECT * FROM w a, w b WHERE a.x = b.x'],
];

test.each(SPELLINGS.filter((spellings) => spellings.length > 1))('%s is the same step as %s', (first, second) => {
  expect(topSignature(first)).toBe(topSignature(second));
});

test('different steps have different signatures', () => {
  const signatures = SPELLINGS.map(([sql]) => topSignature(sql));
  expect(signatures).not.toContain(undefined);
  expect(new Set(signatures).size).toBe(SPELLINGS.length);
});

test.each([
  'SELECT * FROM t WHERE x > random()',
  'WITH RECURSIVE r (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r WHERE n < 5) SELECT * FROM r JOIN t ON x = n',
])('%s has none', (sql) => expect(topSignature(sql)).toBeUndefined());

const ORDERS = [0, 1, 2, 3].reduce(
  (orders, item) => orders.flatMap((order) => [...order, 0].map((_, at) => order.toSpliced(at, 0, item))),
  [[]],
);

/** A tree of four tables, each joined with an earlier one. */
const graphs = fc.record({
  tables: fc.tuple(...Array(4).fill(fc.constantFrom('t', 't', 't', 'u'))),
  edges: fc.tuple(...[0, 1, 2].map((last) => fc.tuple(fc.nat(last), fc.constant(last + 1), fc.boolean()))),
});

function sqlOf({ tables, edges }, order) {
  const from = order.map((at) => `${tables[at]} r${order[at]}`);
  const links = edges
    .map((edge) => (edge[2] ? edge : [edge[1], edge[0]]))
    .map(([a, b]) => `r${order[a]}.x < r${order[b]}.y`);
  return `SELECT 1 FROM ${from.join()} WHERE ${links.sort().join(' AND ')}`;
}

/** The same for two graphs exactly when renaming the tables turns one into the other. */
function canonicalForm({ tables, edges }) {
  const spell = (order) => [
    tables.map((table, at) => table + order[at]).sort(),
    edges.map(([a, b, isForward]) => (isForward ? [order[a], order[b]] : [order[b], order[a]]).join('<')).sort(),
  ];
  return ORDERS.map((order) => String(spell(order))).sort()[0];
}

test('self joins have equal signatures exactly when they are the same join', () => {
  const [bySignature, byForm] = [new Map(), new Map()];
  const property = fc.property(graphs, fc.constantFrom(...ORDERS), (graph, order) => {
    const [signature, form] = [topSignature(sqlOf(graph, order)), canonicalForm(graph)];
    expect(bySignature.get(signature) ?? form).toBe(form);
    expect(byForm.get(form) ?? signature).toBe(signature);
    bySignature.set(signature, form);
    byForm.set(form, signature);
  });
  fc.assert(property, { seed: 1, numRuns: 400 });
  expect(byForm.size).toBeGreaterThan(30);
});
