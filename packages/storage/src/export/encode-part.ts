import { concatBatches, type JobContext, type RowBatch } from '@planisphere/runtime';
import type { BatchProducer } from '../tables/load-job.js';
import { encodingOf, type FileStyle } from './encoding.js';

/** Rows, or the `BatchProducer` that makes them and its argument. */
export type PartRows = RowBatch | { readonly module: string; readonly export: string; readonly argument: unknown };

export interface EncodedPart {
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

export async function encodePart({ style, rows }: { readonly style: FileStyle; readonly rows: PartRows }, context: JobContext): Promise<EncodedPart> {
  const batch = await batchOf(rows, context);
  return { rowCount: batch.rowCount, bytes: await (await encodingOf(style)).encode(batch) };
}
