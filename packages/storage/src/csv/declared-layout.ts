import { type DataType, nameKey } from '@planisphere/cascades';
import { isTextual } from '../text/decode-chunk.js';
import { type Evidence, inferColumns, NO_EVIDENCE } from '../text/evidence.js';
import { FaultError, malformed } from '../text/fault.js';
import type { Spelling } from '../text/spelling.js';
import { observeBatch } from '../text/survey-chunk.js';
import { checkUtf8, firstBytes, type TextWindow } from '../text/text-window.js';
import { CsvScanner } from './csv-scanner.js';
import { conventionsOf, type CsvLayout, type CsvOptions, type CsvSyntax, readPreamble } from './dialect.js';
import { hasWidth, type LeadingRecord, leadingRecords, MAX_TITLE_RECORDS } from './leading-records.js';

const SAMPLE_ROWS = 2047;

export interface DeclaredColumn {
  readonly name: string;
  readonly type: DataType;
  readonly notNull?: boolean;
}

export interface DeclaredLayout extends CsvLayout {
  /** For each field, its index among the declared columns. */
  readonly order: readonly number[];
  /** Whether the first record was taken for data only because nothing said otherwise. */
  readonly mayHaveHeader: boolean;
}

/**
 * A title has another number of fields, or a spreadsheet has padded it with empty ones. Unless a header was announced,
 * a line that fills more than its first field is taken for data.
 */
function mayBeTitle(record: LeadingRecord, width: number, header: boolean | undefined): boolean {
  const fields = record.fields.slice(0, width);
  if (!hasWidth(record, width)) return true;
  return fields.at(-1) === '' && (header === true || fields.slice(1).every((name) => name === ''));
}

/** The layout below a header that has each column's name. */
function belowNames(
  head: TextWindow,
  layout: DeclaredLayout,
  columns: readonly DeclaredColumn[],
  { header }: CsvOptions,
): DeclaredLayout | undefined {
  const indexes = new Map(columns.map(({ name }, index) => [nameKey(name.trim()), index]));
  for (const record of leadingRecords(head, layout, MAX_TITLE_RECORDS + 1).records) {
    const named = new Set(record.fields.flatMap((name) => indexes.get(nameKey(name)) ?? []));
    if (named.size === columns.length && hasWidth(record, columns.length)) {
      return { ...layout, order: [...named], dataStart: record.end };
    }
    if (!mayBeTitle(record, columns.length, header)) break;
  }
  return undefined;
}

function belowFirstRecord(head: TextWindow, layout: DeclaredLayout): DeclaredLayout {
  const { records, error } = leadingRecords(head, layout, 1);
  const header = records.at(0);
  if (error) throw error;
  if (!header && !head.endsFile) throw malformed('the header does not end within the first megabyte', layout.dataStart);
  if (header && !hasWidth(header, layout.syntax.fieldCount)) {
    const scanner = new CsvScanner(layout.syntax, 1);
    scanner.open(head, header.start);
    const misfit = scanner.describeCount(scanner.scan(0), header.start);
    throw malformed(`in the header, ${misfit}; if it is a title, SKIP n passes over it`, header.start);
  }
  return { ...layout, dataStart: header?.end ?? head.length };
}

/** Reads the first lines of a file for known columns. A header of their names also shows the delimiter and the order. */
export function declaredLayout(
  head: TextWindow,
  fileName: string,
  columns: readonly DeclaredColumn[],
  options: CsvOptions,
): DeclaredLayout {
  const { quote, escape = quote, nullText, header, keepsEmptyRows } = options;
  const { start, delimiters } = readPreamble(head, fileName, options);
  const skipsEmptyRows = !(keepsEmptyRows ?? (nullText !== '' || !columns.some(({ notNull }) => notNull)));
  const layouts = delimiters.map((delimiter): DeclaredLayout => {
    const syntax: CsvSyntax = {
      kind: 'csv',
      fieldCount: columns.length,
      delimiter,
      quote,
      escape,
      nullText,
      trims: false,
      skipsEmptyRows,
    };
    return { syntax, dataStart: start, order: columns.map((_, index) => index), mayHaveHeader: false };
  });
  if (header === false) return layouts[0];
  for (const stated of layouts) {
    const layout = belowNames(head, stated, columns, options);
    if (!layout) continue;
    checkUtf8(head, start, layout.dataStart);
    if (header || !columns.every(({ type }) => isTextual(type))) return layout;
    const cause = "a line at the top has the columns' names, but could be data";
    throw malformed(`${cause}; add HEADER true or HEADER false`, start);
  }
  return header ? belowFirstRecord(head, layouts[0]) : { ...layouts[0], mayHaveHeader: true };
}

/**
 * How each field writes its values, as far as the first rows prove it. A later value in another spelling is refused,
 * and text columns prove nothing.
 */
export function sampleSpellings(
  head: TextWindow,
  { syntax, dataStart }: CsvLayout,
  types: readonly DataType[],
  options: CsvOptions,
): Spelling[] {
  const conventions = conventionsOf(options, syntax.delimiter);
  const evidence = new Map<string, Evidence>();
  const scanner = new CsvScanner(syntax, SAMPLE_ROWS);
  scanner.open(firstBytes(head), dataStart);
  try {
    observeBatch(evidence, { scanner, rowCount: Math.max(0, scanner.scanUntil(head.length)) }, conventions);
  } catch (error) {
    // Reading the rows reports the fault.
    if (!(error instanceof FaultError)) throw error;
  }
  const found = scanner.keys.map(
    (key, field) => (isTextual(types[field]) ? undefined : evidence.get(key)) ?? NO_EVIDENCE,
  );
  return inferColumns(found, conventions).map(({ spelling }) => spelling);
}
