import { Table, tableFromIPC, tableToIPC } from 'apache-arrow';
import { expect, test } from 'vitest';
import { openDatabase } from '../../test/open-database.js';

const resultOf = async (sql) => (await openDatabase()).query(sql);
const rawInteger = (vector) =>
  BigInt.asIntN(
    128,
    [...vector.data[0].values.subarray(0, 4)].reduceRight((sum, word) => (sum << 32n) + BigInt(word), 0n),
  );
const firstRaw = (vector) => vector.data[0].values[0];

test.each([
  ['BOOLEAN', 'true', true, 't', 'Bool', true],
  ['SMALLINT', '-3', -3, '-3', 'Int16', -3],
  ['INTEGER', '70000', 70_000, '70000', 'Int32', 70_000],
  ['BIGINT', '-5000000000', -5e9, '-5000000000', 'Int64', -5_000_000_000n],
  ['BIGINT', '-9223372036854775807', 1n - 2n ** 63n, '-9223372036854775807', 'Int64', 1n - 2n ** 63n],
  ['DECIMAL(5,2)', '-1.5', '-1.50', '-1.50', 'Decimal[5e+2]', -150n, rawInteger],
  ['DECIMAL(38,1)', '-1e30', `-${10n ** 30n}.0`, `-${10n ** 30n}.0`, 'Decimal[38e+1]', -(10n ** 31n), rawInteger],
  ['REAL', '0.1', 0.1, '0.1', 'Float32', Math.fround(0.1)],
  ['DOUBLE', '1e100', 1e100, '1e+100', 'Float64', 1e100],
  ['TEXT', 'é😀', 'é😀', 'é😀', 'Utf8', 'é😀'],
  ['BYTEA', '\\x00ff', Uint8Array.of(0, 255), '\\x00ff', 'Binary', Uint8Array.of(0, 255)],
  ['DATE', '1969-12-31', '1969-12-31', '1969-12-31', 'Date32<DAY>', -86_400_000],
  ['TIME', '00:00:01.5', '00:00:01.5', '00:00:01.5', 'Time64<MICROSECOND>', 1_500_000n],
  [
    'TIMESTAMP',
    '1970-01-01 00:00:02',
    '1970-01-01T00:00:02',
    '1970-01-01 00:00:02',
    'Timestamp<MICROSECOND>',
    2_000_000n,
    firstRaw,
  ],
  [
    'TIMESTAMPTZ',
    '1970-01-01 01:00:02+01',
    '1970-01-01T00:00:02Z',
    '1970-01-01 00:00:02+00',
    'Timestamp<MICROSECOND, UTC>',
    2000,
  ],
  [
    'INTERVAL',
    '1 mon 2 days 00:00:01',
    '1 mon 2 days 00:00:01',
    '1 mon 2 days 00:00:01',
    'Interval<MONTH_DAY_NANO>',
    Int32Array.of(1, 2, 1e9, 0),
  ],
])(
  '%s %s in each form',
  async (type, literal, value, text, arrowType, arrowValue, readArrow = (vector) => vector.get(0)) => {
    const result = await resultOf(
      `CREATE TABLE t (a ${type}); INSERT INTO t VALUES ('${literal}'), (NULL); SELECT a FROM t`,
    );
    expect(String(result.columns[0].type)).toBe(type);
    expect(result.rows()).toEqual([[value], [null]]);
    expect(result.toObjects()).toEqual([{ a: value }, { a: null }]);
    expect(result.toText()).toEqual([[text], [null]]);
    const vector = tableFromIPC(tableToIPC(result.toArrow())).getChild('a');
    expect([String(vector.type), readArrow(vector), vector.get(1)]).toEqual([arrowType, arrowValue, null]);
  },
);

test('a result without rows has its columns, in a Table that the importer knows', async () => {
  const table = (await resultOf("SELECT 1 AS a, 'x' AS b WHERE false")).toArrow();
  expect(table).toBeInstanceOf(Table);
  expect([table.numRows, String(table.schema.fields)]).toEqual([0, 'a: Int32,b: Utf8']);
});

test('no name hides another or touches the prototype', async () => {
  const result = await resultOf('SELECT 1 AS a, 2 AS a, 3 AS a_1, 4 AS "__proto__", 5 AS a');
  expect(Object.entries(result.toObjects()[0])).toEqual([
    ['a', 1],
    ['a_2', 2],
    ['a_1', 3],
    ['__proto__', 4],
    ['a_3', 5],
  ]);
  expect(result.toArrow().numCols).toBe(5);
});

test('any range of a large result can be read', async () => {
  const result = await resultOf(
    "SELECT i, nullif('row ' || i, 'row 99999') FROM generate_series(0, 199999) s(i) ORDER BY i",
  );
  const all = result.rows();
  expect([all.length, all[99_999], all[199_999]]).toEqual([200_000, [99_999, null], [199_999, 'row 199999']]);
  expect(JSON.stringify(result.rows(60_001, 140_000))).toBe(JSON.stringify(all.slice(60_001, 140_000)));
  expect(result.toText(199_999, 300_000)).toEqual([['199999', 'row 199999']]);
  expect(result.toArrow().getChildAt(1).get(150_000)).toBe('row 150000');
  expect(() => result.rows(-1)).toThrow('whole numbers');
});
