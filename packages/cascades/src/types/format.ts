import { encodeHex } from './bytes.js';
import type { DataType } from './data-type.js';
import { formatDate, formatTime, formatTimestamp } from './datetime-text.js';
import { formatDecimal } from './decimal.js';
import { formatInterval } from './interval-text.js';
import { formatFloating } from './number-text.js';
import type { Integer, Operation, Value } from './value.js';

/** A function that spells the type's values, NULL aside, as PostgreSQL prints them. */
export function formatterFor(type: DataType): Operation<string> {
  switch (type.kind) {
    case 'boolean':
      return (value: boolean) => (value ? 't' : 'f');
    case 'smallint':
    case 'integer':
    case 'bigint':
    case 'text':
    case 'opaque':
    case 'unknown':
      return String;
    case 'decimal':
      return (value: Integer) => formatDecimal(value, type.scale);
    case 'real':
    case 'double':
      return (value: number) => formatFloating(value, type);
    case 'bytea':
      return (value: string) => `\\x${encodeHex(value)}`;
    case 'date':
      return (value: number) => formatDate(value);
    case 'time':
      return formatTime;
    case 'timestamp':
      return (value: Integer) => formatTimestamp(value, ' ', '');
    case 'timestamptz':
      return (value: Integer) => formatTimestamp(value, ' ', '+00');
    case 'interval':
      return formatInterval;
  }
}

/** The value as PostgreSQL prints it, or `NULL`. */
export function formatValue(value: Value, type: DataType): string {
  return value === null ? 'NULL' : formatterFor(type)(value);
}
