import { expect, test } from 'vitest';
import { runExperiment, SHIPPED_EXPERIMENTS } from '../index.js';

async function compare(name, contenders) {
  return (await runExperiment({ ...SHIPPED_EXPERIMENTS.get(name), contenders, runs: 0 })).contenders;
}

test('learning alone corrects the plans of the skewed workload', async () => {
  const [histograms, learning] = await compare('skew', ['histograms', 'learning']);
  expect(histograms.pError.max).toBeGreaterThan(2);
  expect(learning.pError.max).toBeLessThan(1.2);
});

test('neighbours learn x > y + c', async () => {
  const [knn] = await compare('dates', ['knn']);
  expect(knn.qError.p50).toBeLessThan(1.1);
  expect(knn.learningCurve[0].p50).toBeGreaterThan(1.5);
});
