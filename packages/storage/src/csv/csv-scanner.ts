import { Ascii } from '../text/ascii.js';
import { malformed } from '../text/fault.js';
import { CUT_SHORT, type FieldSpans, type RecordScanner } from '../text/record-scanner.js';
import { nextLine, type TextWindow, windowOf } from '../text/text-window.js';
import { type CsvSyntax, USUAL_DELIMITERS } from './dialect.js';
import { findFieldEnds, NO_MORE } from './field-ends.js';

/** Flags that are added to the position where a field ends. No window reaches them. */
const enum Field {
  Quoted = 1 << 29,
  Escaped = 1 << 30,
  End = Quoted - 1,
}

const MAX_BATCH_FIELDS = 2 ** 18;
const NO_FIELD_ENDS: Int32Array = Int32Array.of(NO_MORE);

function isSpace(byte: number): boolean {
  return byte === Ascii.Space || byte === Ascii.Tab;
}

function isBlank(bytes: Uint8Array, start: number, end: number): boolean {
  let at = start;
  while (at < end && isSpace(bytes[at])) at++;
  return at === end;
}

/** Finds the fields of delimited records. */
export class CsvScanner implements RecordScanner {
  at = 0;
  private window = windowOf([], 0, true);
  private readonly capacity: number;
  /** For each record: the position before it, and then the position after each field. One more is for fields past the last. */
  private readonly bounds: Int32Array;
  private readonly stride: number;
  /** Of the field that was last asked for. */
  private readonly starts: Int32Array;
  private readonly ends: Int32Array;
  /** Where the next fields may end, and the index of the first that has not been passed. */
  private fieldEnds = NO_FIELD_ENDS;
  private passed = 0;
  private readonly nullBytes: Uint8Array;

  constructor(
    private readonly syntax: CsvSyntax,
    mostRows: number,
  ) {
    const { fieldCount, nullText } = syntax;
    this.capacity = Math.min(mostRows, Math.ceil(MAX_BATCH_FIELDS / fieldCount));
    this.stride = fieldCount + 2;
    this.bounds = new Int32Array(this.stride * this.capacity);
    this.starts = new Int32Array(this.capacity);
    this.ends = new Int32Array(this.capacity);
    this.nullBytes = Buffer.from(nullText);
  }

  get keys(): string[] {
    return Array.from({ length: this.syntax.fieldCount }, (_, field) => String(field));
  }

  open(window: TextWindow, at: number): void {
    this.window = window;
    this.at = at;
    this.fieldEnds = NO_FIELD_ENDS;
    this.passed = 0;
  }

  nextCandidate(at: number): number {
    return nextLine(this.window, at - 1);
  }

  /** Text is NULL only when bare. Other types have no empty value, so a blank field is NULL however it is written. */
  field(index: number, rowCount: number, isText: boolean): FieldSpans {
    const { window, bounds, stride, nullBytes } = this;
    const { bytes } = window;
    const starts = this.starts.subarray(0, rowCount);
    const ends = this.ends.subarray(0, rowCount);
    const nulls = new Uint8Array(rowCount);
    const trims = this.syntax.trims || !isText;
    const nullLength = nullBytes.length;
    let hasNullsThatAreText = false;
    for (let row = 0, slot = index; row < rowCount; row++, slot += stride) {
      let start = (bounds[slot] + 1) & Field.End;
      let end = bounds[slot + 1];
      const isQuoted = end > Field.End;
      if (isQuoted) {
        const isEscaped = end >= Field.Escaped;
        end = this.closingQuote(end & Field.End);
        start = this.quoteAfterSpaces(start) + 1;
        if (isEscaped) end = this.dropEscapes(bytes, start, end);
      }
      const length = end - start;
      if (trims && !(isText && isQuoted) && (bytes[start] <= Ascii.Space || bytes[end - 1] <= Ascii.Space)) {
        while (start < end && isSpace(bytes[start])) start++;
        while (start < end && isSpace(bytes[end - 1])) end--;
      }
      starts[row] = start;
      ends[row] = end;
      if (end - start !== nullLength && start < end) continue;
      const isSpelled = end - start === nullLength && this.isNullAt(start);
      const isNullText = isSpelled && !isQuoted && (this.syntax.trims || length === nullLength);
      if (isNullText || (!isText && (isSpelled || start === end))) {
        nulls[row] = 1;
        hasNullsThatAreText ||= !isNullText;
      }
    }
    return { window, starts, ends, nulls, hasStrings: false, hasNullsThatAreText };
  }

  /** The text of a field of the first record, which leaves the window as it is. */
  firstText(index: number): string {
    const { bytes } = this.window;
    const [start, end] = [(this.bounds[index] + 1) & Field.End, this.bounds[index + 1]];
    if (end <= Field.End) return bytes.toString('utf8', start, end);
    const text = Buffer.from(bytes.subarray(this.quoteAfterSpaces(start) + 1, this.closingQuote(end & Field.End)));
    return text.toString('utf8', 0, this.dropEscapes(text, 0, text.length));
  }

