import { describe, expect, test } from 'vitest';
import { optimize } from '../optimize.js';
import { renderPlan } from '../plan/render-plan.js';
import { Catalog } from './catalog.js';

const users = {
  name: 'crm.Users',
  columns: [
    { name: 'id', type: 'uuid' },
    { name: 'name', type: 'varchar(9)', notNull: true },
    { name: 'favourite', type: 'int' },
  ],
  primaryKey: ['id'],
  foreignKeys: [{ columns: ['favourite'], table: 'orders' }],
  statistics: { rows: 1000, columns: { ID: { distinct: 1000 } } },
};
const orders = {
  name: 'orders',
  columns: [
    { name: 'id', type: 'int' },
    { name: 'buyer', type: 'UUID' },
    { name: 'place', type: 'geometry' },
  ],
  primaryKey: ['id'],
  foreignKeys: [{ columns: ['buyer'], table: 'crm.users' }],
  distributedBy: ['buyer'],
};
const extensions = {
  types: ['uuid', 'geometry'],
  functions: [
    { name: 'Area', parameters: ['geometry'], returns: 'double precision', volatility: 'immutable', strict: true },
    { name: 'score', parameters: ['text'], returns: 'text', volatility: 'stable' },
    { name: 'score', parameters: ['bigint'], returns: 'bigint', volatility: 'stable' },
    { name: 'ticket', parameters: ['int'], returns: 'int' },
  ],
};
const schema = { tables: [users, orders], ...extensions };
const catalog = Catalog.fromObjects({
  ...schema,
  views: [{ name: 'large', sql: 'SELECT * FROM orders WHERE area(place) > 9' }],
});
const planOf = (sql) => renderPlan(optimize(sql, { catalog }));

test('objects mean what the same SQL means', () => {
  const fromSql = Catalog.fromSql(
    `CREATE TABLE crm.Users (id uuid PRIMARY KEY, name VARCHAR(9) NOT NULL, favourite INT);
     CREATE TABLE orders (id INT PRIMARY KEY, buyer uuid REFERENCES crm.users, place geometry) DISTRIBUTED BY (buyer);
     ALTER TABLE crm.users ADD FOREIGN KEY (favourite) REFERENCES orders`,
    { 'crm.users': users.statistics },
    extensions,
  );
  expect(catalog.tables()).toEqual(fromSql.tables());
  expect(catalog.exportStatistics()).toEqual(fromSql.exportStatistics());
});

test('exported statistics leave out the promise of an order', () => {
  const sorted = Catalog.fromSql('CREATE TABLE t (a INT)', {
    t: { rows: 2, columns: { a: { max: 2, sorted: true } } },
  });
  expect(sorted.exportStatistics()).toEqual({ t: { rows: 2, columns: { a: { max: 2 } } } });
});

describe('a provider', () => {
  test('is asked once for each name, and may answer from a search path', () => {
    const asked = [];
    const table = (name) => (asked.push(name), /users$/i.test(name) ? users : undefined);
    const provided = Catalog.fromProvider({ table, ...extensions });
    const plan = optimize('SELECT a.name FROM users a, USERS b WHERE a.favourite = b.favourite', { catalog: provided });
    expect(plan.root.aliases).toEqual(['a', 'b']);
    expect([provided.statistics('crm.users').rows, provided.table('users').foreignKeys]).toEqual([1000, []]);
    expect(asked).toEqual(['users', 'orders']);
  });

  test('lists names for suggestions', () => {
    const provided = Catalog.fromProvider({ table: () => undefined, tableNames: () => ['orders'] });
    expect(() => optimize('TABLE ordres', { catalog: provided })).toThrow('Did you mean "orders"?');
  });

  test('must answer at once', () => {
    const provided = Catalog.fromProvider({ table: async () => orders });
    expect(() => provided.table('orders')).toThrow('table("orders") is a promise');
  });
});

