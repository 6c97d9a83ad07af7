// An operator and a physical property of your own: an aggregate on a GPU, whose input must first be copied there.
import {
  Catalog,
  type OperatorRule,
  optimize,
  type PhysicalProperty,
  type Plan,
  renderPlan,
} from 'planisphere/cascades';

const LAUNCH_COST = 5_000_000;

const gpuAggregate: OperatorRule = {
  name: 'GpuAggregate',
  on: ['aggregate'],
  implement({ plan, inputs }) {
    if (plan.kind !== 'aggregate') return undefined;
    return {
      data: { keys: plan.keys.map((key) => key.name), functions: plan.aggregates.map((call) => call.name) },
      cost: LAUNCH_COST + inputs[0].rows * 0.1,
      inputs: [{ properties: { CopyTo: 'gpu' } }],
    };
  },
};

const copyTo: PhysicalProperty = {
  name: 'CopyTo',
  enforce: (device, input) => ({ data: device, cost: input.rows * input.width * 0.1 }),
};

function planFor(rows: number): Plan {
  const catalog = Catalog.fromSql('CREATE TABLE readings (sensor INTEGER, value REAL)', { readings: { rows } });
  const sql = 'SELECT sensor, max(value) FROM readings GROUP BY sensor';
  return optimize(sql, { catalog, operatorRules: [gpuAggregate], properties: [copyTo] });
}

// The new operator competes by cost, so a small table stays with the built-in aggregate.
export const [small, large] = [1e3, 1e8].map(planFor);
console.log(`${renderPlan(small)}\n\n${renderPlan(large)}`);
