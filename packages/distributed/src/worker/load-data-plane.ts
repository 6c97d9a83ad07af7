import type * as DataPlane from './data-plane.js';

/** Imports both ends of a cluster's data plane, which run without Temporal. */
export function loadDataPlane(): Promise<typeof DataPlane> {
  return import('./data-plane.js');
}
