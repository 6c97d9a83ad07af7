import type { ExampleObservation } from './predicate-cache.js';

const [MIN_PEERS, MAX_PEERS] = [12, 64];
/** How far a peer's estimate may be from the step's, as a difference of logarithms. */
const MAX_GAP = 1;
/** How much of a gap between two estimates carries over to their true rows. */
const GAP_SLOPE = 0.5;
/** The power of the q-error whose mean is made least. Above 1, a few large errors weigh more than many small ones. */
const ERROR_POWER = 1.5;

/**
 * When few sampled rows pass, the truth depends on the workload: some ask for rows that exist, and others for
 * combinations that never occur. So this looks at the steps of the same shape for which the samples gave about the
 * same figure, whatever their conditions, and gives the rows that would have served those best.
 */
export function rowsOfPeers(examples: readonly ExampleObservation[], sampled: number): number | undefined {
  const peers = examples
    .map(({ example, rows }) => ({ gap: sampled - (example.sampled ?? Infinity), rows }))
    .filter(({ gap }) => Math.abs(gap) <= MAX_GAP)
    .sort((a, b) => Math.abs(a.gap) - Math.abs(b.gap))
    .slice(0, MAX_PEERS)
    .map(({ gap, rows }) => Math.max(rows * Math.exp(gap * GAP_SLOPE), 1));
  if (peers.length < MIN_PEERS) return undefined;
  const moment = (power: number): number => peers.reduce((sum, rows) => sum + rows ** power, 0);
  return (moment(ERROR_POWER) / moment(-ERROR_POWER)) ** (0.5 / ERROR_POWER);
}
