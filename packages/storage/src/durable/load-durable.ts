import { existsSync, statSync } from 'node:fs';
import { join } from 'node:path';

export const CATALOG = 'catalog.mdb';

import type * as Backup from './backup.js';
import type * as Durable from './durable-store.js';

/** LMDB is loaded only by a database that has a path. */
export async function loadDurable(): Promise<typeof Durable & typeof Backup> {
  const [durable, backup] = await Promise.all([import('./durable-store.js'), import('./backup.js')]);
  return { ...durable, ...backup };
}

/** Known without loading LMDB. It is 0 if there is no database. */
export function catalogBytes(path: string): number {
  const catalog = join(path, CATALOG);
  return existsSync(catalog) ? statSync(catalog).size : 0;
}
