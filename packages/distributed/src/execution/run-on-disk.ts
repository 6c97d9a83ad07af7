import { mkdir, rm } from 'node:fs/promises';
import { join } from 'node:path';
import type { Column, Plan } from '@planisphere/cascades';
import { checkSignal, type Execution, type Fragment, readTaskOutput, type RowBatch } from '@planisphere/runtime';
import type { TaskRun } from '../scheduling/run-graph.js';
import { type EmbeddedQuery, runTasks } from './embedded-query.js';
import { type FileTaskResult, runFileTask } from './file-task.js';
import { ResultTooLarge } from './result-too-large.js';
import { profileOfTasks } from './task-counts.js';
import { sweepTemporaryFolders, type TemporaryOptions, TemporaryFolder } from './temporary-folder.js';

interface Output extends FileTaskResult {
  readonly folder: string;
}

function filesFor(outputs: readonly Output[], partition: number): string[] {
  return outputs.flatMap(({ folder, sizes }) => {
    const part = sizes.length === 1 ? 0 : partition;
    return sizes[part] > 0 ? join(folder, String(part)) : [];
  });
}

/** Whether all that it writes will be in the result. Rows on their way to a merge may carry keys that will not. */
function writesResult({ feeds, columns }: Fragment, { root, outputs }: Plan): boolean {
  if (!feeds) return true;
  const isOutput = ({ id }: Column): boolean => outputs.some(({ column }) => column.id === id);
  return feeds === root && feeds.operator === 'Gather' && columns.every(isOutput);
}

/** Keeps the tasks' outputs in a temporary folder, so that only one task need fit in memory. */
export async function runOnDisk(query: EmbeddedQuery, options: TemporaryOptions): Promise<Execution> {
  const { runtime, tasks, tables, signal, account, lane, profile, deliver } = query;
  const { plan, graph, fragments } = tasks;
  await sweepTemporaryFolders(options.tempFolder);
  const temporary = await TemporaryFolder.create(options);
  const finished: Output[] = [];
  const removals: Promise<void>[] = [];
  const batches: RowBatch[] = [];
  const resultLimit = deliver ? Infinity : (account ?? runtime.memory).limit;
  const written = fragments.map(() => 0);

  async function runTask({ task, inputs }: TaskRun<Output>): Promise<Output> {
    const { template, partition } = task;
    const isResult = writesResult(fragments[template], plan);
    const folder = join(temporary.path, `${template}-${partition}`);
    await mkdir(folder);
    let spoolBytes = 0;
    const result = await runFileTask({
      ...{ runtime, tasks, task, tables, signal, account, lane, profile, folder },
      inputs: new Map(
        graph.templates[template].inputs.map((input, i) => [input.template, filesFor(inputs[i], partition)]),
      ),
      onWrite(bytes, purpose) {
        temporary.charge(bytes);
        if (purpose === 'spool') spoolBytes += bytes;
        else if (isResult) written[template] += bytes;
        if (written[template] > resultLimit) throw new ResultTooLarge(resultLimit);
      },
    });
    temporary.refund(spoolBytes);
    const output = { ...result, folder };
    finished.push(output);
    return output;
  }

  function discard({ folder, sizes }: Output): void {
    temporary.refund(sizes.reduce((sum, size) => sum + size, 0));
    // What this leaves goes with the whole folder.
    removals.push(rm(folder, { recursive: true }).catch(() => {}));
  }

  try {
    for (const path of filesFor(await runTasks(query, { runTask, discard }), 0)) {
      for await (const batch of readTaskOutput(path)) {
        checkSignal(signal);
        if (deliver) await deliver(batch);
        else batches.push(batch);
      }
    }
    return { batches, profile: profile ? profileOfTasks(plan, finished) : undefined };
  } catch (error) {
    throw temporary.explain(error);
  } finally {
    await Promise.all(removals);
    await temporary.remove();
  }
}