describe('declared types and functions', () => {
  test.each([
    [
      'two spellings of an opaque value are not a contradiction',
      "SELECT name FROM crm.users WHERE id = 'A1' AND id = 'a1'",
      /Scan.*CAST\('A1' AS UUID\).*CAST\('a1' AS UUID\)/,
    ],
    [
      'opaque keys join by hashing',
      'SELECT name, place FROM orders JOIN crm.users u ON u.id = buyer',
      /HashJoin inner/,
    ],
    [
      'a call is never folded',
      'SELECT score(1), score(2::text), score(NULL)',
      /score\(1\).*score\('2'\).*score\(NULL\)/,
    ],
    [
      'a strict call makes an outer join inner',
      'SELECT name FROM crm.users u LEFT JOIN large ON buyer = u.id WHERE area(place) < 99',
      /Join inner/,
    ],
    [
      'any other call leaves it outer',
      'SELECT name FROM crm.users u LEFT JOIN orders o ON buyer = u.id WHERE score(o.id) < 99',
      /Join (left|right)/,
    ],
    [
      'a volatile call is made once for a row',
      'SELECT id FROM orders WHERE ticket(id) BETWEEN 1 AND 5',
      /^(?!(.|\n)*ticket(.|\n)*ticket)(.|\n)*ticket/,
    ],
  ])('%s', (_, sql, expected) => {
    expect(planOf(sql)).toMatch(expected);
  });

  test.each([
    ['SELECT buyer = place FROM orders', 'cannot compare UUID = GEOMETRY'],
    ['SELECT buyer = name FROM orders, crm.users', 'cannot compare UUID = VARCHAR(9)'],
    ['SELECT buyer::geometry FROM orders', 'cannot cast UUID to GEOMETRY'],
    ['SELECT upper(buyer) FROM orders', 'upper(UUID) does not exist'],
    ['SELECT area(buyer) FROM orders', 'reach one of: area(GEOMETRY)'],
    ['SELECT tickte(1)', 'Did you mean "ticket"?'],
    ['SELECT NULL::geomtry', 'Did you mean "geometry"?'],
  ])('%s is refused', (sql, message) => {
    expect(() => planOf(sql)).toThrow(message);
  });
});

const withTable = (fields) => ({ tables: [{ name: 't', columns: [{ name: 'alpha', type: 'int' }], ...fields }] });
const withFunction = (fields) => ({
  tables: [],
  functions: [{ name: 'f', parameters: [], returns: 'int', ...fields }],
});

test.each([
  [{}, 'schema.tables must be an array'],
  [{ ...schema, tables: [users, orders, orders] }, 'schema.tables[2].name is given twice'],
  [withTable({ primaryKeys: [] }), 'Did you mean "primaryKey"?'],
  [withTable({ primaryKey: ['alpah'] }), 'table("t"): table "t" has no column "alpah". Did you mean "alpha"?'],
  [withTable({ columns: [{ name: 'a', type: 'int + 1' }] }), 'table("t").columns[0].type must be a type'],
  [withTable({ columns: [{ name: 'a', type: 'intger' }] }), 'Did you mean "integer"?'],
  [withTable({ foreignKeys: [{ columns: ['alpha'], table: 'u' }] }), 'foreignKeys[0]: table "u" does not exist'],
  [withTable({ statistics: { rows: -1 } }), 'table("t").statistics.rows must be'],
  [{ tables: [], views: [{ name: 'v', sql: 'SELECT b' }] }, 'schema.views[0]: column "b" does not exist'],
  [{ tables: [], types: ['text'] }, 'schema.types[0] is the built-in type text'],
  [withFunction({ name: 'SUM' }), 'functions[0].name is the built-in function sum'],
  [withFunction({ volatility: 'pure' }), 'volatility must be one of'],
  [withFunction({ parameters: ['uuid'] }), 'functions[0].parameters[0]: type uuid'],
])('%j is refused', (json, message) => {
  expect(() => Catalog.fromObjects(json)).toThrow(message);
});
