import { constant } from '../../scalar/constant.js';
import type { Scalar } from '../../scalar/scalar.js';
import { INTEGER } from '../../types/data-type.js';
import type { WindowFunction } from '../definition.js';
import type { Parameter, Returns, Signature } from '../signature.js';

function windowFunction(
  name: string,
  description: string,
  [args, result]: readonly [string, string],
  ...overloads: Signature[]
): WindowFunction {
  return { kind: 'window', name, description, example: [`${name}(${args}) OVER (ORDER BY x)`, result], overloads };
}

function signature(returns: Returns, ...parameters: Parameter[]): Signature {
  return { parameters, returns };
}

function withDefaults([
  value,
  distance = constant(1, INTEGER),
  fallback = constant(null, value.type),
]: readonly Scalar[]): Scalar[] {
  return [value, distance, fallback];
}

const NEIGHBOUR_SIGNATURES = [
  signature('same', 'same'),
  signature('same', 'same', 'integer'),
  signature('same', 'same', 'integer', 'same'),
].map((written): Signature => ({ ...written, prepare: withDefaults }));

export const WINDOW_FUNCTIONS: readonly WindowFunction[] = [
  windowFunction(
    'row_number',
    'The number of the row in its partition, from 1.',
    ['', '1, 2, 3, 4'],
    signature('bigint'),
  ),
  windowFunction('rank', 'The row number of the first of its equals.', ['', '1, 2, 2, 4'], signature('bigint')),
  windowFunction('dense_rank', 'The rank, without gaps.', ['', '1, 2, 2, 3'], signature('bigint')),
  windowFunction(
    'percent_rank',
    'The share of the other rows that come before it.',
    ['', '0, 0.3333333333333333, 0.3333333333333333, 1'],
    signature('double'),
  ),
  windowFunction(
    'cume_dist',
    'The share of rows that come before it or equal it.',
    ['', '0.25, 0.75, 0.75, 1'],
    signature('double'),
  ),
  windowFunction(
    'ntile',
    'Which of a number of nearly equal parts holds the row.',
    ['2', '1, 1, 2, 2'],
    signature('integer', 'integer'),
  ),
  windowFunction(
    'lag',
    'The value some rows before (1 by default), or the third argument where there is no such row.',
    ['x', 'NULL, 1, 2, 2'],
    ...NEIGHBOUR_SIGNATURES,
  ),
  windowFunction('lead', 'Like `lag`, but after.', ['x, 2, 0', '2, 4, 0, 0'], ...NEIGHBOUR_SIGNATURES),
  windowFunction(
    'first_value',
    'The value in the first row of the frame.',
    ['x', '1, 1, 1, 1'],
    signature('same', 'same'),
  ),
  windowFunction(
    'last_value',
    'The value in the last row of the frame.',
    ['x', '1, 2, 2, 4'],
    signature('same', 'same'),
  ),
  windowFunction(
    'nth_value',
    'The value in a row of the frame, counted from 1.',
    ['x, 2', 'NULL, 2, 2, 2'],
    signature('same', 'same', 'integer'),
  ),
];