  /** Reads the next record into `row`. Gives its number of fields, 0 for a line to pass over, or `CUT_SHORT`. */
  scan(row: number): number {
    const { bounds, stride } = this;
    const { bytes, length, endsFile } = this.window;
    const { delimiter, quote, fieldCount, skipsEmptyRows } = this.syntax;
    const start = this.at;
    const base = row * stride;
    let { fieldEnds, passed } = this;
    let at = start - 1;
    let fields = 0;
    bounds[base] = at;
    do {
      const first = bytes[++at];
      let end = fieldEnds[passed++];
      if (first === quote || (first === Ascii.Space && this.quoteAfterSpaces(at) >= 0)) {
        passed--;
        end = this.scanQuoted(this.quoteAfterSpaces(at), fields);
        if (end === CUT_SHORT) return this.cutShort();
        at = end & Field.End;
      } else {
        while (end < at) end = fieldEnds[passed++];
        if (end === NO_MORE) {
          fieldEnds = findFieldEnds(bytes, at, delimiter);
          end = fieldEnds[0];
          passed = 1;
        }
        at = end;
      }
      if (++fields < stride) bounds[base + fields] = end;
    } while (bytes[at] === delimiter);
    this.fieldEnds = fieldEnds;
    this.passed = passed;
    const next = bytes[at] === Ascii.Return && bytes[at + 1] === Ascii.LineFeed ? at + 2 : at + 1;
    if (next > length && !endsFile) return this.cutShort();
    this.at = Math.min(next, length);
    if (skipsEmptyRows && this.isEmptyRow(start, at)) return 0;
    return fields === fieldCount || fields >= stride ? fields : this.oddFieldCount(fields, base + fields);
  }

  scanUntil(until: number): number {
    const { fieldCount } = this.syntax;
    let rowCount = 0;
    while (this.at < until && rowCount < this.capacity) {
      const start = this.at;
      const fields = this.scan(rowCount);
      if (fields === fieldCount) rowCount++;
      else if (fields === CUT_SHORT) return rowCount > 0 ? rowCount : CUT_SHORT;
      else if (fields > 0) throw malformed(this.describeCount(fields, start), this.window.offset + start);
    }
    return rowCount;
  }

  /** Says why the record from `start` to `at` does not fit. */
  describeCount(fields: number, start: number): string {
    const { fieldCount, delimiter } = this.syntax;
    const record = this.window.bytes.toString('latin1', start, Math.min(this.at, start + 2 ** 16));
    const splitsRight = (other: string): boolean =>
      other.charCodeAt(0) !== delimiter && record.split(other).length >= Math.max(2, fieldCount);
    const likely = USUAL_DELIMITERS.find(splitsRight)?.replace('\t', '\\t');
    const advice = likely === undefined ? '' : `; if the file uses another separator, try DELIMITER '${likely}'`;
    return `expected ${fieldCount} ${fieldCount === 1 ? 'field' : 'fields'}, but found ${fields}${advice}`;
  }

  /** Leaves the record to be scanned again. */
  private cutShort(): number {
    this.open(this.window, this.at);
    return CUT_SHORT;
  }

  private quoteAfterSpaces(from: number): number {
    const { bytes } = this.window;
    const { trims, delimiter, quote } = this.syntax;
    let at = from;
    while (bytes[at] === Ascii.Space && trims && delimiter !== Ascii.Space) at++;
    return bytes[at] === quote ? at : -1;
  }

  private closingQuote(fieldEnd: number): number {
    let at = fieldEnd - 1;
    while (this.window.bytes[at] !== this.syntax.quote) at--;
    return at;
  }

  private isNullAt(start: number): boolean {
    const { nullBytes, window } = this;
    for (let i = 0; i < nullBytes.length; i++) if (window.bytes[start + i] !== nullBytes[i]) return false;
    return true;
  }

  private isEmptyRow(start: number, end: number): boolean {
    const { bytes } = this.window;
    let at = start;
    while (at < end && (bytes[at] === this.syntax.delimiter || isSpace(bytes[at]))) at++;
    return at === end;
  }

  /** A line of spaces has no fields, and one delimiter after the last field does not start another. */
  private oddFieldCount(fields: number, lastSlot: number): number {
    const { fieldCount } = this.syntax;
    const start = (this.bounds[lastSlot - 1] + 1) & Field.End;
    const end = this.bounds[lastSlot];
    if (end > Field.End) return fields;
    if (fields === fieldCount + 1 && (start === end || (this.syntax.trims && isBlank(this.window.bytes, start, end))))
      return fieldCount;
    return fields === 1 && isBlank(this.window.bytes, start, end) ? 0 : fields;
  }

  /** Gives the position after the field, with its flags, or `CUT_SHORT`. */
  private scanQuoted(opening: number, field: number): number {
    const { bytes, length, offset, endsFile } = this.window;
    const { delimiter, quote, escape, trims } = this.syntax;
    let flags: number = Field.Quoted;
    let at = opening + 1;
    for (; at < length; at++) {
      if (bytes[at] === escape && (bytes[at + 1] === quote || bytes[at + 1] === escape)) {
        flags |= Field.Escaped;
        at++;
      } else if (bytes[at] === quote) break;
    }
    if (at >= length) {
      if (endsFile) throw malformed('a quoted field is never closed', offset + opening, field);
      return CUT_SHORT;
    }
    at++;
    while (trims && bytes[at] !== delimiter && isSpace(bytes[at])) at++;
    if (bytes[at] === delimiter || bytes[at] === Ascii.LineFeed || bytes[at] === Ascii.Return) return at | flags;
    const advice =
      "a quote inside a quoted field must be doubled or follow the ESCAPE character, and QUOTE '' turns quoting off";
    throw malformed(`text follows a closing quote; ${advice}`, offset + at, field);
  }

  /** Moves a field's text over its escapes, and gives its new end. */
  private dropEscapes(bytes: Uint8Array, start: number, end: number): number {
    const { quote, escape } = this.syntax;
    let to = start;
    for (let from = start; from < end; from++) {
      if (bytes[from] === escape && (bytes[from + 1] === quote || bytes[from + 1] === escape)) from++;
      bytes[to++] = bytes[from];
    }
    return to;
  }
}
