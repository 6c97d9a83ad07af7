import { hasWidth, type LeadingRecord, MAX_TITLE_RECORDS } from './leading-records.js';

/** Roughly a number, a date, a time or a boolean, none of which is likely to be a name. */
const VALUE =
  /^(?:[-+−]?[.,]?\d[\d\s.,:/'’+-]*(?:(?:e[-+]?|t)\d[\d.:+-]*)?(?:z|[ap]m)?|\d\d?[- ][a-z]{3,9}[- ]\d{4}|true|false)$/i;
const DAY = /^\d+([-/])\d+\1\d+$/;
const NUMBER = /^-?\d+([.,]\d+)?$/;
const REMARK = /^# |:$/;
const MISSING = /^(?:n\/?a|null|none|nan|\\n|-|\?)$/i;

/** Where the table is among a file's first records. */
export interface TableStart {
  /** The index of its first record, below any title. */
  readonly first: number;
  readonly width: number;
  readonly hasHeader: boolean;
  /** What could as well be otherwise: the title could be the header, or the header could be a row. */
  readonly doubt: 'title' | 'header' | undefined;
}

export function isValue(field: string): boolean {
  return VALUE.test(field);
}

function filled({ fields }: LeadingRecord): number {
  return fields.filter((field) => field !== '').length;
}

/** The commonest number of fields in the later half, which a title does not reach. */
function usualWidth(records: readonly LeadingRecord[]): number {
  const counts = new Map<number, number>();
  for (const { fields } of records.slice(records.length >> 1)) {
    counts.set(fields.length, (counts.get(fields.length) ?? 0) + 1);
  }
  return [...counts].reduce((best, next) => (next[1] > best[1] ? next : best))[0];
}

function isMissing(field: string): boolean {
  return field === '' || MISSING.test(field);
}

function presentIn(records: readonly LeadingRecord[], field: number): string[] {
  return records.map(({ fields }) => fields[field] ?? '').filter((text) => !isMissing(text));
}

/** Whether a record has a word where the records below it have only values, or a date where they have only numbers. */
function standsOverValues([{ fields }, ...below]: readonly LeadingRecord[]): boolean {
  return fields.some((name, field) => {
    const column = isMissing(name) ? [] : presentIn(below, field);
    if (column.length === 0) return false;
    return isValue(name) ? DAY.test(name) && column.every((text) => NUMBER.test(text)) : column.every(isValue);
  });
}

/** Words are names. Among values, such as years, a word is a name if it stands over values. */
function looksLikeHeader(records: readonly LeadingRecord[]): boolean {
  const values = records[0].fields.filter(isValue);
  if (values.length === 0 || standsOverValues(records)) return true;
  const isNextYear = (value: string, i: number): boolean => /^(19|20)\d\d$/.test(value) && +value === +values[0] + i;
  return values.length > 1 && values.every(isNextYear) && !records[1]?.fields.includes(values[0]);
}

/** In a file with an empty row after every line, one more says nothing. */
function isSetApart([header, ...below]: readonly LeadingRecord[]): boolean {
  return header.followsEmptyRow && !(below.length > 0 && below.every((record) => record.followsEmptyRow));
}

/** Passing over a line loses it, so the fuller the lines above are, the plainer the header below them must be. */
function isBelowTitle(records: readonly LeadingRecord[], index: number, width: number): boolean {
  const [header, table] = [records[index], records.slice(index)];
  if ((!hasWidth(header, width) && header.fields.length !== width - 1) || !looksLikeHeader(table)) return false;
  const isPlain = standsOverValues(table);
  const isApart = isSetApart(table);
  return records.slice(0, index).every((line) => {
    const [first, cells] = [line.fields[0], filled(line)];
    const isRow = hasWidth(line, width);
    if (isRow && isValue(first) && (cells > 1 || isValue(header.fields[0]))) return false;
    if (cells === 1 && first !== '' && filled(header) > 1) return true;
    if (!isPlain && !isApart) return false;
    if (!isRow || REMARK.test(first) || (cells < filled(header) && cells <= Math.max(2, width / 2))) return true;
    // A full line of words is itself the likelier header.
    return isPlain && isApart && (width === 1 || line.fields.some(isValue));
  });
}

/** Where only text lies below it, a header looks like any row, and the title alone must show that it is none. */
function mayBeNoTitle(
  title: readonly LeadingRecord[],
  table: readonly LeadingRecord[],
  width: number,
  mayBeOneColumn: boolean,
): boolean {
  if (width === 1) return title.length > 1;
  if (standsOverValues(table)) return false;
  const mayBeNames = (line: LeadingRecord): boolean =>
    filled(line) > 1 ? !REMARK.test(line.fields[0]) : (mayBeOneColumn || hasWidth(line, width)) && !isSetApart(table);
  return title.some(mayBeNames);
}

/** Words with a gap above each column of values may be a row with NULLs. A first column is often an unnamed index. */
function mayBeRow(table: readonly LeadingRecord[]): boolean {
  const [{ fields }, ...below] = table;
  const isGapOverValues = (name: string, field: number): boolean => {
    const column = isMissing(name) ? presentIn(below, field) : [];
    return column.length > 0 && column.every(isValue);
  };
  return fields[0] !== '' && fields.some(isGapOverValues) && !fields.some(isValue) && !standsOverValues(table);
}

/** A header may lack the delimiter that ends each row, or have one that they lack. */
function widthFrom([first, ...below]: readonly LeadingRecord[]): number {
  const width = first.fields.length;
  return below.length > 0 && first.fields.at(-1) === '' && usualWidth(below) === width - 1 ? width - 1 : width;
}

export interface TableHints {
  /** The option. */
  readonly header: boolean | undefined;
  /** False once lines were skipped by number. */
  readonly mayHaveTitle: boolean;
  /** Whether the delimiter is a guess, and could as well be part of each line's one value. */
  readonly mayBeOneColumn: boolean;
}

/** There is at least one record. */
export function findTable(
  records: readonly LeadingRecord[],
  { header, mayHaveTitle, mayBeOneColumn }: TableHints,
): TableStart {
  const width = usualWidth(records);
  const startsTable = (index: number): boolean => {
    const rest = records.slice(index);
    const fits = (record: LeadingRecord): boolean => hasWidth(record, widthFrom(rest));
    return rest.slice(1, 2).every(fits) && isBelowTitle(records, index, width);
  };
  let first = 0;
  if (mayHaveTitle && header !== false) {
    // A line of a title can pass for a header below the line before it, so the search goes on while headers get fuller.
    for (let index = 1; index <= MAX_TITLE_RECORDS && index < records.length; index++) {
      if (startsTable(index)) first = index;
    }
  }
  const table = records.slice(first);
  const start = { first, width: widthFrom(table), hasHeader: header ?? looksLikeHeader(table) };
  if (first === 0) return { ...start, doubt: header === undefined && mayBeRow(table) ? 'header' : undefined };
  return { ...start, doubt: mayBeNoTitle(records.slice(0, first), table, width, mayBeOneColumn) ? 'title' : undefined };
}
