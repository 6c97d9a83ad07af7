import type { TypeName } from '@planisphere/sql-parser';
import type { Declarations } from '../../catalog/catalog.js';
import {
  BIGINT,
  BOOLEAN,
  BYTEA,
  type DataType,
  DATE,
  decimal,
  DOUBLE,
  INTEGER,
  INTERVAL,
  MAX_DECIMAL_PRECISION,
  REAL,
  SMALLINT,
  TEXT,
  TIME,
  TIMESTAMP,
  TIMESTAMPTZ,
} from '../../types/data-type.js';
import { fail, failUnknown, failUnsupported } from '../failures.js';

type TypeMaker = (syntax: TypeName) => DataType;

/** The scale of a DECIMAL that declares none. */
const DEFAULT_DECIMAL_SCALE = 10;
const REAL_PRECISION_BITS = 24;
export const MICROSECOND_DIGITS = 6;

function modifiersOf(syntax: TypeName, most: number): readonly (number | undefined)[] {
  if (syntax.modifiers.length > most) fail('INVALID_ARGUMENT', `type ${syntax.name} has too many modifiers`, syntax);
  return syntax.modifiers;
}

function plain(type: DataType): TypeMaker {
  return (syntax) => {
    modifiersOf(syntax, 0);
    return type;
  };
}

function clock(type: DataType): TypeMaker {
  return (syntax) => {
    const [digits = MICROSECOND_DIGITS] = modifiersOf(syntax, 1);
    if (digits < 0) fail('INVALID_ARGUMENT', `the precision of ${syntax.name} cannot be negative`, syntax);
    return type;
  };
}

function text(defaultLength?: number): TypeMaker {
  return (syntax) => {
    const [length = defaultLength] = modifiersOf(syntax, 1);
    if (length === undefined) return TEXT;
    if (length < 1) fail('INVALID_ARGUMENT', `the length of ${syntax.name} must be at least 1`, syntax);
    return { kind: 'text', length };
  };
}

function decimalType(syntax: TypeName): DataType {
  const [precision, scale = 0] = modifiersOf(syntax, 2);
  if (precision === undefined) return decimal(MAX_DECIMAL_PRECISION, DEFAULT_DECIMAL_SCALE);
  if (precision < 1 || precision > MAX_DECIMAL_PRECISION) {
    fail('INVALID_ARGUMENT', `the precision of DECIMAL must be from 1 to ${MAX_DECIMAL_PRECISION}`, syntax);
  }
  if (scale < 0 || scale > precision) {
    fail('INVALID_ARGUMENT', `the scale of DECIMAL must be from 0 to its precision, ${precision}`, syntax);
  }
  return decimal(precision, scale);
}

function floatType(syntax: TypeName): DataType {
  const [bits = Infinity] = modifiersOf(syntax, 1);
  return bits <= REAL_PRECISION_BITS ? REAL : DOUBLE;
}

const SPELLINGS: readonly (readonly [readonly string[], TypeMaker])[] = [
  [['boolean', 'bool'], plain(BOOLEAN)],
  [['smallint', 'int2', 'tinyint'], plain(SMALLINT)],
  [['integer', 'int', 'int4'], plain(INTEGER)],
  [['bigint', 'int8'], plain(BIGINT)],
  [['decimal', 'numeric', 'dec'], decimalType],
  [['real', 'float4'], plain(REAL)],
  [['double', 'float8'], plain(DOUBLE)],
  [['float'], floatType],
  [['text', 'varchar', 'nvarchar', 'bpchar', 'string'], text()],
  [['char', 'character', 'nchar'], text(1)],
  [['bytea', 'blob'], plain(BYTEA)],
  [['date'], plain(DATE)],
  [['time'], clock(TIME)],
  [['timestamp', 'datetime'], clock(TIMESTAMP)],
  [['timestamptz'], clock(TIMESTAMPTZ)],
  [['interval'], clock(INTERVAL)],
];

const MAKERS = new Map(SPELLINGS.flatMap(([names, make]) => names.map((name) => [name, make] as const)));

const UNSUPPORTED_TYPES = new Set('json jsonb uuid xml money timetz bit varbit inet cidr point tsvector'.split(' '));

const SERIAL_TYPES = new Map([
  ['smallserial', SMALLINT],
  ['serial', INTEGER],
  ['bigserial', BIGINT],
]);

/** The integer type beneath a column's SERIAL, if it is one. */
export function serialType({ name, array }: TypeName): DataType | undefined {
  return array ? undefined : SERIAL_TYPES.get(name);
}

export function isBuiltInType(name: string): boolean {
  return MAKERS.has(name) || SERIAL_TYPES.has(name);
}

export function bindType(syntax: TypeName, declared: Declarations['types']): DataType {
  const { name, span } = syntax;
  if (syntax.array) failUnsupported('an array type', syntax);
  const opaque = declared.get(name);
  if (opaque) return opaque;
  if (UNSUPPORTED_TYPES.has(name)) failUnsupported(`type ${name}`, syntax);
  const make =
    MAKERS.get(name) ??
    failUnknown('UNKNOWN_TYPE', `type "${name}" does not exist`, { text: name, span }, [
      ...declared.keys(),
      ...MAKERS.keys(),
    ]);
  return make(syntax);
}
