/** What the model-based test can do next. */
import fc from 'fast-check';
import { TABLES } from './reference.js';

export const CONNECTIONS = 3;

const connection = fc.nat(CONNECTIONS - 1);
const table = fc.constantFrom(...TABLES, 'parent', 'bag');
const step = (kind, fields = {}) => fc.record({ kind: fc.constant(kind), ...fields }, { noNullPrototype: true });
const weighted = (...choices) => fc.oneof(...choices.map(([weight, arbitrary]) => ({ weight, arbitrary })));

const rows = { table, from: fc.noBias(fc.nat(40)), count: fc.constantFrom(1, 1, 1, 2, 5, 40) };
const write = weighted(
  [8, step('insert', rows)],
  [8, step('update', { ...rows, column: fc.constantFrom('v', 'v', 'k'), by: fc.constantFrom(0, 1, 7) })],
  [5, step('delete', rows)],
  [1, fc.constantFrom({ kind: 'truncate' }, { kind: 'create' }, { kind: 'create' }, { kind: 'drop' })],
);

const distribution = fc.constantFrom('BY (k)', 'BY (v)', 'BY (note, k)', 'RANDOMLY', 'REPLICATED');
const alteration = weighted(
  [2, fc.tuple(table, distribution).map(([name, how]) => `ALTER TABLE IF EXISTS ${name} SET DISTRIBUTED ${how}`)],
  [1, fc.constantFrom(1, 2, 3, 5).map((count) => `ALTER DATABASE SET PARTITIONS = ${count}`)],
);

const inMemory = [
  [40, step('write', { connection, write })],
  [14, step('begin', { connection })],
  [6, step('commit', { connection })],
  [2, step('commitAll')],
  [1, step('rollback', { connection })],
  [4, step('read', { connection })],
  [5, step('alter', { connection, sql: alteration })],
  [2, step('finishAlter')],
  [1, step('cancelAlter')],
];
const durable = [
  [2, step('failWrite', { after: fc.nat(4) })],
  [1, step('reopen')],
  [1, step('crash')],
];

/** So that later writes meet rows. */
const FIRST_STEPS = [
  ['parent', 0, 25],
  ['child', 5, 8],
  ['bag', 0, 30],
  ['bag', 10, 5],
].map(([table, from, count]) => ({ kind: 'write', connection: 0, write: { kind: 'insert', table, from, count } }));

export function scenarios(isDurable) {
  return fc.record({
    options: fc.record({
      partitions: fc.constantFrom(1, 3),
      // Small cells are flushed and compacted at almost every write.
      cellRows: fc.constantFrom(2, 4, 16, 100),
    }),
    steps: fc
      .array(weighted(...inMemory, ...(isDurable ? durable : [])), { maxLength: 120, size: 'max' })
      .map((steps) => [...FIRST_STEPS, ...steps]),
  });
}
