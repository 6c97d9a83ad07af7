import type { DataType } from '@planisphere/cascades';
import { type ColumnData, concatBatches, plainBytesOf, type RowBatch } from '@planisphere/runtime';
import { decodeField } from './decode-fields.js';
import { FaultError } from './fault.js';
import type { ScannedBatch } from './scan-chunk.js';
import type { Spelling } from './spelling.js';

const MAX_BATCH_BYTES = 32 * 2 ** 20;

export interface WantedField {
  readonly field: number;
  readonly type: DataType;
  readonly spelling: Spelling;
}

export function isTextual({ kind }: DataType): boolean {
  return kind === 'text' || kind === 'bytea';
}

/** Of several bad values, it reports the first in the file. */
export function decodeBatch({ scanner, rowCount }: ScannedBatch, wanted: readonly WantedField[]): RowBatch {
  const columns: ColumnData[] = [];
  let first: FaultError | undefined;
  for (const { field, type, spelling } of wanted) {
    try {
      columns.push(decodeField(scanner.field(field, rowCount, isTextual(type)), type, spelling));
    } catch (error) {
      if (!(error instanceof FaultError)) throw error;
      if (!first || error.fault.offset < first.fault.offset) first = new FaultError({ ...error.fault, field });
    }
  }
  if (first) throw first;
  return { rowCount, columns };
}

/** Decodes the small batches of a scan, and joins them into batches of up to about `mostRows`. */
export async function* decodeChunk(
  scan: AsyncIterable<ScannedBatch>,
  wanted: readonly WantedField[],
  mostRows: number,
): AsyncGenerator<RowBatch> {
  let [rows, bytes] = [0, 0];
  const parts: RowBatch[] = [];
  for await (const scanned of scan) {
    if (scanned.rowCount === 0) continue;
    if (parts.length > 0 && (rows + scanned.rowCount > mostRows || bytes > MAX_BATCH_BYTES)) {
      yield concatBatches(parts.splice(0));
      [rows, bytes] = [0, 0];
    }
    const part = decodeBatch(scanned, wanted);
    parts.push(part);
    rows += part.rowCount;
    bytes += plainBytesOf(part);
  }
  if (parts.length > 0) yield parts.length === 1 ? parts[0] : concatBatches(parts.splice(0));
}
