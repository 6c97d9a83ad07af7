import { Ascii } from '../text/ascii.js';
import { malformed } from '../text/fault.js';
import { CUT_SHORT, type FieldSpans, type RecordScanner } from '../text/record-scanner.js';
import { nextLine, type TextWindow, windowOf } from '../text/text-window.js';
import { type CsvSyntax, USUAL_DELIMITERS } from './dialect.js';
import { findFieldEnds, NO_MORE } from './field-ends.js';

/** How a field is written. */
const enum Written {
  Bare,
  Quoted,
  Escaped,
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
  /** The first field of every record, then the second, and so on, and one more for fields past the last. */
  private readonly starts: Int32Array;
  private readonly ends: Int32Array;
  private readonly quoting: Uint8Array;
  /** Where the next fields may end, and the index of the first that has not been passed. */
  private fieldEnds = NO_FIELD_ENDS;
  private passed = 0;
  private readonly nullBytes: Uint8Array;

  constructor(
    private readonly syntax: CsvSyntax,
    mostRows: number,
  ) {
    const { fieldCount, nullText } = syntax;
    // An odd length keeps the fields of one record out of each other's cache sets.
    this.capacity = Math.min(mostRows, (MAX_BATCH_FIELDS / fieldCount) | 1);
    const slots = (fieldCount + 1) * this.capacity;
    this.starts = new Int32Array(slots);
    this.ends = new Int32Array(slots);
    this.quoting = new Uint8Array(slots);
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
    const { window, quoting, nullBytes } = this;
    const { bytes } = window;
    const first = index * this.capacity;
    const starts = this.starts.subarray(first, first + rowCount);
    const ends = this.ends.subarray(first, first + rowCount);
    const nulls = new Uint8Array(rowCount);
    const trims = this.syntax.trims || !isText;
    for (let row = 0; row < rowCount; row++) {
      const isBare = quoting[first + row] === Written.Bare;
      if (quoting[first + row] === Written.Escaped) this.unescape(first + row);
      if (isText && !isBare) continue;
      let start = starts[row];
      let end = ends[row];
      if (trims && (bytes[start] <= Ascii.Space || bytes[end - 1] <= Ascii.Space)) {
        while (start < end && isSpace(bytes[start])) starts[row] = ++start;
        while (start < end && isSpace(bytes[end - 1])) ends[row] = --end;
      }
      if (end - start === nullBytes.length) {
        let matched = 0;
        while (matched < nullBytes.length && bytes[start + matched] === nullBytes[matched]) matched++;
        if (matched === nullBytes.length) nulls[row] = 1;
      } else if (start === end && !isText) nulls[row] = 1;
    }
    return { window, starts, ends, nulls, hasStrings: false };
  }

  /** The text of a field of the first record, which leaves the window as it is. */
  firstText(index: number): string {
    const slot = index * this.capacity;
    const bytes = Buffer.from(this.window.bytes.subarray(this.starts[slot], this.ends[slot]));
    return bytes.toString(
      'utf8',
      0,
      this.quoting[slot] === Written.Escaped ? this.dropEscapes(bytes, 0, bytes.length) : undefined,
    );
  }

  /** Reads the next record into `row`. Gives its number of fields, 0 for a line to pass over, or `CUT_SHORT`. */
  scan(row: number): number {
    const { starts, ends, quoting, capacity } = this;
    const { bytes, length, endsFile } = this.window;
    const { delimiter, quote, fieldCount, skipsEmptyRows } = this.syntax;
    const start = this.at;
    let { fieldEnds, passed } = this;
    let at = start;
    let slot = row;
    let fields = 0;
    for (; ; at++) {
      const first = bytes[at];
      const opening = first === quote ? at : first === Ascii.Space ? this.quoteAfterSpaces(at) : -1;
      if (opening >= 0) {
        at = this.scanQuoted(opening, slot, fields);
        if (at === CUT_SHORT) return this.cutShort();
      } else {
        let end = fieldEnds[passed++];
        while (end < at) end = fieldEnds[passed++];
        if (end === NO_MORE) {
          fieldEnds = findFieldEnds(bytes, at, delimiter);
          end = fieldEnds[0];
          passed = 1;
        }
        starts[slot] = at;
        ends[slot] = at = end;
        quoting[slot] = Written.Bare;
      }
      fields++;
      if (bytes[at] !== delimiter) break;
      if (fields <= fieldCount) slot += capacity;
    }
    this.fieldEnds = fieldEnds;
    this.passed = passed;
    const next = bytes[at] === Ascii.Return && bytes[at + 1] === Ascii.LineFeed ? at + 2 : at + 1;
    if (next > length && !endsFile) return this.cutShort();
    this.at = Math.min(next, length);
    if (skipsEmptyRows && this.isEmptyRow(start, at)) return 0;
    return fields === fieldCount ? fields : this.oddFieldCount(fields, slot);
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
    if (!trims || delimiter === Ascii.Space) return -1;
    let at = from;
    while (bytes[at] === Ascii.Space) at++;
    return bytes[at] === quote ? at : -1;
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
    const [start, end] = [this.starts[lastSlot], this.ends[lastSlot]];
    if (this.quoting[lastSlot] !== Written.Bare) return fields;
    if (fields === fieldCount + 1 && (start === end || (this.syntax.trims && isBlank(this.window.bytes, start, end))))
      return fieldCount;
    return fields === 1 && isBlank(this.window.bytes, start, end) ? 0 : fields;
  }

  /** Gives the position after the closing quote, or `CUT_SHORT`. */
  private scanQuoted(opening: number, slot: number, field: number): number {
    const { bytes, length, offset, endsFile } = this.window;
    const { delimiter, quote, escape, trims } = this.syntax;
    let quoting = Written.Quoted;
    let at = opening + 1;
    for (; at < length; at++) {
      if (bytes[at] === escape && (bytes[at + 1] === quote || bytes[at + 1] === escape)) {
        quoting = Written.Escaped;
        at++;
      } else if (bytes[at] === quote) break;
    }
    if (at >= length) {
      if (endsFile) throw malformed('a quoted field is never closed', offset + opening, field);
      return CUT_SHORT;
    }
    this.starts[slot] = opening + 1;
    this.ends[slot] = at;
    this.quoting[slot] = quoting;
    at++;
    while (trims && bytes[at] !== delimiter && isSpace(bytes[at])) at++;
    if (bytes[at] === delimiter || bytes[at] === Ascii.LineFeed || bytes[at] === Ascii.Return) return at;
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

  private unescape(slot: number): void {
    this.ends[slot] = this.dropEscapes(this.window.bytes, this.starts[slot], this.ends[slot]);
    this.quoting[slot] = Written.Quoted;
  }
}
