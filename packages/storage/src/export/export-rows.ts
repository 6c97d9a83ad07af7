import { PlanisphereError } from '@planisphere/cascades';
import { Arena, checkSignal, columnFromValues, type Job, type RowBatch, type Runtime } from '@planisphere/runtime';
import { localStore } from '../files/local-store.js';
import { storeOf } from '../files/stores.js';
import { JobRunner } from '../jobs/job-runner.js';
import type { FileStyle } from './encoding.js';
import { type ExportRequest, planExport } from './export-options.js';
import { FileSet } from './file-set.js';
import { rowRouter } from './route-rows.js';
import { TargetFolder } from './target-folder.js';
import { WaitingRows } from './waiting-rows.js';

/** Rows that wait for their part to fill are outside the memory pool, and take up to this share of its limit. */
const WAITING_SHARE = 1 / 4;
const MAX_WAITING_BYTES = 2 ** 28;

export interface ExportContext {
  readonly runtime: Runtime;
  readonly signal: AbortSignal | undefined;
}

async function writeFiles(
  style: FileStyle,
  { runtime, signal }: ExportContext,
  folder: TargetFolder | undefined,
  fill: (files: FileSet) => Promise<void>,
): Promise<number> {
  const jobs = new JobRunner(runtime, new Arena(runtime.memory), runtime.inlineWork, signal);
  const files = new FileSet(style, jobs);
  try {
    await fill(files);
    await files.finish();
    checkSignal(signal);
    await (folder ? folder.commit(files) : files.commit());
    return files.rowCount;
  } finally {
    await files.discard();
    jobs.arena.release();
  }
}

/** A local file may be replaced, but not a device, which `stat` refuses, nor a folder. */
async function checkReplaceable(path: string): Promise<void> {
  const store = await storeOf(path);
  if (store !== localStore || (await store.stat(path)) || (await store.list(path, 1)).length === 0) return;
  throw new PlanisphereError('ALREADY_EXISTS', `${path} is a folder; end its name with / to write files in it`);
}

/** Carries out a `COPY ... TO` as its rows arrive, and gives their number. If it fails, nothing has changed. */
export async function exportRows(
  request: ExportRequest,
  batches: AsyncIterable<RowBatch>,
  context: ExportContext,
): Promise<number> {
  const plan = planExport(request);
  const folder = plan.folder && (await TargetFolder.open(plan, plan.folder));
  if (!folder) await checkReplaceable(plan.path);
  const fileName = (subfolder: string, bucket: number): string => folder?.fileName(subfolder, bucket) ?? plan.path;
  const route = rowRouter(plan, fileName);
  return writeFiles(plan.style, context, folder, async (files) => {
    const waiting = new WaitingRows(
      files,
      plan.partRows,
      Math.min(MAX_WAITING_BYTES, WAITING_SHARE * context.runtime.memory.limit),
    );
    let isEmpty = true;
    for await (const batch of batches) {
      isEmpty &&= batch.rowCount === 0;
      for (const [name, rows] of route(batch)) await waiting.add(name, rows);
    }
    await waiting.sendUntil(0);
    if (!isEmpty || plan.partitionBy.length > 0) return;
    await files.add(fileName('', 0), {
      rowCount: 0,
      columns: plan.style.columns.map(({ type }) => columnFromValues([], type)),
    });
  });
}

/** Writes one file with a part for each task. The job's export is a `BatchProducer`, and gives some rows each time. */
export function exportJobRows(
  request: ExportRequest,
  job: Job,
  tasks: readonly unknown[],
  context: ExportContext,
  onTaskDone?: (index: number) => void,
): Promise<number> {
  return writeFiles(planExport(request).style, context, undefined, async (files) => {
    for (const [index, argument] of tasks.entries()) {
      await files.add(request.path, { module: job.module.href, export: job.export, argument }, () =>
        onTaskDone?.(index),
      );
    }
  });
}
