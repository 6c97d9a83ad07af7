import type { backUp } from './backup.js';
import type { DurableStore } from './durable-store.js';

/** LMDB is loaded only by a database that has a path. */
export async function loadDurable(): Promise<{ DurableStore: typeof DurableStore; backUp: typeof backUp }> {
  const [{ DurableStore }, { backUp }] = await Promise.all([import('./durable-store.js'), import('./backup.js')]);
  return { DurableStore, backUp };
}
