import type { Result } from '@planisphere/database';
import stringWidth from 'string-width';
import { countOf, formatCount } from '../../terminal/output.js';
import { pagesOf, type TextRow } from './rows.js';

const COMMANDS_THAT_COUNT = new Set(['INSERT', 'UPDATE', 'DELETE', 'COPY']);
const NUMERIC_KINDS = new Set(['smallint', 'integer', 'bigint', 'decimal', 'real', 'double']);
/** Longer values stick out, so that one of them does not pad every row. */
const WIDEST_COLUMN = 200;

/** Control characters are spelled out, so that data can neither break the layout nor command the terminal. */
export function display(value: string | null): string {
  const escape = (character: string): string =>
    character === '\n' ? '\\n' : `\\x${character.charCodeAt(0).toString(16).padStart(2, '0')}`;
  return value === null ? 'NULL' : value.replace(/\p{Cc}/gu, escape);
}

function columnWidths(header: TextRow, pages: Iterable<TextRow[]>): number[] {
  const widths = header.map((name) => stringWidth(display(name)));
  for (const page of pages) {
    for (const row of page)
      row.forEach((value, column) => (widths[column] = Math.max(widths[column], stringWidth(display(value)))));
  }
  return widths.map((width) => Math.min(width, WIDEST_COLUMN));
}

export function* tableText(result: Result, maxRows: number): Iterable<string> {
  const { columns, command, rowCount } = result;
  if (columns.length === 0) return yield COMMANDS_THAT_COUNT.has(command) ? `${command} ${rowCount}\n` : `${command}\n`;
  if (command === 'EXPLAIN') return yield `${result.toText().flat().map(display).join('\n')}\n`;

  const shown = Math.min(rowCount, maxRows);
  const pages = (): Iterable<TextRow[]> => pagesOf(shown, (start, end) => result.toText(start, end));
  const header = columns.map(({ name }) => name);
  const widths = columnWidths(header, pages());
  const alignsRight = columns.map(({ type }) => NUMERIC_KINDS.has(type.kind));
  const cell = (value: string | null, column: number): string => {
    const text = display(value);
    const padding = ' '.repeat(Math.max(0, widths[column] - stringWidth(text)));
    return alignsRight[column] ? padding + text : column < widths.length - 1 ? text + padding : text;
  };
  const line = (row: TextRow): string => ` ${row.map(cell).join(' | ')}\n`;
  yield `${line(header)}${widths.map((width) => '-'.repeat(width + 2)).join('+')}\n`;
  for (const page of pages()) yield page.map(line).join('');
  yield `(${countOf(rowCount, 'row')}${shown < rowCount ? `, the first ${formatCount(shown)} shown; see \\rows` : ''})\n`;
}
