import type { ExperimentConfig } from '../experiment/config.js';
import { queriesFrom, type Templates } from './templates.js';

const LINES = 'SELECT count(*) FROM lineitem WHERE';

const TEMPLATES: Templates = {
  late: (share) => `${LINES} l_receiptdate > l_commitdate + ${Math.round(100 * share)}`,
  early: (share) => `${LINES} l_commitdate > l_shipdate + ${Math.round(75 * share)}`,
  'late-by-air': (share) => `${LINES} l_receiptdate > l_commitdate + ${Math.round(80 * share)} AND l_shipmode = 'AIR'`,
  slow: (share) =>
    `SELECT count(*) FROM lineitem JOIN orders ON l_orderkey = o_orderkey WHERE l_shipdate > o_orderdate + ${Math.round(115 * share)}`,
};

/** LibrA's case for learning: no histogram of two dates says how often one is `c` days after the other. */
export const DATES: ExperimentConfig = {
  title: 'x > y + c on TPC-H dates',
  data: { tpch: 0.02 },
  workload: { queries: queriesFrom(TEMPLATES, 40) },
  contenders: ['histograms', 'planStore', 'mlKnn', 'knn', 'samples', 'combined', 'oracle'],
  runs: 0,
};
