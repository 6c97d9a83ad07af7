import { planNodes } from '@planisphere/cascades';
import { expect, test, vi } from 'vitest';

vi.spyOn(console, 'log').mockImplementation(() => {});

const names = (plan) => planNodes(plan.root).map((node) => node.name ?? node.table ?? node.operator);

test('a rule lowers a limit', async () => {
  const { plan } = await import('../examples/extending/rule.js');
  expect(plan.root).toMatchObject({ operator: 'TopN', count: 1000 });
});

test('an operator wins where it is cheaper, with its property enforced', async () => {
  const { small, large } = await import('../examples/extending/operator.js');
  expect(names(small)).toEqual(['HashAggregate', 'readings']);
  expect(names(large)).toEqual(['GpuAggregate', 'CopyTo', 'readings']);
});

test('a cost model changes which side is held', async () => {
  const { usual, frugal } = await import('../examples/extending/cost-model.js');
  expect(names(usual)).toEqual(['HashJoin', 'views', 'pages']);
  expect(names(frugal)).toEqual(['HashJoin', 'pages', 'views']);
});
