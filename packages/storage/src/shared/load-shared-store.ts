import type * as Shared from './shared-store.js';

/** Imports what only a cluster needs. */
export function loadSharedStore(): Promise<typeof Shared> {
  return import('./shared-store.js');
}
