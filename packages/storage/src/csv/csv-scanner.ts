import { Ascii } from '../text/ascii.js';
import { malformed } from '../text/fault.js';
import { CUT_SHORT, type FieldSpans, type RecordScanner } from '../text/record-scanner.js';
import { nextLine, type TextWindow, windowOf } from '../text/text-window.js';
import { type CsvSyntax, USUAL_DELIMITERS } from './dialect.js';
import { findFieldEnds, NO_MORE } from './field-ends.js';
import { Field, fieldString, FieldTrimmer, isSpace, openingQuote } from './field-trimmer.js';

const MAX_BATCH_FIELDS = 2 ** 18;
const NO_FIELD_ENDS: Int32Array = Int32Array.of(NO_MORE);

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
  /** Where the next fields may end, and the index of the first that has not been passed. */
  private fieldEnds = NO_FIELD_ENDS;
  private passed = 0;
  private readonly trimmer: FieldTrimmer;

  constructor(
    private readonly syntax: CsvSyntax,
    mostRows: number,
  ) {
    const { fieldCount } = syntax;
    this.capacity = Math.min(mostRows, Math.ceil(MAX_BATCH_FIELDS / fieldCount));
    this.stride = fieldCount + 2;
    this.bounds = new Int32Array(this.stride * this.capacity);
    this.trimmer = new FieldTrimmer(syntax, this.capacity);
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

  field(index: number, rowCount: number, isText: boolean): FieldSpans {
    return this.trimmer.spans(this.window, this.bounds.subarray(index), this.stride, rowCount, isText);
  }

  isFirstQuoted(index: number): boolean {
    return this.bounds[index + 1] > Field.End;
  }

  /** The text of a field of the first record, which leaves the window as it is. */
  firstText(index: number): string {
    return fieldString(this.window.bytes, (this.bounds[index] + 1) & Field.End, this.bounds[index + 1], this.syntax);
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
      if (first === quote || (first === Ascii.Space && openingQuote(bytes, at, this.syntax) >= 0)) {
        passed--;
        end = this.scanQuoted(openingQuote(bytes, at, this.syntax), fields);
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
}
