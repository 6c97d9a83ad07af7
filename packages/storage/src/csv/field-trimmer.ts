import { Ascii } from '../text/ascii.js';
import type { FieldSpans } from '../text/record-scanner.js';
import type { TextWindow } from '../text/text-window.js';
import type { CsvSyntax } from './dialect.js';

/** Flags that are added to the position where a field ends. No window reaches them. */
export const enum Field {
  Quoted = 1 << 29,
  Escaped = 1 << 30,
  End = Quoted - 1,
}

const NO_BREAK_SPACE = Buffer.from('\u00a0');

export function isSpace(byte: number): boolean {
  return byte === Ascii.Space || byte === Ascii.Tab;
}

function isNoBreakSpace(bytes: Uint8Array, at: number): boolean {
  return bytes[at] === NO_BREAK_SPACE[0] && bytes[at + 1] === NO_BREAK_SPACE[1];
}

/** ASCII that cannot be part of a space. */
function isVisible(byte: number): boolean {
  return (byte << 24) >> 24 > Ascii.Space;
}

/** The position of the quote that opens the field at `start`, or -1. */
export function openingQuote(bytes: Uint8Array, start: number, { trims, delimiter, quote }: CsvSyntax): number {
  let at = start;
  while (bytes[at] === Ascii.Space && trims && delimiter !== Ascii.Space) at++;
  return bytes[at] === quote ? at : -1;
}

/** Moves a quoted field's text over its escapes, and gives its new end. */
function unquotedEnd(bytes: Uint8Array, textStart: number, flaggedEnd: number, { quote, escape }: CsvSyntax): number {
  let end = (flaggedEnd & Field.End) - 1;
  while (bytes[end] !== quote) end--;
  if (flaggedEnd < Field.Escaped) return end;
  let to = textStart;
  for (let from = textStart; from < end; from++) {
    if (bytes[from] === escape && (bytes[from + 1] === quote || bytes[from + 1] === escape)) from++;
    bytes[to++] = bytes[from];
  }
  return to;
}

/** A field without its quotes. It leaves the bytes as they are. */
export function fieldString(bytes: Buffer, start: number, flaggedEnd: number, syntax: CsvSyntax): string {
  if (flaggedEnd <= Field.End) return bytes.toString('utf8', start, flaggedEnd);
  const copy = Buffer.from(bytes.subarray(start, flaggedEnd & Field.End));
  const textStart = openingQuote(copy, 0, syntax) + 1;
  return copy.toString('utf8', textStart, unquotedEnd(copy, textStart, flaggedEnd - start, syntax));
}

/** Narrows the fields that a scan has found to their values, and marks the NULLs. */
export class FieldTrimmer {
  private readonly starts: Int32Array;
  private readonly ends: Int32Array;
  private readonly nullBytes: Uint8Array;
  private hasNullsThatAreText = false;

  constructor(
    private readonly syntax: CsvSyntax,
    capacity: number,
  ) {
    this.starts = new Int32Array(capacity);
    this.ends = new Int32Array(capacity);
    this.nullBytes = Buffer.from(syntax.nullText);
  }

  /** Each record's field lies between two `bounds`, and the next record's are `stride` further. */
  spans(window: TextWindow, bounds: Int32Array, stride: number, rowCount: number, isText: boolean): FieldSpans {
    const { bytes } = window;
    const starts = this.starts.subarray(0, rowCount);
    const ends = this.ends.subarray(0, rowCount);
    const nulls = new Uint8Array(rowCount);
    const nullLength = this.nullBytes.length;
    this.hasNullsThatAreText = false;
    for (let row = 0, slot = 0; row < rowCount; row++, slot += stride) {
      const start = (bounds[slot] + 1) & Field.End;
      const end = bounds[slot + 1];
      starts[row] = start;
      ends[row] = end;
      const mayBeNull = end === start || end - start === nullLength;
      const isValue = end <= Field.End && !mayBeNull && isVisible(bytes[start]) && isVisible(bytes[end - 1]);
      if (!isValue && !this.narrow(bytes, row, isText)) nulls[row] = 1;
    }
    return { window, starts, ends, nulls, hasStrings: false, hasNullsThatAreText: this.hasNullsThatAreText };
  }

  /**
   * Gives false for a NULL. Text is NULL only when bare. Other types have no empty value, so a blank field is NULL
   * however it is written.
   */
  private narrow(bytes: Uint8Array, row: number, isText: boolean): boolean {
    const { starts, ends, syntax } = this;
    const isQuoted = ends[row] > Field.End;
    if (isQuoted) {
      starts[row] = openingQuote(bytes, starts[row], syntax) + 1;
      ends[row] = unquotedEnd(bytes, starts[row], ends[row], syntax);
    } else if (syntax.trims) this.trim(bytes, row);
    if ((!isQuoted || syntax.quotesNulls) && this.spellsNull(bytes, row)) return false;
    if (isText) return true;
    this.trim(bytes, row);
    if (starts[row] < ends[row] && !this.spellsNull(bytes, row)) return true;
    this.hasNullsThatAreText = true;
    return false;
  }

  private trim(bytes: Uint8Array, row: number): void {
    let start = this.starts[row];
    let end = this.ends[row];
    while (start < end && (isSpace(bytes[start]) || isNoBreakSpace(bytes, start)))
      start += isSpace(bytes[start]) ? 1 : 2;
    while (start < end && (isSpace(bytes[end - 1]) || isNoBreakSpace(bytes, end - 2)))
      end -= isSpace(bytes[end - 1]) ? 1 : 2;
    this.starts[row] = start;
    this.ends[row] = end;
  }

  private spellsNull(bytes: Uint8Array, row: number): boolean {
    const { nullBytes } = this;
    const start = this.starts[row];
    if (this.ends[row] - start !== nullBytes.length) return false;
    for (let i = 0; i < nullBytes.length; i++) if (bytes[start + i] !== nullBytes[i]) return false;
    return true;
  }
}
