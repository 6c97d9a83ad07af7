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
} from '@planisphere/cascades';
import type { ParquetType, SchemaElement } from 'hyparquet';

/** What the stored bytes of a value mean, beyond their physical type. */
export type Meaning = 'plain' | 'unsigned' | 'millis' | 'nanos' | 'float16' | 'uuid' | 'decimal';

/** How one column of values is stored, and the type that it is read as. */
export interface LeafType {
  readonly physical: ParquetType;
  /** The bytes of a value, or 0 if they vary. */
  readonly width: number;
  readonly meaning: Meaning;
  /** Of a decimal. */
  readonly scale: number;
  readonly type: DataType;
}

type Reading = readonly [DataType, Meaning?];

const WIDTHS = { BOOLEAN: 1, INT32: 4, INT64: 8, INT96: 12, FLOAT: 4, DOUBLE: 8, BYTE_ARRAY: 0 };
const UNIT_MEANINGS: Readonly<Record<string, Meaning>> = { MILLIS: 'millis', MICROS: 'plain', NANOS: 'nanos' };
const TEXT_ANNOTATIONS = new Set(['STRING', 'UTF8', 'ENUM', 'JSON']);

function decimalReading({ type, logical_type: logical, ...element }: SchemaElement): Reading {
  const { precision = 0, scale = 0 } = logical?.type === 'DECIMAL' ? logical : element;
  if (!(precision >= 1 && scale >= 0 && scale <= precision)) throw new Error(`"${element.name}" is no valid decimal`);
  const isInteger = type === 'INT32' || type === 'INT64';
  if (precision > MAX_DECIMAL_PRECISION && !isInteger) return [DOUBLE, 'decimal'];
  return [decimal(Math.min(precision, MAX_DECIMAL_PRECISION), scale), isInteger ? 'plain' : 'decimal'];
}

function integerReading({ type, logical_type: logical, converted_type: converted }: SchemaElement): Reading {
  const [annotation, suffix] = converted?.split('_') ?? [];
  const unit = UNIT_MEANINGS[logical && 'unit' in logical ? logical.unit : suffix];
  const kind = logical?.type ?? annotation;
  if (kind === 'DATE') return [DATE];
  if (kind === 'TIME') return [TIME, unit];
  if (kind === 'TIMESTAMP') return [logical?.type === kind && logical.isAdjustedToUTC ? TIMESTAMPTZ : TIMESTAMP, unit];
  const isUnsigned = logical?.type === 'INTEGER' ? !logical.isSigned : annotation === 'UINT';
  if (type === 'INT64') return isUnsigned ? [decimal(20, 0), 'unsigned'] : [BIGINT];
  const bits = (logical?.type === 'INTEGER' ? logical.bitWidth : Number(suffix) || 32) + Number(isUnsigned);
  return bits > 32 ? [BIGINT, 'unsigned'] : [bits > 16 ? INTEGER : SMALLINT];
}

function readingOf(element: SchemaElement, binaryAsText: boolean): Reading {
  const annotation = element.logical_type?.type ?? element.converted_type;
  if (annotation === 'DECIMAL') return decimalReading(element);
  switch (element.type) {
    case 'BOOLEAN':
      return [BOOLEAN];
    case 'INT32':
    case 'INT64':
      return integerReading(element);
    case 'INT96':
      return [TIMESTAMP];
    case 'FLOAT':
      return [REAL];
    case 'DOUBLE':
      return [DOUBLE];
    default:
      if (annotation === 'UUID' && element.type_length === 16) return [TEXT, 'uuid'];
      if (annotation === 'FLOAT16' && element.type_length === 2) return [REAL, 'float16'];
      if (element.converted_type === 'INTERVAL' && element.type_length === 12) return [INTERVAL];
      return [binaryAsText || TEXT_ANNOTATIONS.has(String(annotation)) ? TEXT : BYTEA];
  }
}

export function leafTypeOf(element: SchemaElement, binaryAsText: boolean): LeafType {
  const { type: physical, type_length: length = 0, logical_type: logical } = element;
  if (!physical || (physical === 'FIXED_LEN_BYTE_ARRAY' && length <= 0))
    throw new Error(`"${element.name}" has no valid type`);
  const [type, meaning = 'plain'] = readingOf(element, binaryAsText);
  const scale = (logical?.type === 'DECIMAL' ? logical : element).scale ?? 0;
  return { physical, width: physical === 'FIXED_LEN_BYTE_ARRAY' ? length : WIDTHS[physical], meaning, scale, type };
}
