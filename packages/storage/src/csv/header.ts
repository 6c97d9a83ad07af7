import { type BoundCopy, nameKey } from '@planisphere/cascades';
import { fieldText } from './decode-fields.js';
import { type Dialect, USUAL_DELIMITERS } from './dialect.js';
import { FaultError, malformed } from './fault.js';
import { checkUtf8, type FileWindow, nextLine } from './file-window.js';
import { CUT_SHORT, RecordScanner } from './record-scanner.js';

const BYTE_ORDER_MARK = Buffer.from('\ufeff');
const MAX_TITLE_RECORDS = 20;

/** What the first lines of a file settle. */
export interface FileLayout {
  readonly dialect: Dialect;
  /** For each field, its column's position. */
  readonly columns: readonly number[];
  /** The offset of the first record of data. */
  readonly dataStart: number;
}

interface LeadingRecord {
  readonly start: number;
  readonly end: number;
  /** Its fields as names, if it has the right number of them. */
  readonly names?: readonly string[];
  /** Otherwise, what is wrong with it. */
  readonly misfit?: string;
}

function looseName(name: string): string {
  return nameKey(name.trim());
}

function* leadingRecords({ dialect, columns, dataStart }: FileLayout, head: FileWindow): Generator<LeadingRecord> {
  const scanner = new RecordScanner(head, dialect, columns.length, 1);
  scanner.at = dataStart;
  for (let count = 0; count <= MAX_TITLE_RECORDS && scanner.at < head.length;) {
    const start = scanner.at;
    const fields = scanner.scan(0);
    if (fields === CUT_SHORT) return;
    if (fields === 0) continue;
    count++;
    checkUtf8(head, start, scanner.at);
    const nameAt = (_: number, field: number): string => looseName(fieldText(scanner.field(field, 1), 0, dialect));
    const content =
      fields === columns.length ? { names: columns.map(nameAt) } : { misfit: scanner.describeCount(fields, start) };
    yield { start, end: scanner.at, ...content };
  }
}

/**
 * A title has another number of fields, or a spreadsheet has padded it with empty ones. Unless a header was announced,
 * a line that fills more than its first field is taken for data.
 */
function mayBeTitle({ names }: LeadingRecord, { header }: Dialect): boolean {
  if (names === undefined) return true;
  return names.at(-1) === '' && (header === true || names.slice(1).every((name) => name === ''));
}

/** The layout below a header that has each column's name. Unless the statement orders the columns, the header does. */
function belowNames(layout: FileLayout, head: FileWindow, { table }: BoundCopy): FileLayout | undefined {
  const { columns, dialect } = layout;
  const positions = new Map(columns.map((position) => [looseName(table.columns[position].name), position]));
  const isOrdered = columns.some((position, field) => position !== field);
  try {
    for (const record of leadingRecords(layout, head)) {
      const named = new Set(record.names?.flatMap((name) => positions.get(name) ?? []));
      if (named.size === columns.length)
        return { dialect, columns: isOrdered ? columns : [...named], dataStart: record.end };
      if (!mayBeTitle(record, dialect)) break;
    }
  } catch (error) {
    // With another delimiter the lines may scan well. If they do not, reading them reports the fault.
    if (!(error instanceof FaultError)) throw error;
  }
  return undefined;
}

function belowFirstRecord(layout: FileLayout, head: FileWindow): FileLayout {
  const [header]: Iterable<LeadingRecord | undefined> = leadingRecords(layout, head);
  if (!header && !head.endsFile) throw malformed('the header does not end within the first megabyte', layout.dataStart);
  if (header?.misfit)
    throw malformed(`in the header, ${header.misfit}; if it is a title, SKIP n passes over it`, header.start);
  return { ...layout, dataStart: header?.end ?? head.length };
}

function isAllText({ table, columns }: BoundCopy): boolean {
  return columns.every((position) => ['text', 'bytea'].includes(table.columns[position].type.kind));
}

function afterSkippedLines(head: FileWindow, lines: number): number {
  let at = head.bytes.subarray(0, BYTE_ORDER_MARK.length).equals(BYTE_ORDER_MARK) ? BYTE_ORDER_MARK.length : 0;
  for (let line = 0; line < lines && at < head.length; line++) at = nextLine(head, at);
  if (at === head.length && !head.endsFile) throw malformed('SKIP passes over more than the first megabyte', 0);
  return at;
}

/** Reads the first bytes of a file. A header of the columns' names also shows the delimiter, if none was given. */
export function readLayout(head: FileWindow, statement: BoundCopy, dialect: Dialect): FileLayout {
  const stated = { dialect, columns: statement.columns, dataStart: afterSkippedLines(head, dialect.skip) };
  // In UTF-16 the lines do not scan, and the fault would be reported as a wrong number of fields.
  const firstLineEnd = nextLine(head, stated.dataStart);
  if (firstLineEnd < head.length) checkUtf8(head, stated.dataStart, firstLineEnd);
  if (dialect.header === false) return stated;
  const others = dialect.delimiterIsGiven ? [] : USUAL_DELIMITERS.map((delimiter) => delimiter.charCodeAt(0));
  for (const delimiter of new Set([dialect.delimiter, ...others])) {
    const layout = belowNames({ ...stated, dialect: { ...dialect, delimiter } }, head, statement);
    if (!layout) continue;
    if (dialect.header || !isAllText(statement)) return layout;
    throw malformed(
      "a line at the top has the columns' names, but could be data; add HEADER true or HEADER false",
      stated.dataStart,
    );
  }
  return dialect.header ? belowFirstRecord(stated, head) : stated;
}
