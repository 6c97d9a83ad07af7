import fc from 'fast-check';
import { expect, test } from 'vitest';
import {
  BIGINT,
  BOOLEAN,
  compileScalar,
  decimal,
  DOUBLE,
  emptyValue,
  IdSource,
  implementAggregate,
  INTEGER,
  splitAggregate,
  TEXT,
  toInteger,
} from '../index.js';
import { resolveAggregate } from './aggregates.js';

const INPUTS = {
  integer: [INTEGER, fc.integer()],
  bigint: [BIGINT, fc.bigInt(-(2n ** 63n), 2n ** 63n - 1n).map(toInteger)],
  decimal: [decimal(9, 2), fc.integer({ min: -999_999_999, max: 999_999_999 })],
  boolean: [BOOLEAN, fc.boolean()],
  text: [TEXT, fc.string()],
};

function callOn(name, type, ids = new IdSource()) {
  const resolved = resolveAggregate(name, [ids.column('x', type)]);
  return { column: ids.column(name, resolved.type), name: resolved.name, args: resolved.args, distinct: false };
}

/** Rows are arrays indexed by column id. */
function aggregateRows(calls, rows) {
  const output = [];
  for (const { name, args, column } of calls) {
    const accumulator = implementAggregate(
      name,
      args.map((arg) => arg.type),
      column.type,
    )();
    for (const row of rows) accumulator.add(...args.map((arg) => compileScalar(arg, ({ id }) => id)(row)));
    output[column.id] = accumulator.result();
  }
  return output;
}

function aggregate(name, type, values) {
  const call = callOn(name, type);
  return aggregateRows(
    [call],
    values.map((value) => [value]),
  )[call.column.id];
}

test.each([
  ...['count', 'sum', 'avg', 'min', 'max'].flatMap((name) =>
    ['integer', 'bigint', 'decimal'].map((input) => [name, input]),
  ),
  ['var_pop', 'integer'],
  ['stddev', 'decimal'],
  ['bit_xor', 'bigint'],
  ['bool_and', 'boolean'],
  ['max', 'text'],
])('%s of %s gives the same value in two phases', (name, input) => {
  const [type, value] = INPUTS[input];
  const ids = new IdSource();
  const { partials, finals, result } = splitAggregate(callOn(name, type, ids), ids);
  const agrees = (parts) => {
    const states = parts.map((part) =>
      aggregateRows(
        partials,
        part.map((x) => [x]),
      ),
    );
    expect(compileScalar(result, ({ id }) => id)(aggregateRows(finals, states))).toBe(
      aggregate(name, type, parts.flat()),
    );
  };
  fc.assert(fc.property(fc.array(fc.array(fc.option(value))), agrees), { seed: 1, numRuns: 50 });
});

test('an aggregate that needs all of its values together is not split', () => {
  const ids = new IdSource();
  const calls = [
    callOn('median', DOUBLE, ids),
    callOn('stddev', DOUBLE, ids),
    { ...callOn('sum', INTEGER, ids), distinct: true },
  ];
  expect(calls.map((call) => splitAggregate(call, ids))).toEqual([undefined, undefined, undefined]);
});

test('only counts have a value without rows', () => {
  expect(['count', 'sum', 'avg', 'median'].map((name) => emptyValue(callOn(name, INTEGER)).literal)).toEqual([
    0,
    null,
    null,
    null,
  ]);
});

test('the mean of equal decimals is that decimal', () => {
  expect(aggregate('avg', decimal(2, 1), [1, 1, 1])).toBe(0.1);
});

test('a variance keeps its digits beside a large mean', () => {
  expect(aggregate('variance', DOUBLE, [1e12 + 1, 1e12 + 2, 1e12 + 3])).toBe(1);
});

test('a sum fails only if its total is too large', () => {
  const largest = 10n ** 38n - 1n;
  expect(aggregate('sum', decimal(38, 0), [largest, largest, -largest])).toBe(largest);
  expect(() => aggregate('sum', decimal(38, 0), [largest, 1])).toThrow('DECIMAL(38,0) out of range');
});
