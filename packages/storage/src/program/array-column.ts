import {
  BIGINT,
  BOOLEAN,
  BYTEA,
  type DataType,
  decimal,
  DOUBLE,
  fromPublicValue,
  INTEGER,
  MAX_DECIMAL_PRECISION,
  PlanisphereError,
  REAL,
  SMALLINT,
  TEXT,
  TIMESTAMPTZ,
  type Value,
} from '@planisphere/cascades';
import { type ColumnData, columnFromValues } from '@planisphere/runtime';
import { types } from 'node:util';
import { columnOfInt64s } from '../columns/integer-column.js';

const WIDE_INTEGER = decimal(MAX_DECIMAL_PRECISION, 0);
/** Each holds the values of those before it. */
const NUMBER_TYPES = [INTEGER, BIGINT, WIDE_INTEGER, DOUBLE];

const TYPED_ARRAYS: Partial<Record<string, DataType>> = {
  Int8Array: SMALLINT,
  Uint8Array: SMALLINT,
  Uint8ClampedArray: SMALLINT,
  Int16Array: SMALLINT,
  Uint16Array: INTEGER,
  Int32Array: INTEGER,
  Uint32Array: BIGINT,
  Float32Array: REAL,
  Float64Array: DOUBLE,
};

interface ArrayColumn {
  readonly type: DataType;
  readonly data: ColumnData;
  readonly rowCount: number;
}

/** Stands for arrays and plain objects, which become JSON text. */
const NESTED: DataType = { kind: 'text' };

function typeOfValue(value: unknown): DataType {
  switch (typeof value) {
    case 'string':
      return TEXT;
    case 'boolean':
      return BOOLEAN;
    case 'number':
      return !Number.isSafeInteger(value) ? DOUBLE : (value | 0) === value ? INTEGER : BIGINT;
    case 'bigint':
      return BigInt.asIntN(64, value) === value ? BIGINT : WIDE_INTEGER;
  }
  if (types.isDate(value)) return TIMESTAMPTZ;
  if (types.isUint8Array(value)) return BYTEA;
  if (typeof value === 'object' && (Array.isArray(value) || !(Symbol.iterator in Object(value)))) return NESTED;
  throw new Error(`a ${Object(value).constructor.name} has no SQL type`);
}

function commonType(known: DataType | undefined, next: DataType): DataType {
  if (known === undefined || known === next) return next;
  const ranks = [NUMBER_TYPES.indexOf(known), NUMBER_TYPES.indexOf(next)];
  if (ranks.includes(-1)) throw new Error('it is of another type than the values before it');
  return NUMBER_TYPES[Math.max(...ranks)];
}

/** A number that JSON has no form for becomes a string. A Map or a Set would come out empty, and is refused. */
function keptInJson(_key: string, value: unknown): unknown {
  if (types.isMap(value) || types.isSet(value)) throw new Error(`a ${value.constructor.name} has no form in JSON`);
  return typeof value === 'bigint' || (typeof value === 'number' && !Number.isFinite(value)) ? String(value) : value;
}

function valueOf(value: unknown, type: DataType): Value {
  if (value === null || value === undefined) return null;
  if (type === NESTED) return JSON.stringify(value, keptInJson);
  if (typeof value === 'number') return type === DOUBLE ? value : value + 0;
  if (typeof value === 'bigint' && type === DOUBLE && BigInt(Number(value)) !== value) {
    throw new Error(`${value} would lose digits among fractions`);
  }
  return typeof value === 'string' || typeof value === 'boolean' ? value : fromPublicValue(value, type);
}

function columnOfValues(name: string, source: ArrayLike<unknown>, declared?: DataType): ArrayColumn {
  const rowCount = source.length;
  let [type, row] = [declared, 0];
  try {
    for (; !declared && row < rowCount; row++)
      if (source[row] != null) type = commonType(type, typeOfValue(source[row]));
    type ??= TEXT;
    const values = new Array<Value>(rowCount);
    for (row = 0; row < rowCount; row++) values[row] = valueOf(source[row], type);
    return { type, data: columnFromValues(values, type), rowCount };
  } catch (error) {
    throw new PlanisphereError(
      'INVALID_VALUE',
      `column "${name}", row ${row}: ${error instanceof Error ? error.message : String(error)}`,
    );
  }
}

/** A typed array has its own type, and a plain array the narrowest that holds all its values. */
export function columnOfArray(name: string, source: unknown): ArrayColumn {
  if (Array.isArray(source)) return columnOfValues(name, source);
  if (!types.isTypedArray(source)) throw new PlanisphereError('INVALID_ARGUMENT', `column "${name}" is not an array`);
  const rowCount = source.length;
  if (types.isBigUint64Array(source)) return columnOfValues(name, source, decimal(20, 0));
  if (types.isBigInt64Array(source)) {
    return {
      type: BIGINT,
      data: columnOfInt64s(new Int32Array(source.buffer, source.byteOffset, 2 * rowCount), rowCount),
      rowCount,
    };
  }
  const type = TYPED_ARRAYS[source[Symbol.toStringTag]] ?? DOUBLE;
  const values = type === SMALLINT || type === INTEGER ? new Int32Array(source) : new Float64Array(source);
  return { type, data: { kind: 'numbers', values }, rowCount };
}
