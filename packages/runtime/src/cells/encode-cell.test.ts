import { BIGINT, BOOLEAN, BYTEA, decimal, DOUBLE, INTEGER, INTERVAL, TEXT, toInteger } from '@planisphere/cascades';
import fc from 'fast-check';
import { afterEach, describe, expect, test } from 'vitest';
import { Arena } from '../memory/arena.js';
import { MemoryPool } from '../memory/memory-pool.js';
import { concatBatches, sliceBatch, takeRows } from './batches.js';
import { columnFromValues, valuesOfColumn } from './column-values.js';
import { cellValueReader, decodeCell, numbersAt, textAt } from './decode-cell.js';
import { encodeCell } from './encode-cell.js';
import { shareBatch, viewBatch } from './shared-batch.js';

const arena = new Arena(new MemoryPool(2 ** 30));
afterEach(() => arena.release());

const exact = (limit) => fc.bigInt(-limit, limit).map(toInteger);
const text = fc.oneof(fc.constantFrom('', 'a', 'ab', '\uffff', '😀'), fc.string({ unit: 'grapheme', maxLength: 40 }));
const KINDS = [
  [BOOLEAN, fc.boolean()],
  [INTEGER, fc.oneof(fc.integer(), fc.constantFrom(-129, -128, 127, 128, 32767, 32768))],
  [BIGINT, fc.oneof(exact(2n ** 63n - 1n), exact(2n ** 53n))],
  [decimal(38, 2), fc.oneof(exact(10n ** 38n - 1n), exact(1000n))],
  [DOUBLE, fc.double()],
  [TEXT, text],
  [BYTEA, fc.uint8Array().map((bytes) => Buffer.from(bytes).toString('latin1'))],
  [
    INTERVAL,
    fc.tuple(fc.integer(), fc.integer(), fc.integer()).map(([months, days, micros]) => ({ months, days, micros })),
  ],
];
const columns = fc
  .constantFrom(...KINDS)
  .chain(([type, value]) => fc.tuple(fc.constant(type), fc.array(fc.option(value), { maxLength: 40 })));

const batchOf = (values, type) => ({ rowCount: values.length, columns: [columnFromValues(values, type)] });
const valuesOf = (batch, type) => valuesOfColumn(batch.columns[0], type, batch.rowCount);
const encode = (values, type) => encodeCell(batchOf(values, type), [type], arena);
const check = (...property) => fc.assert(fc.property(...property), { seed: 1, numRuns: 500 });

describe('any column', () => {
  test('comes back from a cell as it went in', () => {
    check(columns, ([type, values]) => {
      const cell = encode(values, type);
      expect(valuesOf(decodeCell(cell), type)).toEqual(values);
      expect(values.map((_, row) => cellValueReader(cell, 0, type)(row))).toEqual(values);
      expect(cell.columns[0].validity !== undefined).toBe(values.includes(null));
    });
  });

  test('passes through shared memory unchanged', () => {
    check(columns, ([type, values]) => {
      const tail = sliceBatch(batchOf([null, ...values], type), 1, values.length + 1);
      expect(valuesOf(viewBatch(shareBatch(tail, arena)), type)).toEqual(values);
    });
  });

  test('can be sliced, taken and joined again', () => {
    check(columns, fc.nat(40), fc.array(fc.nat()), ([type, values], place, picks) => {
      const [whole, cut] = [batchOf(values, type), Math.min(place, values.length)];
      const tail = sliceBatch(whole, cut, values.length);
      expect(valuesOf(decodeCell(encodeCell(tail, [type], arena)), type)).toEqual(values.slice(cut));
      expect(valuesOf(concatBatches([batchOf(values.slice(0, cut), type), tail]), type)).toEqual(values);
      const rows = Int32Array.from(values.length > 0 ? picks : [], (pick) => pick % values.length);
      const taken = Array.from(rows, (row) => values[row]);
      expect(valuesOf(takeRows(whole, rows), type)).toEqual(taken);
      expect(valuesOf(decodeCell(encode(values, type), rows), type)).toEqual(taken);
    });
  });
});

