import type * as Backup from './backup.js';
import type * as Durable from './durable-store.js';

/** LMDB is loaded only by a database that has a path. */
export async function loadDurable(): Promise<typeof Durable & typeof Backup> {
  const [durable, backup] = await Promise.all([import('./durable-store.js'), import('./backup.js')]);
  return { ...durable, ...backup };
}
