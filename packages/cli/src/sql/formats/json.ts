import type { PublicValue, Result } from '@planisphere/database';
import { pagesOf } from './rows.js';

/** JSON has integers of any size, but no NaN, infinity or bytes. */
function jsonValue(value: PublicValue): string {
  if (typeof value === 'bigint') return String(value);
  if (typeof value === 'number' && !Number.isFinite(value)) return `"${value}"`;
  return JSON.stringify(value instanceof Uint8Array ? `\\x${Buffer.from(value).toString('hex')}` : value);
}

function jsonObject(row: Record<string, PublicValue>): string {
  const members = Object.entries(row).map(([name, value]) => `${JSON.stringify(name)}:${jsonValue(value)}`);
  return `{${members.join(',')}}`;
}

/** An array of objects, one on each line. */
export function* jsonText(result: Result): Iterable<string> {
  let separator = '';
  yield '[';
  for (const page of pagesOf(result.rowCount, (start, end) => result.toObjects(start, end))) {
    yield separator + page.map(jsonObject).join(',\n ');
    separator = ',\n ';
  }
  yield ']\n';
}