describe('numbers', () => {
  test.each([
    [[-128, 127], INTEGER, { width: 1, min: -128, max: 127, sorted: true }],
    [[128, 0], INTEGER, { width: 2, min: 0, max: 128, sorted: false }],
    [[-32769, 5, 5], INTEGER, { width: 4, sorted: true }],
    [[2 ** 31], BIGINT, { width: 8 }],
    [[5, null, 7], INTEGER, { min: 5, max: 7, sorted: false }],
    [[null], INTEGER, { width: 1, min: Infinity, max: -Infinity, sorted: false }],
    [[1, 2], DOUBLE, { width: 8, min: 1, max: 2, sorted: true }],
    [[1, NaN], DOUBLE, { min: -Infinity, max: Infinity, sorted: false }],
  ])('%j', (values, type, expected) => {
    expect(encode(values, type).columns[0]).toMatchObject({ kind: 'numbers', ...expected });
  });

  test('wide integers that are all safe become numbers', () => {
    const safe = sliceBatch(batchOf([2n ** 60n, 300], BIGINT), 1, 2);
    expect(encodeCell(safe, [BIGINT], arena).columns[0]).toMatchObject({ kind: 'numbers', width: 2 });
  });

  test('each array starts on a 16-byte boundary', () => {
    const batch = {
      rowCount: 3,
      columns: [columnFromValues([1, null, 3], INTEGER), columnFromValues([1, 2, 3], DOUBLE)],
    };
    const [first, second] = encodeCell(batch, [INTEGER, DOUBLE], arena).columns;
    expect([first.values, first.validity, second.values].map((address) => address % 16)).toEqual([0, 0, 0]);
  });
});

describe('text', () => {
  const entriesOf = ({ entries, size }) => valuesOfColumn(textAt(entries, size), TEXT, size);
  const inByteOrder = (strings) => [...new Set(strings)].sort((a, b) => Buffer.compare(Buffer.from(a), Buffer.from(b)));

  test('a dictionary has the used entries, distinct and in byte order, whichever form the text came in', () => {
    check(fc.array(text, { minLength: 1 }), fc.array(fc.option(fc.nat())), (entries, picks) => {
      const codes = Int32Array.from(picks, (pick) => (pick ?? 0) % entries.length);
      const nulls = Uint8Array.from(picks, (pick) => Number(pick === null));
      const values = picks.map((pick, row) => (pick === null ? null : entries[codes[row]]));
      const used = inByteOrder(values.filter((value) => value !== null));
      const coded = { rowCount: picks.length, columns: [{ kind: 'dictionary', codes, entries, nulls }] };
      for (const cell of [encode(values, TEXT), encodeCell(coded, [TEXT], arena)]) {
        const [column] = cell.columns;
        expect(entriesOf(column)).toEqual(used.length > 0 ? used : ['']);
        expect([...numbersAt(column.codes, column.width, picks.length)]).toEqual(
          values.map((value) => Math.max(0, used.indexOf(value))),
        );
      }
    });
  });

  test.each([
    [2048, 2048, { kind: 'dictionary', width: 2 }],
    [2049, 2049, { kind: 'text' }],
    [65_536, 128, { kind: 'dictionary', width: 1 }],
    [65_536, 129, { kind: 'dictionary', width: 2 }],
    [65_536, 3000, { kind: 'dictionary', size: 3000 }],
    [65_536, 30_000, { kind: 'text' }],
  ])('%i rows of %i values', (length, distinct, expected) => {
    const values = Array.from({ length }, (_, row) => `value ${row % distinct}`);
    const cell = encode(values, TEXT);
    expect(cell.columns[0]).toMatchObject(expected);
    expect(valuesOf(decodeCell(cell), TEXT).join()).toBe(values.join());
  });
});

test('cells with different dictionaries are joined as codes, with each entry once', () => {
  const decoded = (entries) => {
    const values = Array.from({ length: 64 }, (_, row) => entries[row % entries.length]);
    return {
      values,
      batch: decodeCell(encodeCell({ rowCount: 64, columns: [columnFromValues(values, TEXT)] }, [TEXT], arena)),
    };
  };
  const parts = [decoded(['b', null, 'é']), decoded(['a', 'b'])];
  const [joined] = concatBatches(parts.map(({ batch }) => batch)).columns;
  expect(joined.entries).toEqual(['b', 'é', 'a']);
  expect(valuesOfColumn(joined, TEXT, 128)).toEqual(parts.flatMap(({ values }) => values));
});
