import { CsvScanner } from '../csv/csv-scanner.js';
import type { CsvSyntax } from '../csv/dialect.js';
import { JsonScanner, type JsonSyntax } from '../json/json-scanner.js';
import type { Chunk } from './chunks.js';
import { FaultError, malformed } from './fault.js';
import { CUT_SHORT, type RecordScanner } from './record-scanner.js';
import { type ReadBytes, readWindow, type TextFile, TextReader } from './text-file.js';
import { checkUtf8, type TextWindow } from './text-window.js';

/** How much of a file is read to learn its syntax. */
export const HEAD_BYTES = 2 ** 20;

/** A batch and its window are small enough to stay in the processor's cache while each field is visited. */
const BATCH_ROWS = 2047;
const WINDOW_BYTES = 2 ** 20;
const MAX_RECORD_BYTES = 256 * 2 ** 20;
/** How far past its end a chunk is read at first, for its last record. */
const FIRST_OVERHANG = 2 ** 14;
/** A wrong guess can take a closing quote for an opening one, so it is not followed far. */
const MAX_GUESSED_OVERHANG = 2 ** 20;
const GUESSING_BYTES = 2 ** 16;
const MAX_GUESSES = 256;
const TRIAL_RECORDS = 32;

export type Syntax = CsvSyntax | JsonSyntax;

export interface TextSource {
  readonly file: TextFile;
  readonly syntax: Syntax;
}

export interface ScannedBatch {
  readonly scanner: RecordScanner;
  readonly rowCount: number;
  /** Where the next record starts. */
  readonly next: number;
}

export function scannerFor(syntax: Syntax, capacity: number): RecordScanner {
  return syntax.kind === 'csv' ? new CsvScanner(syntax, capacity) : new JsonScanner(syntax, capacity);
}

function scansCleanly(scanner: RecordScanner, window: TextWindow, start: number): boolean {
  try {
    scanner.open(window, start);
    return scanner.scanUntil(window.length) !== CUT_SHORT;
  } catch (error) {
    if (error instanceof FaultError) return false;
    throw error;
  }
}

/**
 * What looks like a record may lie inside another, and only a scan from the start of the file can tell. So this picks
 * the first place from which a few records scan well, and `settleChunks` checks that the chunk before ends there.
 */
export async function firstRecordOf({ file, syntax }: TextSource, { start, certain }: Chunk): Promise<number> {
  if (certain) return start;
  const window = await readWindow(file, start - 1, GUESSING_BYTES);
  const scanner = scannerFor(syntax, TRIAL_RECORDS);
  scanner.open(window, 0);
  const first = scanner.nextCandidate(1);
  for (let [at, guess] = [first, 0]; guess < MAX_GUESSES && at < window.length; guess++) {
    if (scansCleanly(scanner, window, at)) return window.offset + at;
    at = scanner.nextCandidate(at + 1);
  }
  return window.offset + first;
}

/** The batches of a chunk whose first record is at `start`. Each is valid until the next is asked for. */
export async function* scanChunk(
  { file, syntax }: TextSource,
  { start, end, certain }: Chunk,
  read?: ReadBytes,
): AsyncGenerator<ScannedBatch> {
  const reader = new TextReader(file, read);
  const scanner = scannerFor(syntax, Math.max(1, Math.min(BATCH_ROWS, end - start)));
  try {
    for (let [next, overhang] = [start, FIRST_OVERHANG]; next < end;) {
      const window = await reader.window(next, Math.min(end - next, WINDOW_BYTES) + overhang);
      const until = Math.min(end - window.offset, window.length);
      scanner.open(window, 0);
      while (scanner.at < until) {
        const from = scanner.at;
        const rowCount = scanner.scanUntil(until);
        next = window.offset + scanner.at;
        if (rowCount === CUT_SHORT) break;
        checkUtf8(window, from, scanner.at);
        yield { scanner, rowCount, next };
      }
      if (window.endsFile) return;
      if (next === window.offset && overhang >= (certain ? MAX_RECORD_BYTES : MAX_GUESSED_OVERHANG)) {
        const cause = `a record is longer than ${MAX_RECORD_BYTES / 2 ** 20} MB`;
        throw malformed(`${cause}; a quote or bracket may never be closed`, next);
      }
      overhang = next === window.offset ? Math.min(8 * overhang, MAX_RECORD_BYTES) : FIRST_OVERHANG;
    }
  } finally {
    await reader.close();
  }
}
