import type { Dice } from './dice.js';

/** The families of types within which the generator mixes freely. */
export type Family = 'integer' | 'decimal' | 'double' | 'text' | 'boolean' | 'date' | 'timestamp';

export interface ColumnType {
  readonly name: string;
  readonly family: Family;
  readonly extremes: readonly string[];
}

const quoted = (...texts: string[]): string[] => texts.map((text) => `'${text}'`);

/** Few values, so that joins match and groups repeat. Doubles are binary fractions, whose sums are exact in any order. */
export const ORDINARY_VALUES: Readonly<Record<Family, readonly string[]>> = {
  integer: ['0', '1', '1', '2', '2', '3', '4', '5', '-1', '-3', '10'],
  decimal: ['0.00', '1.00', '2.00', '0.10', '1.50', '2.25', '-0.50', '-3.00', '12.34'],
  double: ['0', '1', '2', '0.5', '1.5', '-2.25', '3', '100'],
  text: quoted('', 'a', 'a', 'b', 'A', 'ab', 'abc', 'ba', 'a b ', 'a%', '_', 'é', 'a longer text with ab in it'),
  boolean: ['TRUE', 'FALSE'],
  date: quoted('2020-01-01', '2020-01-02', '2020-01-31', '2020-02-29', '2021-12-31', '1969-12-31'),
  timestamp: quoted(
    '2020-01-01 00:00:00',
    '2020-01-02 00:00:00',
    '2020-01-31 12:30:45',
    '2020-02-29 23:59:59.5',
    '1969-12-31 23:00:00',
  ),
};

const INTEGER: ColumnType = {
  name: 'INTEGER',
  family: 'integer',
  extremes: ['2147483647', '-2147483648', '65536', '-129', '256'],
};

export const KEY_TYPE = INTEGER;

export const COLUMN_TYPES: readonly ColumnType[] = [
  INTEGER,
  INTEGER,
  INTEGER,
  { name: 'SMALLINT', family: 'integer', extremes: ['32767', '-32768', '128'] },
  {
    name: 'BIGINT',
    family: 'integer',
    extremes: [
      '9223372036854775807',
      '-9223372036854775808',
      '9007199254740992',
      '9007199254740993',
      '4294967296',
      '2147483648',
    ],
  },
  { name: 'DECIMAL(8, 2)', family: 'decimal', extremes: ['999999.99', '-999999.99'] },
  { name: 'DECIMAL(18, 3)', family: 'decimal', extremes: ['999999999999999.999', '-9007199254740.993', '0.001'] },
  {
    name: 'DECIMAL(28, 4)',
    family: 'decimal',
    extremes: ['99999999999999999999.9999', '-18446744073709551616.0001', '0.0001'],
  },
  { name: 'DOUBLE PRECISION', family: 'double', extremes: quoted('NaN', 'Infinity', '-Infinity', '-0', '4294967296') },
  {
    name: 'TEXT',
    family: 'text',
    extremes: quoted('😀', '\uFFFD', "''", `${'x'.repeat(300)}a`, `${'x'.repeat(300)}b`),
  },
  { name: 'VARCHAR(40)', family: 'text', extremes: quoted('__proto__', 'NULL', 'ÿ', 'abcdefgh', 'abcdefghi') },
  { name: 'BOOLEAN', family: 'boolean', extremes: ['TRUE'] },
  { name: 'DATE', family: 'date', extremes: quoted('0100-03-01', '9000-12-31', '1900-02-28') },
  {
    name: 'TIMESTAMP',
    family: 'timestamp',
    extremes: quoted('0100-03-01 00:00:00.000001', '9000-12-31 23:59:59.999999'),
  },
];

export const CAST_TYPES: Readonly<Record<Family, string>> = {
  integer: 'INTEGER',
  decimal: 'DECIMAL(12, 2)',
  double: 'DOUBLE PRECISION',
  text: 'TEXT',
  boolean: 'BOOLEAN',
  date: 'DATE',
  timestamp: 'TIMESTAMP',
};

export function nullOf(family: Family): string {
  return `CAST(NULL AS ${CAST_TYPES[family]})`;
}

/** A literal whose type does not depend on where it stands. */
export function typedLiteral(family: Family, value: string): string {
  if (family === 'double' || family === 'date' || family === 'timestamp')
    return `CAST(${value} AS ${CAST_TYPES[family]})`;
  return value.startsWith('-') ? `(${value})` : value;
}

export function literal(dice: Dice, family: Family): string {
  return dice.chance(0.06) ? nullOf(family) : typedLiteral(family, dice.pick(ORDINARY_VALUES[family]));
}

export function anyFamily(dice: Dice): Family {
  return dice.pick(COLUMN_TYPES).family;
}
