import { Database } from 'planisphere';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { KEYED, KEYS, setup, UNKEYED } from '../tools/benchmarks/operator-workload.js';
import { Oracle } from './fuzz/oracle.js';
import { difference } from './fuzz/rows.js';

// Enough rows for many batches, cells and morsels; with the most, group tables fill and are flushed early.
const CASES = [
  ...Object.keys(KEYS).map((keys) => ({ keys, rows: 90_000, queries: KEYED })),
  { keys: 'uniform', rows: 90_000, queries: UNKEYED },
  { keys: 'sparse', rows: 700_000, queries: { 'group by two keys': KEYED['group by two keys'] } },
];

describe.each(CASES)('$rows rows with $keys keys', ({ keys, rows, queries }) => {
  let db, oracle;

  beforeAll(async () => {
    const script = setup(keys, rows).join(';');
    [db, oracle] = await Promise.all([Database.open({ threads: 2, cellRows: 20_000 }), Oracle.open(script)]);
    await db.query(script);
  });

  afterAll(async () => {
    oracle.close();
    await db.close();
  });

  test.each(Object.entries(queries))('%s gives the rows that DuckDB does, and keeps no memory', async (_, sql) => {
    const [before, expected] = [db.usedBytes, await oracle.answer(sql)];
    expect(difference((await db.query(sql)).toText(), expected.rows, expected.kinds, true)).toBeUndefined();
    expect(db.usedBytes).toBe(before);
  });
});

test('the maximum of computed text does not keep each earlier one', async () => {
  const db = await Database.open({ threads: 1, memoryLimit: 32 * 2 ** 20 });
  const result = await db.query("SELECT max(lpad(n::TEXT, 400, '0')) FROM generate_series(1, 200000) AS n");
  expect(result.rows()).toEqual([['200000'.padStart(400, '0')]]);
  await db.close();
});
