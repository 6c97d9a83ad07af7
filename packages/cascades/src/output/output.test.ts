import { describe, expect, test } from 'vitest';
import { Catalog, costModels, dump, optimize, renderPlan, replay, timeModel, toDot, toSql } from '../public.js';

const catalog = Catalog.fromSql(
  `CREATE TABLE users (id INTEGER PRIMARY KEY, name TEXT, born DATE, key uuid) DISTRIBUTED BY (id);
   CREATE TABLE orders (buyer INTEGER REFERENCES users, total DECIMAL(10, 2));
   CREATE TABLE unused (secret TEXT);
   CREATE VIEW large (who) AS SELECT buyer FROM orders WHERE total > 10`,
  {
    users: {
      rows: 100,
      columns: { name: { mostCommon: [{ value: 'Ada', fraction: 0.5 }] }, born: { min: '1901-02-03', sorted: true } },
    },
    orders: { rows: 9000, columns: { total: { min: 0, max: 50 } } },
  },
  { types: ['uuid'] },
);
const JOIN = "SELECT id FROM users JOIN large ON who = id WHERE name = 'Ada'";

describe('SQL', () => {
  test('has explicit joins in the order of the plan', () => {
    expect(toSql(optimize(JOIN, { catalog }))).toMatch(/FROM \(orders\s+INNER JOIN users ON/);
  });

  test('states an order that the storage gave for free', () => {
    expect(toSql(optimize('SELECT id FROM users ORDER BY born LIMIT 1', { catalog }))).toMatch(
      /ORDER BY users.born\s+LIMIT 1/,
    );
  });

  test('is refused for a node of another plan', () => {
    expect(() => toSql(optimize(JOIN, { catalog }), optimize(JOIN, { catalog }).root)).toThrow('not part of the plan');
  });
});

test('text stays text in DOT', () => {
  const dot = toDot(optimize('SELECT id FROM users WHERE name = $1', { catalog, parameters: ['"]; \\N &lt;'] }));
  expect(dot).toContain(`'\\"]; \\\\N &amp;lt;'`);
});

test("an estimator's step has a signature that ignores aliases and order, and its SQL", () => {
  const [first, second] = ['users u, orders o', 'orders o, users AS u'].map((from) => {
    const steps = [];
    optimize(`SELECT name FROM ${from} WHERE id = buyer`, { catalog, estimator: (step) => void steps.push(step) });
    return steps.find((step) => step.kind === 'join');
  });
  expect(first.signature).toMatch(/^[\da-f]+$/);
  expect(second.signature).toBe(first.signature);
  expect(first.sql).toMatch(/^SELECT \*\sFROM \w+ AS \w, \w+ AS \w\sWHERE/);
});

test('aliases are unique across subqueries', () => {
  const sql =
    'SELECT id FROM users WHERE born IN (SELECT born FROM users WHERE id > 5) UNION ALL SELECT 1 FROM users users_1';
  expect(optimize(sql, { catalog }).root.aliases).toEqual(['users', 'users_1', 'users_2']);
});

test('a hint names the second use of an alias by its suffix', () => {
  const sql = '/*+ Rows(users_1 #7) */ SELECT id FROM users UNION ALL SELECT id FROM users';
  const [first, second] = optimize(sql, { catalog }).root.children;
  expect([first.estimatedRows === 7, second.estimatedRows]).toEqual([false, 7]);
});

test.each([
  [() => optimize(JOIN), 'the option catalog'],
  [() => optimize(JOIN, { catalog, rules: [{}] }), 'name, on and apply'],
  [() => optimize(JOIN, { catalog, partition: 4 }), 'no option is named "partition"; did you mean "partitions"?'],
  [() => optimize(JOIN, { catalog, rules: [{ name: 'Mine', on: ['Join'], apply() {} }] }), /Mine.*did you mean "join"/],
  [() => optimize(JOIN, { catalog, access: { users: { index: [] } } }), 'access.users.index is not one of'],
  [() => optimize(JOIN, { catalog, access: { users: { indexes: ['id'] } } }), 'indexes[0] must be an object'],
  ...[toSql, toDot, renderPlan].map((print) => [() => print(optimize(JOIN, { catalog }).root), 'a whole plan']),
])('a mistaken call is named: %#', (call, message) => expect(call).toThrow(message));

describe('a dump', () => {
  const saved = (sql, options) => JSON.parse(JSON.stringify(dump(sql, { catalog, ...options })));

  test.each([
    [JOIN, {}],
    [
      `/*+ MergeJoin(users orders) */ ${JOIN}`,
      { partitions: 4, budget: Infinity, disabledRules: new Set(['Broadcast']) },
    ],
    [
      JOIN,
      {
        estimator: (step) => (step.kind === 'join' ? 3 : undefined),
        costModel: (step) => 2 * costModels.default(step),
      },
    ],
    [JOIN, { costModel: timeModel({ hashBuild: 50 }) }],
    [JOIN, { costModel: 'cout', access: { users: { requiredKey: ['id'], accepts: () => false } } }],
    ['SELECT $1, $2, $3, $4 FROM users', { parameters: [2n ** 60n, NaN, new Date(5), new Uint8Array([1])] }],
  ])('replays %s with %o', (sql, options) => {
    expect(renderPlan(replay(saved(sql, options)))).toBe(renderPlan(optimize(sql, { catalog, ...options })));
  });

  test('leaves out the tables that the query does not need', () => {
    expect(
      saved(JOIN)
        .schema.tables.map(({ name }) => name)
        .sort(),
    ).toEqual(['orders', 'users']);
  });

  test('names another version, and a rule that it needs', () => {
    expect(() => replay({ ...saved(JOIN), version: 2 })).toThrow('dump.version is 2');
    const operatorRules = [{ name: 'Mine', on: ['join'], implement: () => undefined }];
    expect(() => replay(saved(JOIN, { operatorRules }))).toThrow('made with Mine');
  });
});
