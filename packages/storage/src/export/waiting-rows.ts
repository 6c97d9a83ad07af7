import {
  type ColumnData,
  concatBatches,
  plainBytesOf,
  plainText,
  type RowBatch,
  sliceBatch,
  withNulls,
} from '@planisphere/runtime';
import type { FileSet } from './file-set.js';

const MAX_PART_BYTES = 2 ** 26;

interface Waiting {
  readonly batches: RowBatch[];
  rowCount: number;
  bytes: number;
}

/** A dictionary may be that of a whole table, and too large to send with each part. */
function portable(data: ColumnData): ColumnData {
  return data.kind === 'dictionary' && data.entries.length > data.codes.length / 8
    ? withNulls(plainText(data), data.nulls)
    : data;
}

/** Gathers each file's rows into parts of `partRows`, or into smaller ones when more than `maxBytes` would wait. */
export class WaitingRows {
  private readonly files = new Map<string, Waiting>();
  private bytes = 0;

  constructor(
    private readonly target: FileSet,
    private readonly partRows: number,
    private readonly maxBytes: number,
  ) {}

  async add(name: string, batch: RowBatch): Promise<void> {
    for (let start = 0; start < batch.rowCount;) {
      const waiting = this.files.get(name) ?? { batches: [], rowCount: 0, bytes: 0 };
      this.files.set(name, waiting);
      const slice = sliceBatch(batch, start, Math.min(batch.rowCount, start + this.partRows - waiting.rowCount));
      const bytes = plainBytesOf(slice);
      waiting.batches.push(slice);
      waiting.rowCount += slice.rowCount;
      waiting.bytes += bytes;
      this.bytes += bytes;
      start += slice.rowCount;
      if (waiting.rowCount === this.partRows || waiting.bytes >= MAX_PART_BYTES) await this.send(name, waiting);
    }
    if (this.bytes > this.maxBytes) await this.sendUntil(this.maxBytes / 2);
  }

  /** Sends the largest first, until at most this many bytes wait. */
  async sendUntil(bytes: number): Promise<void> {
    for (const [name, waiting] of [...this.files].sort(([, a], [, b]) => b.bytes - a.bytes)) {
      if (this.bytes > bytes) await this.send(name, waiting);
    }
  }

  private send(name: string, { batches, rowCount, bytes }: Waiting): Promise<void> {
    this.files.delete(name);
    this.bytes -= bytes;
    return this.target.add(name, { rowCount, columns: concatBatches(batches).columns.map(portable) });
  }
}
