import { type Dialect, USUAL_DELIMITERS } from './dialect.js';
import { malformed } from './fault.js';
import { CR, type FileWindow, LF } from './file-window.js';

/** How a field is written. */
export const [BARE, QUOTED, ESCAPED] = [0, 1, 2];

/** What `scan` gives when the window ends before the record does. */
export const CUT_SHORT = -1;

const [SPACE, TAB] = Buffer.from(' \t');

/** Where one field lies in each record, without its quotes. */
export interface FieldSpans {
  readonly window: FileWindow;
  readonly starts: Int32Array;
  readonly ends: Int32Array;
  readonly quoting: Uint8Array;
}

export function isBlank(bytes: Uint8Array, start: number, end: number): boolean {
  let at = start;
  while (at < end && (bytes[at] === SPACE || bytes[at] === TAB)) at++;
  return at === end;
}

/** Finds the fields of up to `capacity` records in a window, and makes no strings. */
export class RecordScanner {
  /** The position in the window of the next record. */
  at = 0;
  /** The first field of every record, then the second, and so on, and one more for fields past the last. */
  private readonly starts: Int32Array;
  private readonly ends: Int32Array;
  private readonly quoting: Uint8Array;
  private readonly endsField = new Uint8Array(256);

  constructor(
    readonly window: FileWindow,
    private readonly dialect: Dialect,
    private readonly fieldCount: number,
    private readonly capacity: number,
  ) {
    const slots = (fieldCount + 1) * capacity;
    this.starts = new Int32Array(slots);
    this.ends = new Int32Array(slots);
    this.quoting = new Uint8Array(slots);
    for (const byte of [LF, CR, dialect.delimiter]) this.endsField[byte] = 1;
  }

  field(index: number, rowCount: number): FieldSpans {
    const [first, end] = [index * this.capacity, index * this.capacity + rowCount];
    const { window, starts, ends, quoting } = this;
    return {
      window,
      starts: starts.subarray(first, end),
      ends: ends.subarray(first, end),
      quoting: quoting.subarray(first, end),
    };
  }

  /** Reads the next record into `row`. Gives its number of fields, 0 for a blank line, or `CUT_SHORT`. */
  scan(row: number): number {
    const { starts, ends, quoting, endsField, capacity, fieldCount } = this;
    const { bytes, length, endsFile } = this.window;
    const { delimiter, quote, skipsEmptyRows } = this.dialect;
    const start = this.at;
    let at = start;
    let slot = row;
    let fields = 0;
    for (; ; at++) {
      if (bytes[at] === quote) {
        at = this.scanQuoted(at, slot, fields);
        if (at === CUT_SHORT) return CUT_SHORT;
      } else {
        starts[slot] = at;
        while (endsField[bytes[at]] === 0) at++;
        ends[slot] = at;
        quoting[slot] = BARE;
      }
      fields++;
      if (bytes[at] !== delimiter) break;
      if (fields <= fieldCount) slot += capacity;
    }
    const next = bytes[at] === CR && bytes[at + 1] === LF ? at + 2 : at + 1;
    if (next > length && !endsFile) return CUT_SHORT;
    this.at = Math.min(next, length);
    if (skipsEmptyRows && fields > 1 && at - start === fields - 1) return 0;
    return fields === fieldCount ? fields : this.oddFieldCount(fields, slot);
  }

  /** Scans records from `at` until one starts at `until` or later. Gives how many there were, or `CUT_SHORT`. */
  scanUntil(until: number): number {
    let rowCount = 0;
    while (this.at < until && rowCount < this.capacity) {
      const start = this.at;
      const fields = this.scan(rowCount);
      if (fields === this.fieldCount) rowCount++;
      else if (fields === CUT_SHORT) return rowCount > 0 ? rowCount : CUT_SHORT;
      else if (fields > 0) throw malformed(this.describeCount(fields, start), this.window.offset + start);
    }
    return rowCount;
  }

  /** Says why the record from `start` to `at` does not fit. */
  describeCount(fields: number, start: number): string {
    const record = this.window.bytes.toString('latin1', start, Math.min(this.at, start + 2 ** 16));
    const splitsRight = (delimiter: string): boolean =>
      delimiter.charCodeAt(0) !== this.dialect.delimiter &&
      record.split(delimiter).length >= Math.max(2, this.fieldCount);
    const likely = USUAL_DELIMITERS.find(splitsRight)?.replace('\t', '\\t');
    const advice = likely === undefined ? '' : `; if the file uses another separator, try DELIMITER '${likely}'`;
    return `expected ${this.fieldCount} ${this.fieldCount === 1 ? 'field' : 'fields'}, but found ${fields}${advice}`;
  }

  /** A line of spaces has no fields, and one delimiter after the last field does not start another. */
  private oddFieldCount(fields: number, lastSlot: number): number {
    const [start, end] = [this.starts[lastSlot], this.ends[lastSlot]];
    if (this.quoting[lastSlot] !== BARE) return fields;
    if (fields === this.fieldCount + 1 && start === end) return this.fieldCount;
    return fields === 1 && isBlank(this.window.bytes, start, end) ? 0 : fields;
  }

  /** Gives the position after the closing quote, or `CUT_SHORT`. */
  private scanQuoted(opening: number, slot: number, field: number): number {
    const { bytes, length, offset, endsFile } = this.window;
    const { quote, escape } = this.dialect;
    let quoting = QUOTED;
    let at = opening + 1;
    for (; at < length; at++) {
      if (bytes[at] === escape && (bytes[at + 1] === quote || bytes[at + 1] === escape)) {
        quoting = ESCAPED;
        at++;
      } else if (bytes[at] === quote) break;
    }
    if (at >= length) {
      if (endsFile) throw malformed('a quoted field is never closed', offset + opening, field);
      return CUT_SHORT;
    }
    if (this.endsField[bytes[at + 1]] === 0) {
      const advice = "a quote inside a quoted field must be doubled, or follow the file's ESCAPE character";
      throw malformed(`text follows a closing quote; ${advice}`, offset + at, field);
    }
    this.starts[slot] = opening + 1;
    this.ends[slot] = at;
    this.quoting[slot] = quoting;
    return at + 1;
  }
}
