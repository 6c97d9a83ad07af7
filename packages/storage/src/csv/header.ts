import { nameKey } from '@planisphere/cascades';
import { fieldText } from './decode-fields.js';
import type { Dialect } from './dialect.js';
import { malformed } from './fault.js';
import { checkUtf8, type FileWindow, nextLine } from './file-window.js';
import { CUT_SHORT, RecordScanner } from './record-scanner.js';

const BYTE_ORDER_MARK = Buffer.from('\ufeff');
/** How many records of title may stand above a header. */
const MAX_TITLE_RECORDS = 20;

interface LeadingRecord {
  readonly start: number;
  readonly end: number;
  /** Its fields as names, if it has the right number of them. */
  readonly names: readonly string[] | undefined;
  /** Otherwise, what is wrong with it. */
  readonly misfit: string;
}

function looseName(name: string): string {
  return nameKey(name.trim());
}

function* leadingRecords(
  window: FileWindow,
  start: number,
  dialect: Dialect,
  fieldCount: number,
): Generator<LeadingRecord> {
  const scanner = new RecordScanner(window, dialect, fieldCount, 1);
  scanner.at = start;
  for (let count = 0; count <= MAX_TITLE_RECORDS && scanner.at < window.length;) {
    const recordStart = scanner.at;
    const fields = scanner.scan(0);
    if (fields === CUT_SHORT) return;
    if (fields === 0) continue;
    count++;
    checkUtf8(window, recordStart, scanner.at);
    const nameAt = (_: unknown, index: number): string => looseName(fieldText(scanner.field(index, 1), 0, dialect));
    const names = fields === fieldCount ? Array.from({ length: fieldCount }, nameAt) : undefined;
    yield {
      start: recordStart,
      end: scanner.at,
      names,
      misfit: names ? '' : scanner.describeCount(fields, recordStart),
    };
  }
}

function sameNames(left: readonly string[], right: readonly string[]): boolean {
  return left.every((name, index) => name === right[index]);
}

/** A header with the right names in another order would put values in the wrong columns. */
function checkOrder({ start, names = [] }: LeadingRecord, wanted: readonly string[], columnsAreListed: boolean): void {
  if (columnsAreListed || sameNames(names, wanted)) return;
  throw malformed(
    `the header has the table's columns in another order; list them after the table's name: (${names.join(', ')})`,
    start,
  );
}

function afterSkippedLines(window: FileWindow, lines: number): number {
  let at = window.bytes.subarray(0, BYTE_ORDER_MARK.length).equals(BYTE_ORDER_MARK) ? BYTE_ORDER_MARK.length : 0;
  for (let line = 0; line < lines && at < window.length; line++) at = nextLine(window, at);
  if (at === window.length && !window.endsFile) throw malformed('SKIP passes over more than the first megabyte', 0);
  return at;
}

/** The offset of the first record of data, given the first bytes of the file and the names of its fields. */
export function findDataStart(
  window: FileWindow,
  dialect: Dialect,
  fieldNames: readonly string[],
  columnsAreListed: boolean,
): number {
  const start = afterSkippedLines(window, dialect.skip);
  if (dialect.header === false || start === window.length) return start;
  const wanted = fieldNames.map(looseName);
  const sortedNames = wanted.toSorted();
  let first: LeadingRecord | undefined;
  for (const record of leadingRecords(window, start, dialect, wanted.length)) {
    if (record.names && sameNames(record.names.toSorted(), sortedNames)) {
      checkOrder(record, wanted, columnsAreListed);
      return record.end;
    }
    if (dialect.header === undefined) break;
    first ??= record;
  }
  if (dialect.header === undefined) return start;
  if (!first && !window.endsFile) throw malformed('the header does not end within the first megabyte', start);
  if (first && !first.names)
    throw malformed(`in the header, ${first.misfit}; SKIP n passes over lines of title`, first.start);
  return first?.end ?? window.length;
}
