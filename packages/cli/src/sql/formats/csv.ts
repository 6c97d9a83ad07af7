import { csvField, looksLikeFormula, type Result } from '@planisphere/database';
import { pagesOf, type TextRow } from './rows.js';

/** Returns how many values got an apostrophe to keep spreadsheets from running them. */
export function* csvText(result: Result, verbatim: boolean): Generator<string, number> {
  let guarded = 0;
  const guard = (value: string | null): string | null => {
    if (verbatim || value === null || !looksLikeFormula(value)) return value;
    guarded++;
    return `'${value}`;
  };
  const isText = result.columns.map(({ type }) => type.kind === 'text');
  const line = (row: TextRow): string =>
    `${row.map((value, column) => csvField(isText[column] ? guard(value) : value)).join(',')}\n`;
  yield `${result.columns.map(({ name }) => csvField(guard(name))).join(',')}\n`;
  for (const page of pagesOf(result.rowCount, (start, end) => result.toText(start, end))) yield page.map(line).join('');
  return guarded;
}
