import { MAX_COLUMNS } from '@planisphere/cascades';
import { FaultError } from '../text/fault.js';
import { CUT_SHORT } from '../text/record-scanner.js';
import type { TextWindow } from '../text/text-window.js';
import { CsvScanner } from './csv-scanner.js';
import type { CsvLayout } from './dialect.js';

/** A header may have this many records above it. */
export const MAX_TITLE_RECORDS = 20;

/** One of the first records of a file, whatever its number of fields. */
export interface LeadingRecord {
  readonly start: number;
  readonly end: number;
  /** Trimmed. Of a record that is too wide for a table, only one more than a table can hold. */
  readonly fields: readonly string[];
  readonly followsEmptyRow: boolean;
  readonly isAllQuoted: boolean;
}

export interface LeadingRecords {
  readonly records: readonly LeadingRecord[];
  /** What ended the scan early. With another dialect, the lines may scan well. */
  readonly error?: FaultError;
}

export function leadingRecords(head: TextWindow, { syntax, dataStart }: CsvLayout, most: number): LeadingRecords {
  const scanner = new CsvScanner({ ...syntax, fieldCount: MAX_COLUMNS + 1, skipsEmptyRows: true }, 1);
  scanner.open(head, dataStart);
  const records: LeadingRecord[] = [];
  try {
    while (records.length < most && scanner.at < head.length) {
      const start = scanner.at;
      const count = scanner.scan(0);
      if (count === CUT_SHORT) break;
      if (count === 0) continue;
      const fields = Array.from({ length: Math.min(count, MAX_COLUMNS + 1) }, (_, i) => scanner.firstText(i).trim());
      if (count <= MAX_COLUMNS && fields.every((field) => field === '')) continue;
      const followsEmptyRow = start > (records.at(-1)?.end ?? dataStart);
      const isAllQuoted = fields.every((_, i) => scanner.isFirstQuoted(i));
      records.push({ start, end: scanner.at, fields, followsEmptyRow, isAllQuoted });
    }
    return { records };
  } catch (error) {
    if (!(error instanceof FaultError)) throw error;
    return { records, error };
  }
}

/** Whether a record has this many fields, or one delimiter more. */
export function hasWidth({ fields }: LeadingRecord, width: number): boolean {
  return fields.length === width || (fields.length === width + 1 && fields[width] === '');
}
