import type { CostStep } from '@planisphere/cascades';
import { tpchQuery } from '@planisphere/tpch';
import type { ExperimentConfig } from '../experiment/config.js';

const SCALE_FACTOR = 0.05;
const JOIN_QUERIES = [2, 3, 5, 7, 8, 9, 10, 11, 18, 21];

function rowsRead(step: CostStep): number {
  return step.inputs.reduce((sum, { rows }) => sum + rows, step.tableRows);
}

/** Every contender knows the true counts, so only the cost models differ. */
export const COST_MODELS: ExperimentConfig = {
  title: 'Cost models on TPC-H joins',
  data: { tpch: SCALE_FACTOR },
  workload: {
    queries: JOIN_QUERIES.map((number) => ({
      name: `Q${number}`,
      sql: tpchQuery(number, { scaleFactor: SCALE_FACTOR }).sql,
    })),
    testShare: 1,
  },
  contenders: [
    { name: 'cout', estimator: 'oracle', costModel: 'cout' },
    { name: 'rows read', estimator: 'oracle', costModel: rowsRead },
    { name: 'default', estimator: 'oracle' },
  ],
  sampledPlans: 10,
  timeoutMs: 1000,
};
