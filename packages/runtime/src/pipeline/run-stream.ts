import { plainBytesOf, splitEvenly } from '../cells/batches.js';
import type { RowBatch } from '../cells/column-data.js';
import { Pages } from '../memory/pages.js';
import type { SplitReader } from '../sources/split-table.js';
import type { JobContext } from '../threads/job.js';
import { ColumnPlacer, type StreamedColumn } from './place-streamed.js';
import type { PipelineTask, TaskResult } from './program.js';
import { BoundPipeline } from './run-task.js';

const [FIRST_PAGE_BYTES, MIN_BATCH_BYTES] = [2 ** 20, 2 ** 16];
/** A task's first block shrinks with the free memory, and so do the batches that it holds. */
const GRANTS_A_BATCH = 4;

/** How a worker gets the rows of a source that is not in memory. A piece's segment is its place among the tasks. */
export interface StreamPlan {
  /** Where the `SplitReader` is. */
  readonly module: string;
  readonly export: string;
  readonly tasks: readonly unknown[];
  readonly columns: readonly StreamedColumn[];
}

export interface StreamResult extends TaskResult {
  /** The bytes that were read for each split that the task took. */
  readonly splitBytes: ReadonlyMap<number, number>;
}

function slicesOf(batch: RowBatch, mostBytes: number): RowBatch[] {
  const length = Math.max(1, Math.min(batch.rowCount, Math.ceil(plainBytesOf(batch) / mostBytes)));
  return splitEvenly(batch, length);
}

/** Takes splits until none is left, and holds one batch of one split at a time. */
export async function runStreamTask(
  argument: PipelineTask & { readonly stream: StreamPlan },
  context: JobContext,
): Promise<StreamResult> {
  const { stream, morsels } = argument;
  const read: SplitReader<unknown> = (await import(stream.module))[stream.export];
  const placers = stream.columns.map((column) => new ColumnPlacer(column));
  const pipeline = new BoundPipeline(argument, context);
  const { task } = pipeline;
  const mostBytes = Math.max(MIN_BATCH_BYTES, GRANTS_A_BATCH * context.scratchPageBytes);
  const memory = new Pages(context.scratch, Math.min(FIRST_PAGE_BYTES, mostBytes));
  const splitBytes = new Map<number, number>();
  while (pipeline.takeMorsel()) {
    for (let piece = morsels.starts[task.morsel]; piece < morsels.starts[task.morsel + 1] && !task.satisfied; piece++) {
      const [split, meter] = [morsels.pieces[3 * piece], { bytes: 0 }];
      for await (const batch of read(stream.tasks[split], meter, memory)) {
        for (const { columns, rowCount } of slicesOf(batch, mostBytes)) {
          memory.reset();
          placers.forEach((placer, index) => placer.place(columns[index], rowCount, memory));
          pipeline.scan(0, 0, rowCount);
        }
        if (task.satisfied) break;
      }
      splitBytes.set(split, meter.bytes);
    }
    pipeline.endMorsel();
  }
  return { ...pipeline.finish(), splitBytes };
}
