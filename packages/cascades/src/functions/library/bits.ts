import { toInteger } from '../../types/integer.js';
import type { Integer } from '../../types/value.js';
import { type ComputedOverload, overload, type ScalarFunction } from '../definition.js';
import { INTEGER_KINDS, integerOverloads } from './arithmetic.js';

function isInt32(value: Integer): value is number {
  return typeof value === 'number' && (value | 0) === value;
}

function bitwise(
  narrow: (a: number, b: number) => number,
  wide: (a: bigint, b: bigint) => bigint,
): (a: Integer, b: Integer) => Integer {
  return (a, b) => (isInt32(a) && isInt32(b) ? narrow(a, b) : toInteger(wide(BigInt(a), BigInt(b))));
}

export const bitAnd = bitwise(
  (a, b) => a & b,
  (a, b) => a & b,
);
export const bitOr = bitwise(
  (a, b) => a | b,
  (a, b) => a | b,
);
export const bitXor = bitwise(
  (a, b) => a ^ b,
  (a, b) => a ^ b,
);

/** As on the processor, the distance is taken modulo the width, and bits that leave are lost. */
function shifts(
  narrow: (value: number, distance: number) => number,
  wide: (value: bigint, distance: bigint) => bigint,
): ComputedOverload[] {
  return [
    overload(['integer', 'integer'], 'integer', narrow),
    overload(['bigint', 'integer'], 'bigint', (value, distance) =>
      toInteger(BigInt.asIntN(64, wide(BigInt(value), BigInt(distance & 63)))),
    ),
    overload(['smallint', 'integer'], 'smallint', (value, distance) => (narrow(value, distance) << 16) >> 16),
  ];
}

export const COMPLEMENTS = INTEGER_KINDS.map((kind) => overload([kind], kind, (value) => bitXor(value, -1)));

export const BIT_OPERATORS: readonly ScalarFunction[] = [
  { name: '&', description: 'Bitwise AND.', example: ['91 & 15', '11'], overloads: integerOverloads(bitAnd) },
  { name: '|', description: 'Bitwise OR.', example: ['32 | 3', '35'], overloads: integerOverloads(bitOr) },
  { name: '#', description: 'Bitwise exclusive OR.', example: ['17 # 5', '20'], overloads: integerOverloads(bitXor) },
  {
    name: '<<',
    description: 'Shifts left.',
    example: ['1 << 4', '16'],
    overloads: shifts(
      (a, b) => a << b,
      (a, b) => a << b,
    ),
  },
  {
    name: '>>',
    description: 'Shifts right, keeping the sign.',
    example: ['-8 >> 2', '-2'],
    overloads: shifts(
      (a, b) => a >> b,
      (a, b) => a >> b,
    ),
  },
  {
    name: 'to_hex',
    description: "The two's complement in hexadecimal.",
    example: ['to_hex(255)', 'ff'],
    overloads: [
      overload(['integer'], 'text', (value) => (value >>> 0).toString(16)),
      overload(['bigint'], 'text', (value) => BigInt.asUintN(64, BigInt(value)).toString(16)),
    ],
  },
];
