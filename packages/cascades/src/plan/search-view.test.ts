import { expect, test } from 'vitest';
import { inspectSearch, planNodes } from '../index.js';
import { SHOP as catalog } from '../search/shop.fixture.js';

const view = inspectSearch(
  'SELECT region, sum(total) FROM orders, customers c WHERE customer = c.id GROUP BY 1 ORDER BY 2',
  {
    catalog,
    partitions: 4,
  },
);
const goalAt = ({ group, goal }) => view.groups.find(({ id }) => id === group).goals[goal];

test("the view's winners are the plan", () => {
  const winners = (reference) => {
    const [{ operator, cost, inputs }] = goalAt(reference).alternatives;
    return [{ operator, cost }, ...inputs.flatMap(winners)];
  };
  expect(winners(view.root)).toEqual(planNodes(view.plan.root).map(({ operator, cost }) => ({ operator, cost })));
  expect(goalAt(view.root).requirement).toBe('single; ordered by sum');
});

test('it is plain JSON, and shows what the winners beat and the rules that fired', () => {
  expect(JSON.parse(JSON.stringify(view))).toEqual(view);
  const alternatives = view.groups.flatMap((group) => group.goals).flatMap((goal) => goal.alternatives);
  expect(alternatives.flatMap((alternative) => alternative.inputs).every(goalAt)).toBe(true);
  expect(goalAt(view.root).considered).toBeGreaterThan(1);
  expect(view.rules.map((rule) => rule.name)).toContain('SplitAggregate');
});
