import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { bytesReader, checkDamage } from '../../test/read-format.js';
import { writeOrc } from '../../test/write-orc.js';
import { ByteStream } from './byte-stream.js';
import { IntegerDecoderV1, IntegerDecoderV2 } from './integer-decoders.js';
import { orcFormat } from './orc-format.js';
import { BooleanDecoder, ByteDecoder } from './run-decoder.js';

const ZLIB = 1;
const reader = () => bytesReader(orcFormat, 'a.orc');
const valuesOf = async (column, values, options) =>
  (await reader()(writeOrc([{ name: 'c', ...column }], [values.map((value) => [value])], options))).rows.flat();

const COLUMNS = [
  { name: 'id', kind: 'int' },
  { name: 'flag', kind: 'boolean' },
  { name: 'tiny', kind: 'byte' },
  { name: 'ratio', kind: 'double' },
  { name: 'city', kind: 'string', dictionary: true },
  { name: 'code', kind: 'char' },
  { name: 'raw', kind: 'binary' },
  { name: 'price', kind: 'decimal', precision: 30, scale: 2 },
  { name: 'at', kind: 'timestamp' },
  { name: 'tags', kind: 'list', children: [{ kind: 'struct', children: [{ name: 'x', kind: 'string' }] }] },
  {
    name: 'counts',
    kind: 'map',
    children: [{ kind: 'short' }, { kind: 'union', children: [{ kind: 'long' }, { kind: 'date' }] }],
  },
];
const ROW = [
  -7,
  true,
  -128,
  0.5,
  'Zürich',
  'ab  ',
  'é',
  [-(10n ** 25n), 1],
  [1, 1500],
  [['"'], null],
  [
    [1, [0, 2n ** 62n]],
    [2, [1, 1]],
  ],
];
const SPELLED = [
  '-7',
  't',
  '-128',
  '0.5',
  'Zürich',
  'ab',
  '\\xc3a9',
  '-1000000000000000000000000.00',
  '2015-01-01 00:00:01.000001',
  '[{"x":"\\""},null]',
  '{"1":4611686018427387904,"2":"1970-01-02"}',
];
const NULLS = ROW.map(() => null);
const STRIPES = [
  [ROW, NULLS, ROW],
  [null, ...Array(20).fill(ROW)],
];

describe('runs', () => {
  const streamOf = (hex) => new ByteStream([...Buffer.from(hex, 'hex')].map((byte) => Uint8Array.of(byte)).values());

  test.each([
    ['a falling run', IntegerDecoderV1, '01fe03', [-2, -4, -6, -8]],
    ['a short repeat', IntegerDecoderV2, '090101', [-129, -129, -129, -129]],
    ['a fixed step', IntegerDecoderV2, 'c003feffffff1f02', [2 ** 32 - 1, 2 ** 32, 2 ** 32 + 1, 2 ** 32 + 2]],
    ['falling steps', IntegerDecoderV2, 'c603040139', [2, 1, -2, -11]],
    ['a negative base with a patch', IntegerDecoderV2, '86030721851234bfc0', [-4, -3, 4078, -1]],
  ])('%s', (_, Decoder, hex, expected) => {
    const decoder = new Decoder(streamOf(hex), true);
    const next = (count) => [...new BigInt64Array(decoder.next(count).slice().buffer)].map(Number);
    expect([...next(1), ...next(3)]).toEqual(expected);
    expect(() => decoder.next(1)).toThrow('a stream ends before its last value');
  });

  test('repeated bytes and bits', () => {
    expect([...new ByteDecoder(streamOf('00fe')).next(3)]).toEqual([-2, -2, -2]);
    expect(new BooleanDecoder(streamOf('00a0')).next(11).join('')).toBe('10100000101');
  });

  test('integers of every width', async () => {
    const widths = fc.integer({ min: 0, max: 63 }).map((bits) => 2n ** BigInt(bits));
    const columns = widths.chain((limit) =>
      fc.array(fc.option(fc.bigInt(-limit, limit - 1n)), { minLength: 1, maxLength: 600, size: 'max' }),
    );
    const property = fc.asyncProperty(columns, fc.constantFrom(1, 2), async (values, version) => {
      expect(await valuesOf({ kind: 'long' }, values, { version })).toEqual(
        values.map((value) => value?.toString() ?? null),
      );
    });
    await fc.assert(property, { seed: 8, numRuns: 40 });
  });
});

