import type { TextWindow } from './text-window.js';

/** What a scan gives when the window ends before the record does. */
export const CUT_SHORT = -1;

/** Where one field's text lies in each record of a batch, without quotes or escapes. */
export interface FieldSpans {
  readonly window: TextWindow;
  readonly starts: Int32Array;
  readonly ends: Int32Array;
  readonly nulls: Uint8Array;
  /** Whether the syntax says that some value is neither a number nor a boolean. */
  readonly hasStrings: boolean;
  /** Whether a NULL, such as a quoted blank, would be a value if the field were read as text. */
  readonly hasNullsThatAreText: boolean;
}

/** Finds the fields of a batch of records, and makes no strings. Each text format has one. */
export interface RecordScanner {
  /** The position in the window of the next record. */
  readonly at: number;
  /** A key for each field met so far, which means the same in every chunk of the file. */
  readonly keys: readonly string[];
  open(window: TextWindow, at: number): void;
  /** The first position from `at` on, past the window's first byte, that looks like the start of a record. */
  nextCandidate(at: number): number;
  /** Scans a batch from `at`, until a record starts at `until` or later. Gives how many there were, or `CUT_SHORT`. */
  scanUntil(until: number): number;
  /** A field of the last batch, until the next is asked for. It may rewrite the bytes, so only a first call has the text. */
  field(index: number, rowCount: number, isText: boolean): FieldSpans;
}

export function fieldText({ window, starts, ends }: FieldSpans, row: number): string {
  return window.bytes.toString('utf8', starts[row], ends[row]);
}
