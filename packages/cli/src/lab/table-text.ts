import type { TextTable } from '@planisphere/lab';
import stringWidth from 'string-width';
import { display } from '../sql/formats/table.js';

/** Names to the left and figures to the right. */
export function alignedText({ headings, rows }: TextTable): string {
  const lines = [headings, ...rows].map((line) => line.map(display));
  const widths = headings.map((_, column) => Math.max(...lines.map((line) => stringWidth(line[column]))));
  const pad = (cell: string, column: number): string => {
    const padding = ' '.repeat(widths[column] - stringWidth(cell));
    return column === 0 ? cell + padding : padding + cell;
  };
  return lines.map((line) => line.map(pad).join('  ')).join('\n');
}
