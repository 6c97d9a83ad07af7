import { concatBatches, type JobContext, type Movable, type RowBatch } from '@planisphere/runtime';
import type { BatchProducer } from '../tables/load-job.js';
import { encodingOf, type FileStyle } from './encoding.js';

/** Rows, or the `BatchProducer` that makes them and its argument. */
export type PartRows = RowBatch | { readonly module: string; readonly export: string; readonly argument: unknown };

/** Smaller buffers may be cut from Node's shared pool, which must stay with its thread. */
const MIN_MOVED_BYTES = 2 ** 16;

export interface EncodedPart extends Movable {
  readonly rowCount: number;
  readonly bytes: Uint8Array;
}

async function batchOf(rows: PartRows, context: JobContext): Promise<RowBatch> {
  if ('rowCount' in rows) return rows;
  const produce: BatchProducer<unknown> = (await import(rows.module))[rows.export];
  const batches: RowBatch[] = [];
  for await (const batch of produce(rows.argument, context)) batches.push(batch);
  return batches.length === 1 ? batches[0] : concatBatches(batches);
}

export async function encodePart(
  { style, rows }: { readonly style: FileStyle; readonly rows: PartRows },
  context: JobContext,
): Promise<EncodedPart> {
  const batch = await batchOf(rows, context);
  const bytes = await (await encodingOf(style)).encode(batch);
  const movedBuffers = bytes.length >= MIN_MOVED_BYTES && bytes.buffer instanceof ArrayBuffer ? [bytes.buffer] : [];
  return { rowCount: batch.rowCount, bytes, movedBuffers };
}
