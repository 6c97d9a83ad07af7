import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

/** Lends a folder until `work` ends. An abort removes it at once, as the caller may then end the process. */
export async function withTemporaryFolder<Result>(
  signal: AbortSignal | undefined,
  work: (folder: string) => Promise<Result>,
): Promise<Result> {
  const folder = mkdtempSync(join(tmpdir(), 'planisphere-tpch-'));
  const remove = (): void => rmSync(folder, { recursive: true, force: true });
  signal?.addEventListener('abort', remove);
  try {
    return await work(folder);
  } finally {
    signal?.removeEventListener('abort', remove);
    remove();
  }
}
