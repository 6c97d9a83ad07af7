/** The simulator and its libraries load on first use, so that no query waits for them. */
export function loadSimulator(): Promise<typeof import('./simulate.js')> {
  return import('./simulate.js');
}
