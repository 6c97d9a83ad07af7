import { PlanisphereError } from '../errors.js';
import { parseBytea } from './bytes.js';
import { sliceCharacters } from './characters.js';
import { BOOLEAN, type DataType, type TextType } from './data-type.js';
import { parseDate, parseTime, parseTimestamp } from './datetime-text.js';
import { invalidText, quoted } from './failures.js';
import { parseInterval } from './interval-text.js';
import { parseDecimal, parseFloating, parseInteger } from './number-text.js';
import { typeName } from './type-name.js';
import type { Value } from './value.js';

function parseBoolean(text: string): boolean {
  const word = text.trim().toLowerCase();
  if (/^(t|tr|tru|true|y|ye|yes|on|1)$/.test(word)) return true;
  if (/^(f|fa|fal|fals|false|n|no|of|off|0)$/.test(word)) return false;
  throw invalidText(text, BOOLEAN);
}

/** Only spaces may be cut off to make the text fit. */
function fitText(text: string, type: TextType): string {
  if (type.length === undefined || text.length <= type.length) return text;
  const kept = sliceCharacters(text, 0, type.length);
  if (/[^ ]/.test(text.slice(kept.length))) {
    throw new PlanisphereError('INVALID_VALUE', `value ${quoted(text)} is too long for type ${typeName(type)}`);
  }
  return kept;
}

/** Reads a value from text, as a literal or a field of a file. Text that is too long for its type is an error. */
export function parseValue(text: string, type: DataType): Value {
  switch (type.kind) {
    case 'boolean':
      return parseBoolean(text);
    case 'smallint':
    case 'integer':
    case 'bigint':
      return parseInteger(text, type);
    case 'decimal':
      return parseDecimal(text, type);
    case 'real':
    case 'double':
      return parseFloating(text, type);
    case 'text':
      return fitText(text, type);
    case 'opaque':
    case 'unknown':
      return text;
    case 'bytea':
      return parseBytea(text);
    case 'date':
      return parseDate(text);
    case 'time':
      return parseTime(text);
    case 'timestamp':
    case 'timestamptz':
      return parseTimestamp(text, type);
    case 'interval':
      return parseInterval(text);
  }
}
