import { type BackupSummary, loadDurable } from '@planisphere/storage';
import { checkOptions, PATH } from './settings/settings.js';

export interface BackupOptions {
  /** Stops it, and leaves no copy. */
  readonly signal?: AbortSignal | undefined;
}

/** Copies the database in `path`, as of one commit, to an empty or new folder. It may be in use, by any process. */
export async function backup(path: string, target: string, { signal }: BackupOptions = {}): Promise<BackupSummary> {
  checkOptions({ path: path ?? null, target: target ?? null }, { path: PATH, target: PATH });
  return (await loadDurable()).backUp(path, target, signal);
}
