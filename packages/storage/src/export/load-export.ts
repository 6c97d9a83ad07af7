import type * as Export from './export-rows.js';

/** Imports the writers, so that only a statement that writes files pays for them. */
export function loadExport(): Promise<typeof Export> {
  return import('./export-rows.js');
}
