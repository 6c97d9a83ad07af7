import type { Result } from '@planisphere/database';
import { pagesOf, type TextRow } from './rows.js';

/** Text that starts like a formula, unless it is a plain number or that one character. */
const FORMULA = /^(?![+-]\d+(\.\d+)?$)[=+\-@\t\r][^]/;

/** As in PostgreSQL, NULL is nothing and empty text is `""`. */
function field(value: string | null): string {
  if (value === null) return '';
  return value === '' || /[",\r\n]/.test(value) ? `"${value.replaceAll('"', '""')}"` : value;
}

/** Returns how many values got an apostrophe to keep spreadsheets from running them. */
export function* csvText(result: Result, verbatim: boolean): Generator<string, number> {
  let guarded = 0;
  const guard = (value: string | null): string | null => {
    if (verbatim || value === null || !FORMULA.test(value)) return value;
    guarded++;
    return `'${value}`;
  };
  const isText = result.columns.map(({ type }) => type.kind === 'text');
  const line = (row: TextRow): string =>
    `${row.map((value, column) => field(isText[column] ? guard(value) : value)).join(',')}\n`;
  yield `${result.columns.map(({ name }) => field(guard(name))).join(',')}\n`;
  for (const page of pagesOf(result.rowCount, (start, end) => result.toText(start, end))) yield page.map(line).join('');
  return guarded;
}
