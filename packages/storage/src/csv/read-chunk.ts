import { type ColumnDefinition, compileScalar, type TableDefinition } from '@planisphere/cascades';
import { type ColumnData, columnFromValues, type RowBatch } from '@planisphere/runtime';
import { decodeField } from './decode-fields.js';
import type { Dialect } from './dialect.js';
import { FaultError, malformed } from './fault.js';
import { checkUtf8, nextLine, readWindow, type SourceFile } from './file-window.js';
import { CUT_SHORT, RecordScanner } from './record-scanner.js';

const MAX_RECORD_BYTES = 256 * 2 ** 20;
/** How far past its end a chunk is read at first, for its last record. */
const FIRST_OVERHANG = 2 ** 14;
/** A wrong guess can take a closing quote for an opening one, so it is not followed far. */
const MAX_GUESSED_OVERHANG = 2 ** 20;
const GUESSING_BYTES = 2 ** 16;
const MAX_GUESSES = 64;
const TRIAL_RECORDS = 8;

/** A file, and how its fields become a table's rows. */
export interface CsvSource {
  readonly file: SourceFile;
  readonly dialect: Dialect;
  readonly table: TableDefinition;
  /** For each field, its column's position. */
  readonly columns: readonly number[];
  /** The most rows in a batch. */
  readonly batchRows: number;
}

/** The records that start from `start` up to `end`, in bytes. */
export interface Chunk {
  readonly start: number;
  readonly end: number;
  /** Whether a record is known to start at `start`. */
  readonly certain: boolean;
}

export interface ScannedBatch {
  readonly batch: RowBatch;
  /** Where the next record starts. */
  readonly next: number;
  /** Where in the file a field starts. */
  offsetOf(row: number, field: number): number;
}

function scansCleanly(scanner: RecordScanner, start: number): boolean {
  try {
    scanner.at = start;
    return scanner.scanUntil(scanner.window.length) !== CUT_SHORT;
  } catch (error) {
    if (error instanceof FaultError) return false;
    throw error;
  }
}

/**
 * A line break may lie inside quotes, and only a scan from the start of the file can tell. So this picks the first
 * line from which a few records scan well, and the caller checks that the chunk before ends there.
 */
export function guessRecordStart({ file, dialect, columns }: CsvSource, from: number): number {
  const window = readWindow(file, from - 1, GUESSING_BYTES);
  const scanner = new RecordScanner(window, dialect, columns.length, TRIAL_RECORDS);
  const firstLine = nextLine(window, 0);
  for (let [line, guess] = [firstLine, 0]; guess < MAX_GUESSES && line < window.length; guess++) {
    if (scansCleanly(scanner, line)) return window.offset + line;
    line = nextLine(window, line);
  }
  return window.offset + firstLine;
}

function defaultColumn({ type, default: expression }: ColumnDefinition, length: number): ColumnData {
  const evaluate = expression ? compileScalar(expression, () => 0) : () => null;
  return columnFromValues(
    Array.from({ length }, () => evaluate([])),
    type,
  );
}

/** Of several bad values, it reports the first in the file. */
function decodeRecords({ table, columns, dialect }: CsvSource, scanner: RecordScanner, rowCount: number): RowBatch {
  const decoded = new Map<number, ColumnData>();
  let first: FaultError | undefined;
  columns.forEach((position, field) => {
    try {
      decoded.set(position, decodeField(scanner.field(field, rowCount), table.columns[position].type, dialect));
    } catch (error) {
      if (!(error instanceof FaultError)) throw error;
      if (!first || error.fault.offset < first.fault.offset) first = new FaultError({ ...error.fault, field });
    }
  });
  if (first) throw first;
  return {
    rowCount,
    columns: table.columns.map((column, position) => decoded.get(position) ?? defaultColumn(column, rowCount)),
  };
}

/** The batches of a chunk whose first record is at `start`. */
export function* readChunk(source: CsvSource, { start, end, certain }: Chunk): Generator<ScannedBatch> {
  const { file, dialect, columns, batchRows } = source;
  let overhang = FIRST_OVERHANG;
  for (let next = start; next < end;) {
    const window = readWindow(file, next, end - next + overhang);
    const scanner = new RecordScanner(window, dialect, columns.length, Math.min(batchRows, end - next));
    while (next < end) {
      const from = scanner.at;
      const rowCount = scanner.scanUntil(end - window.offset);
      next = window.offset + scanner.at;
      if (rowCount === CUT_SHORT) break;
      checkUtf8(window, from, scanner.at);
      const offsetOf = (row: number, field: number): number =>
        window.offset + scanner.field(field, rowCount).starts[row];
      yield { batch: decodeRecords(source, scanner, rowCount), next, offsetOf };
    }
    if (next < end && overhang >= (certain ? MAX_RECORD_BYTES : MAX_GUESSED_OVERHANG)) {
      throw malformed(`a record is longer than ${MAX_RECORD_BYTES / 2 ** 20} MB; a quote may never be closed`, next);
    }
    overhang *= 4;
  }
}
