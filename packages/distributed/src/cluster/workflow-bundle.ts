import { createHash } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { fileURLToPath } from 'node:url';
import type { WorkflowBundle } from '@temporalio/worker';
import { createPrivateFile, inHome, readIfPresent } from './home.js';
import { loadSdk } from './temporal.js';

/**
 * The workflow as Temporal's sandbox takes it. The SDK accepts only a bundle made by its own version, which is the
 * user's choice, so it is made here. That takes seconds, so it is kept.
 */
export async function workflowBundle(): Promise<WorkflowBundle> {
  const workflowsPath = fileURLToPath(new URL('./query-workflow.worker.js', import.meta.url));
  const { version } = createRequire(import.meta.url)('@temporalio/worker/package.json') as { version: string };
  // The names of the chunks that it imports are hashes of their contents.
  const hash = createHash('sha256').update(await readFile(workflowsPath));
  const path = inHome('cache', `workflow-${version}-${hash.digest('hex').slice(0, 32)}.js`);
  const kept = await readIfPresent(path).catch(() => undefined);
  if (kept !== undefined) return { code: kept };

  const { bundleWorkflowCode, Runtime } = (await loadSdk()).worker;
  const { code } = await bundleWorkflowCode({ workflowsPath, logger: Runtime.instance().logger });
  // Without a home that can be written, each start is only slower.
  await createPrivateFile(path, code).catch(() => {});
  return { code };
}
