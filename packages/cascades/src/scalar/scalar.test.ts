import { expect, test } from 'vitest';
import {
  and,
  BIGINT,
  BOOLEAN,
  call,
  cast,
  columnsOf,
  compare,
  constant,
  constantValue,
  DOUBLE,
  evaluateConstant,
  FALSE,
  IdSource,
  INTEGER,
  not,
  or,
  printScalar,
  scalarKey,
  substitute,
  TEXT,
  TRUE,
} from '../index.js';

const ids = new IdSource();
const [a, b] = [ids.column('a', INTEGER), ids.column('b', INTEGER)];
const one = constant(1, INTEGER);
const UNKNOWN_TRUTH = constant(null, BOOLEAN);

test.each([
  [2n ** 60n, BIGINT],
  [NaN, DOUBLE],
  [-0, DOUBLE],
  [-Infinity, DOUBLE],
  ['NaN', TEXT],
])('the constant %s survives JSON', (value, type) => {
  expect(constantValue(JSON.parse(JSON.stringify(constant(value, type))))).toBe(value);
});

test('keys ignore the order of sides and of conjuncts, but not of arguments', () => {
  expect(scalarKey(and([compare('<', a, b), compare('=', a, one)]))).toBe(
    scalarKey(and([compare('=', one, a), compare('>', b, a)])),
  );
  expect(scalarKey(compare('<', a, b))).not.toBe(scalarKey(compare('<', b, a)));
  expect(scalarKey(call('-', [a, b]))).not.toBe(scalarKey(call('-', [b, a])));
});

test('substitution copies only what changes', () => {
  const scalar = compare('=', call('+', [a, a]), b);
  const changed = substitute(scalar, new Map([[b.id, one]]));
  expect([printScalar(changed), columnsOf(changed)]).toEqual(['a + a = 1', [a]]);
  expect(changed.left).toBe(scalar.left);
  expect(substitute(scalar, new Map())).toBe(scalar);
});

test('logic has three values', () => {
  const scalars = [
    and([UNKNOWN_TRUTH, FALSE]),
    and([UNKNOWN_TRUTH, TRUE]),
    or([UNKNOWN_TRUTH, TRUE]),
    not(UNKNOWN_TRUTH),
    and([]),
    or([]),
  ];
  expect(scalars.map(evaluateConstant)).toEqual([false, null, true, null, true, false]);
});

test('a cast that fails on a constant does so only when it is evaluated', () => {
  const failing = cast(constant('x', TEXT), INTEGER);
  expect(evaluateConstant(call('coalesce', [one, failing]))).toBe(1);
  expect(() => evaluateConstant(failing)).toThrow('invalid input for type INTEGER: "x"');
});
