import { Runtime } from '@planisphere/runtime';
import fc from 'fast-check';
import { afterAll, expect, test } from 'vitest';
import { openStore } from '../../test/test-store.js';
import { Session } from '../index.js';

const runtime = new Runtime({ threads: 2, memoryLimit: 2 ** 30 });
afterAll(() => runtime.close());

const range = (length, row) => Array.from({ length }, (_, i) => row(i));
const sorted = (rows) => rows.map((row) => JSON.stringify(row)).sort();
const cellRowsOf = ({ partitions }) => partitions.map((cells) => cells.map(({ cell }) => cell.rowCount));

const schema = (distribution) => `
  CREATE TABLE parent (id INTEGER, tag TEXT, n INTEGER CHECK (n <> 7), PRIMARY KEY (id), UNIQUE (tag, n)) ${distribution};
  CREATE TABLE child (id BIGINT REFERENCES parent, tag TEXT, n INTEGER NOT NULL)`;

/** The constraints of `schema`, on plain arrays. */
function isValid({ parent, child }) {
  const isUnique = (keys) => new Set(keys.map(String)).size === keys.length;
  return (
    parent.every(([id, , n]) => id !== null && n !== 7) &&
    isUnique(parent.map(([id]) => id)) &&
    isUnique(parent.map(([, ...key]) => key).filter((key) => !key.includes(null))) &&
    child.every(([id, , n]) => n !== null && (id === null || parent.some(([other]) => other === id)))
  );
}

const number = fc.option(fc.nat(24), { freq: 20 });
const row = fc.tuple(number, fc.option(fc.constantFrom('a', 'b', '')), number);
const table = fc.constantFrom('parent', 'parent', 'child');
const step = fc.oneof(
  { weight: 4, arbitrary: fc.record({ kind: fc.constant('insert'), table, rows: fc.array(row, { maxLength: 5 }) }) },
  fc.record({ kind: fc.constant('delete'), table, every: fc.integer({ min: 1, max: 6 }) }),
  fc.record({
    kind: fc.constant('update'),
    table,
    every: fc.integer({ min: 1, max: 6 }),
    position: fc.constantFrom(0, 2),
  }),
);

function apply(db, rows, { kind, table, rows: added, every, position }) {
  const [test, change] = [([id]) => id % every === 0, (value) => value && value + 1];
  if (kind === 'insert') return [db.insert(table, added), [...rows, ...added]];
  if (kind === 'delete') return [db.delete(table, test), rows.filter((row) => !test(row))];
  return [
    db.update(table, test, position, change),
    rows.map((row) => (test(row) ? row.with(position, change(row[position])) : row)),
  ];
}

test.each([
  [Infinity, 200],
  [0, 10],
])('writes agree with plain arrays and leak nothing, with inlineWork %d', async (inlineWork, numRuns) => {
  const layout = fc.record({ partitions: fc.constantFrom(1, 3), cellRows: fc.constantFrom(1, 4, 100) });
  const distribution = fc.constantFrom('', 'DISTRIBUTED BY (id)', 'DISTRIBUTED BY (tag)', 'DISTRIBUTED REPLICATED');
  const steps = fc.array(step, { minLength: 20, maxLength: 40 });
  const property = fc.asyncProperty(layout, distribution, steps, async (options, distribution, steps) => {
    const db = await openStore(schema(distribution), { ...options, inlineWork }, runtime);
    let model = { parent: [], child: [] };
    for (const step of steps) {
      const [write, rows] = apply(db, model[step.table], step);
      const next = { ...model, [step.table]: rows };
      expect(
        await write.then(
          () => 'done',
          ({ code }) => code,
        ),
      ).toBe(isValid(next) ? 'done' : 'CONSTRAINT_VIOLATION');
      if (isValid(next)) model = next;
      expect(sorted(await db.values(step.table))).toEqual(sorted(model[step.table]));
      expect((await db.statistics(step.table)).rows).toBe(model[step.table].length);
    }
    await db.truncate();
    expect(runtime.memory.usedBytes).toBe(0);
  });
  await fc.assert(property, { seed: 1, numRuns });
});

