import { MAX_COLUMNS } from '@planisphere/cascades';
import { Ascii } from '../text/ascii.js';
import { malformed } from '../text/fault.js';
import { checkUtf8, nextLine, type TextWindow } from '../text/text-window.js';
import { type CsvLayout, type CsvOptions, type CsvSyntax, readPreamble } from './dialect.js';
import { findTable, isValue, type TableStart } from './find-header.js';
import { hasWidth, type LeadingRecords, leadingRecords } from './leading-records.js';

const SAMPLE_RECORDS = 100;

export interface SniffedLayout extends CsvLayout {
  /** As the header has them, or empty for each field. */
  readonly names: readonly string[];
  /** If the header could as well be a row: why, and where it starts. */
  readonly doubt?: { readonly of: NonNullable<TableStart['doubt']>; readonly start: number } | undefined;
}

interface Trial extends LeadingRecords {
  readonly syntax: CsvSyntax;
}

interface Reading {
  readonly layout: SniffedLayout;
  /** Compared in order; more is better. */
  readonly merits: readonly number[];
}

/** Quotes are doubled, unless that fails where a backslash before them does not. */
function tryDelimiter(head: TextWindow, dataStart: number, delimiter: number, options: CsvOptions): Trial {
  const { quote, nullText, keepsEmptyRows } = options;
  const tryEscape = (escape: number): Trial => {
    const syntax: CsvSyntax = {
      kind: 'csv',
      fieldCount: 1,
      delimiter,
      quote,
      escape,
      nullText,
      trims: true,
      skipsEmptyRows: !keepsEmptyRows,
    };
    return { syntax, ...leadingRecords(head, { syntax, dataStart }, SAMPLE_RECORDS) };
  };
  const usual = tryEscape(options.escape ?? quote);
  if (!usual.error || options.escape !== undefined) return usual;
  const escaped = tryEscape(Ascii.Backslash);
  return escaped.error ? usual : escaped;
}

function readingOf(
  { syntax, records, error }: Trial,
  start: number,
  usual: number,
  { header, skip }: CsvOptions,
): Reading {
  const mayBeOneColumn = syntax.delimiter !== usual && syntax.delimiter !== Ascii.Tab;
  const { first, width, hasHeader, doubt } = findTable(records, {
    header,
    mayHaveTitle: skip === undefined,
    mayBeOneColumn,
  });
  const table = records.slice(first);
  const names = Array.from({ length: width }, (_, field) => (hasHeader ? table[0].fields[field] : ''));
  const fitting = table.filter((record) => hasWidth(record, width));
  const quotesNulls = width > 1 && table.every(({ isAllQuoted }) => isAllQuoted);
  const share = fitting.length / (table.length + (error ? 1 : 0));
  const fields = fitting.slice(-10).flatMap((record) => record.fields);
  return {
    layout: {
      syntax: { ...syntax, fieldCount: width, quotesNulls },
      dataStart: hasHeader ? table[0].end : start,
      names,
      doubt: doubt && { of: doubt, start: table[0].start },
    },
    merits: [
      width > 1 && share > 0.5 ? fitting.length : 0,
      fields.filter(isValue).length / fields.length,
      width > 1 ? width : 0,
    ],
  };
}

function isBetter(a: Reading, b: Reading): boolean {
  const differing = a.merits.findIndex((merit, i) => merit !== b.merits[i]);
  return a.merits[0] > 0 && differing >= 0 && a.merits[differing] > b.merits[differing];
}

/** Finds the dialect under which most of the first records are rows of one table, and that table's header. */
export function sniffLayout(head: TextWindow, fileName: string, options: CsvOptions): SniffedLayout {
  const { start, delimiters } = readPreamble(head, fileName, options);
  const trials = delimiters.map((delimiter) => tryDelimiter(head, start, delimiter, options));
  const readings = trials
    .filter(({ records }) => records.length > 0)
    .map((trial) => readingOf(trial, start, delimiters[0], options));
  if (readings.length === 0) {
    if (trials[0].error) throw trials[0].error;
    if (!head.endsFile) throw malformed('the first record does not end within the first megabyte', start);
    return { syntax: trials[0].syntax, dataStart: head.length, names: [] };
  }
  const { layout } = readings.reduce((best, next) => (isBetter(next, best) ? next : best));
  if (layout.names.length > MAX_COLUMNS) throw malformed(`a record has more than ${MAX_COLUMNS} fields`, start);
  checkUtf8(head, start, layout.dataStart);
  return layout;
}

/** For a file with no declared columns, whose names would settle it. */
export function requireClearHeader(head: TextWindow, layout: SniffedLayout): SniffedLayout {
  if (!layout.doubt) return layout;
  const { of, start } = layout.doubt;
  if (of === 'header') {
    throw malformed(
      'this line could be a header with a name missing, or a row; add HEADER true or HEADER false',
      start,
    );
  }
  let lines = 0;
  for (let at = 0; at < start; at = nextLine(head, at)) lines++;
  const cause = 'this line could be the header below a title, or a row below the header';
  throw malformed(`${cause}; add SKIP ${lines} if it is the header, or SKIP 0 if the file has no title`, start);
}