test.each([{ version: 1 }, { compression: ZLIB }])('reads every type with %o', async (options) => {
  const { rows } = await reader()(writeOrc(COLUMNS, STRIPES, options));
  expect(rows).toEqual([SPELLED, NULLS, SPELLED, NULLS, ...Array(20).fill(SPELLED)]);
});

test("reads only the wanted columns, and gives a stripe's statistics if they count all its rows", async () => {
  const [read, bytes] = [reader(), writeOrc(COLUMNS, STRIPES)];
  const [all, some] = [await read(bytes), await read(bytes, [4, 0])];
  expect(some.rows[0]).toEqual(['Zürich', '-7']);
  expect(some.bytesRead).toBeLessThan(all.bytesRead / 2);
  expect(all.splits.map(({ columns }) => columns[0])).toEqual([{ min: -7, max: 0, nullCount: 1 }, {}]);
});

describe('times', () => {
  const since2015 = (instant, origin) => (Date.parse(instant) - Date.parse(origin)) / 1000;

  test("a timestamp is what the writer's clock showed", async () => {
    const instants = ['2024-03-31T00:59:59Z', '2024-03-31T01:00:00Z'];
    const values = instants.map((instant) => [since2015(instant, '2015-01-01T00:00+01:00'), 0]);
    expect(await valuesOf({ kind: 'timestamp' }, values, { timeZone: 'Europe/Berlin' })).toEqual([
      '2024-03-31 01:59:59',
      '2024-03-31 03:00:00',
    ]);
    expect(await valuesOf({ kind: 'timestamp' }, [[0, 0]], { timeZone: 'GMT+05:30' })).toEqual(['2015-01-01 00:00:00']);
    await expect(valuesOf({ kind: 'timestamp' }, values, { timeZone: 'Mars/Olympus' })).rejects.toThrow(
      /"Mars\/Olympus" is not known/,
    );
  });

  test('a fraction before 1970 is stored with the next second', async () => {
    const value = [since2015('1969-12-31T23:59:59Z', '2015-01-01T00:00Z'), 5e8];
    expect(await valuesOf({ kind: 'instant' }, [value], { timeZone: 'Asia/Tokyo' })).toEqual([
      '1969-12-31 23:59:58.5+00',
    ]);
  });

  test('old dates keep their spelling when the writer used the Julian calendar', async () => {
    const days = [-719_164, -141_428, -141_427];
    expect(await valuesOf({ kind: 'date' }, days, { calendar: 1 })).toEqual(['0001-01-01', '1582-10-04', '1582-10-15']);
    expect(await valuesOf({ kind: 'date' }, [-719_162], { calendar: 2 })).toEqual(['0001-01-01']);
  });
});

describe('bad files', () => {
  test('errors name the cause and the place', async () => {
    const read = reader();
    await expect(read(Buffer.from('id,name\n'))).rejects.toThrow(/a\.orc is not an ORC file/);
    await expect(read(writeOrc(COLUMNS, STRIPES, { compression: 3 }))).rejects.toThrow(
      /lzo compression is not supported/,
    );
    await expect(valuesOf({ kind: 'short' }, [40_000])).rejects.toThrow(
      /stripe 1 at byte 3, column "c": a value does not fit SMALLINT/,
    );
    await expect(valuesOf({ kind: 'string' }, [Buffer.of(0xc3), Buffer.of(0xa9)])).rejects.toThrow(/not UTF-8/);
    await expect(valuesOf({ kind: 'decimal' }, [[1, 19]])).rejects.toThrow(/more decimal places/);
  });

  test.each([{ version: 1 }, { version: 2 }, { compression: ZLIB }])('damage to a file with %o', (options) =>
    checkDamage(orcFormat, 'a.orc', writeOrc(COLUMNS, STRIPES, options), 150),
  );
});