test('a reader keeps its snapshot, whose memory is freed when it ends', async () => {
  const db = await openStore('CREATE TABLE t (a INTEGER)');
  await db.insert('t', [[1], [2]]);
  await db.store.read(async (snapshot) => {
    await db.delete('t', () => true);
    await db.insert('t', [[3]]);
    await db.truncate();
    expect(db.rowsIn(snapshot, 't').map(({ values }) => values)).toEqual([[1], [2]]);
    expect(db.runtime.memory.usedBytes).toBeGreaterThan(0);
  });
  expect(db.runtime.memory.usedBytes).toBe(0);
});

test('thousands of one-row inserts make a few cells, in order', async () => {
  const db = await openStore('CREATE TABLE t (a INTEGER PRIMARY KEY, b TEXT)');
  const rows = range(3000, (i) => [i, `row ${i}`]);
  for (const row of rows) await db.insert('t', [row]);
  expect(await db.values('t')).toEqual(rows);
  expect(cellRowsOf(await db.version('t'))[0].length).toBeLessThanOrEqual(8);
});

test('a delete marks rows, and rewrites a cell once half of it is gone', async () => {
  const db = await openStore('CREATE TABLE t (a INTEGER)', { cellRows: 100 });
  await db.insert(
    't',
    range(300, (i) => [i]),
  );
  await db.delete('t', ([a]) => a < 10 || a >= 200);
  expect(cellRowsOf(await db.version('t'))).toEqual([[100, 100]]);
  await db.delete('t', ([a]) => a < 60);
  expect(cellRowsOf(await db.version('t'))).toEqual([[40, 100]]);
});

test('an update replaces only its column, keeps the order, and analyzes that column again', async () => {
  const db = await openStore('CREATE TABLE t (a INTEGER PRIMARY KEY, b TEXT)', { cellRows: 100, inlineWork: 0 });
  await db.insert(
    't',
    range(200, (i) => [i, 'old']),
  );
  const columnsAt = async (position) => (await db.version('t')).partitions[0].map(({ cell }) => cell.columns[position]);
  const keys = await columnsAt(0);
  await db.update(
    't',
    ([a]) => a < 100 || a % 2 === 0,
    1,
    () => null,
  );
  expect(await columnsAt(0)).toEqual(keys);
  expect(await db.values('t')).toEqual(range(200, (i) => [i, i < 100 || i % 2 === 0 ? null : 'old']));
  expect((await db.statistics('t')).columns).toMatchObject({ a: { distinct: 200 }, b: { nullFraction: 0.75 } });
});

test('rows are dealt out in turn, hashed alike across types, or kept once', async () => {
  const db = await openStore(
    `CREATE TABLE dealt (a INTEGER); CREATE TABLE copied (a INTEGER) DISTRIBUTED REPLICATED;
     CREATE TABLE narrow (a SMALLINT) DISTRIBUTED BY (a); CREATE TABLE wide (a BIGINT) DISTRIBUTED BY (a)`,
    { partitions: 3 },
  );
  for (let i = 0; i < 30; i++) for (const name of ['dealt', 'copied', 'narrow', 'wide']) await db.insert(name, [[i]]);
  expect(cellRowsOf(await db.version('dealt'))).toEqual([[10], [10], [10]]);
  expect(cellRowsOf(await db.version('copied'))).toEqual([[30]]);
  expect(cellRowsOf(await db.version('narrow')).flat()).toHaveLength(3);
  expect(await db.values('narrow')).toEqual(await db.values('wide'));
});

test('a writer that is cancelled while it waits leaves the queue', async () => {
  const db = await openStore('CREATE TABLE t (a INTEGER)');
  const session = new Session(db.store);
  let finish;
  const first = session.write(() => new Promise((resolve) => (finish = resolve)));
  const controller = new AbortController();
  const second = session.write(async () => 'ran', controller.signal);
  const third = session.write(async () => 1);
  controller.abort();
  await expect(second).rejects.toMatchObject({ code: 'CANCELLED' });
  finish('first');
  expect(await Promise.all([first, third])).toEqual(['first', 1]);
});
