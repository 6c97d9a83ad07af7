import { DEFAULT_WEIGHTS, WEIGHT_NAMES, type WeightName } from '@planisphere/cascades';
import type { ByModel, Calibration } from '../calibration/calibrate.js';
import { type TextTable, textTable } from './figures.js';

/** The weights, and then the rank correlation on each held-out query, with the median last. */
export function calibrationTables({ weights, heldOut, medianRankCorrelation }: Calibration): TextTable[] {
  type Row = { query: string; plans?: string; unfinished?: string } & ByModel;
  const correlations: Row[] = heldOut.map(({ query, plans, unfinished, rankCorrelation }) => ({
    query: `Q${query}`,
    plans: String(plans),
    unfinished: String(unfinished),
    ...rankCorrelation,
  }));
  return [
    textTable<WeightName>(
      [
        ['ns a row', (name) => name],
        ['fitted', (name) => weights[name]],
        ['shipped', (name) => DEFAULT_WEIGHTS[name]],
      ],
      WEIGHT_NAMES,
    ),
    textTable<Row>(
      [
        ['Spearman, held out', (row) => row.query],
        ['plans', (row) => row.plans],
        ['unfinished', (row) => row.unfinished],
        ['fitted', (row) => row.fitted],
        ['shipped', (row) => row.shipped],
        ['cout', (row) => row.cout],
        ['fitted, rows as run', (row) => row.asRun],
      ],
      [...correlations, { query: 'median', ...medianRankCorrelation }],
    ),
  ];
}
