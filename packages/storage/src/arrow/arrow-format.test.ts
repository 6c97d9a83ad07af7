import * as arrow from 'apache-arrow';
import { compressFrameSync } from 'lz4-napi';
import { expect, test } from 'vitest';
import { bytesReader, checkDamage } from '../../test/read-format.js';
import { arrowFormat } from './arrow-format.js';

const reader = () => bytesReader(arrowFormat, 'a.arrow');
const vectorOf = (type, data) => arrow.makeVector(arrow.makeData({ type, length: 2, data }));
const field = (name, type) => new arrow.Field(name, type, true);
const entries = new arrow.Struct([field('key', new arrow.Int32()), field('value', new arrow.Utf8())]);

/** Each column, its SQL type, and its two values. */
const CASES = [
  [arrow.vectorFromArray([true, null]), 'boolean', ['t', null]],
  [arrow.makeVector(BigUint64Array.of(2n ** 64n - 1n, 0n)), 'decimal', ['18446744073709551615', '0']],
  [
    arrow.makeVector(BigInt64Array.of(-(2n ** 53n) - 1n, -(2n ** 62n))),
    'bigint',
    ['-9007199254740993', '-4611686018427387904'],
  ],
  [arrow.vectorFromArray([1.5, null], new arrow.Float16()), 'real', ['1.5', null]],
  [arrow.vectorFromArray(['é', null]), 'text', ['é', null]],
  [arrow.vectorFromArray(['', 'large'], new arrow.LargeUtf8()), 'text', ['', 'large']],
  [
    arrow.vectorFromArray(['short', 'longer than a view holds'], new arrow.Utf8View()),
    'text',
    ['short', 'longer than a view holds'],
  ],
  [arrow.vectorFromArray([Uint8Array.of(0, 255), null], new arrow.Binary()), 'bytea', ['\\x00ff', null]],
  [vectorOf(new arrow.Decimal(2, 5, 128), Uint32Array.of(150, 0, 0, 0, -1, -1, -1, -1)), 'decimal', ['1.50', '-0.01']],
  [vectorOf(new arrow.DateMillisecond(), BigInt64Array.of(-86_400_000n, 0n)), 'date', ['1969-12-31', '1970-01-01']],
  [
    vectorOf(new arrow.TimestampNanosecond(), BigInt64Array.of(1_700_000_000_123_456_789n, -1n)),
    'timestamp',
    ['2023-11-14 22:13:20.123456', '1969-12-31 23:59:59.999999'],
  ],
  [vectorOf(new arrow.DurationMillisecond(), BigInt64Array.of(1500n, 0n)), 'interval', ['00:00:01.5', '00:00:00']],
  [
    arrow.vectorFromArray([[1, null], null], new arrow.List(field('item', new arrow.Int32()))),
    'text',
    ['[1,null]', null],
  ],
  [arrow.vectorFromArray([{ a: NaN }, { a: 2 }]), 'text', ['{"a":"NaN"}', '{"a":2}']],
  [
    arrow.vectorFromArray([new Map([[1, 'x']]), new Map()], new arrow.Map_(field('entries', entries))),
    'text',
    ['{"1":"x"}', '{}'],
  ],
];
const ONCE = new arrow.Table(Object.fromEntries(CASES.map(([vector], position) => [`c${position}`, vector])));
const TABLE = ONCE.concat(ONCE);
const ROWS = [0, 1, 0, 1].map((row) => CASES.map(([, , values]) => values[row]));

test.each(['file', 'stream'])('reads every type from a %s, with small batches in one split', async (kind) => {
  const { columns, splits, rows } = await reader()(arrow.tableToIPC(TABLE, kind));
  expect(columns.map(({ type }) => type.kind)).toEqual(CASES.map(([, kind]) => kind));
  expect([splits.length, rows]).toEqual([1, ROWS]);
});

test("a stream's dictionary may be replaced", async () => {
  const type = new arrow.Dictionary(new arrow.Utf8(), new arrow.Int32());
  const [first, second] = [['a', 'b'], ['c']].map(
    (values) => new arrow.Table({ k: arrow.vectorFromArray(values, type) }),
  );
  const bytes = arrow.RecordBatchStreamWriter.writeAll([...first.batches, ...second.batches]).toUint8Array(true);
  expect((await reader()(bytes)).rows.flat()).toEqual(['a', 'b', 'c']);
});

test('reads and expands only the wanted buffers', async () => {
  arrow.compressionRegistry.set(arrow.CompressionType.LZ4_FRAME, {
    encode: (bytes) => compressFrameSync(Buffer.from(bytes)),
  });
  const table = arrow.tableFromArrays({
    noise: new Float64Array(5000).map((_, i) => Math.sin(i)),
    n: new Int32Array(5000).fill(7),
  });
  const bytes = arrow.tableToIPC(table, 'file', arrow.CompressionType.LZ4_FRAME);
  const { rows, bytesRead } = await reader()(bytes, [1]);
  expect(rows.flat()).toEqual(Array(5000).fill('7'));
  expect(bytesRead).toBeLessThan(1000);
});

test('refuses a stream that was cut between batches, and other files', async () => {
  await expect(reader()(arrow.tableToIPC(TABLE, 'stream').subarray(0, -8))).rejects.toThrow(
    /lacks the mark that ends a stream/,
  );
  await expect(reader()(Buffer.from('id,name\n'))).rejects.toThrow(/a\.arrow is not an Arrow IPC file/);
});

test.each(['file', 'stream'])('damage to a %s', (kind) =>
  checkDamage(arrowFormat, 'a.arrow', arrow.tableToIPC(ONCE, kind), 150),
);
