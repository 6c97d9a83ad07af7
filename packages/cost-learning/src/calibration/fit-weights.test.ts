import { Catalog, DEFAULT_WEIGHTS, planSpace, timeModel } from '@planisphere/cascades';
import { expect, test } from 'vitest';
import { fitWeights } from './fit-weights.js';

const QUERIES = ['SELECT * FROM a', 'SELECT * FROM a ORDER BY x', 'SELECT * FROM a JOIN b ON a.k = b.k'];

function plansTimedBy(weights) {
  const model = timeModel(weights);
  return [1e3, 1e4, 1e5, 1e6, 1e7].flatMap((rows) => {
    const catalog = Catalog.fromSql('CREATE TABLE a (k INT, x INT); CREATE TABLE b (k INT PRIMARY KEY)', {
      a: { rows },
      b: { rows: 20_000 },
    });
    return QUERIES.map((sql) => planSpace(sql, { catalog })).flatMap((space) =>
      [...space].map((plan) => {
        const steps = [...space.stepsOf(plan).values()];
        return { steps, nanoseconds: steps.reduce((sum, step) => sum + model(step) + 300_000, 0) };
      }),
    );
  });
}

test('a slower machine scales every weight, even those that no plan uses', async () => {
  const tripled = Object.fromEntries(Object.entries(DEFAULT_WEIGHTS).map(([name, weight]) => [name, 3 * weight]));
  const { weights, startUpNanoseconds } = await fitWeights(plansTimedBy(tripled));
  for (const name in tripled) expect(weights[name] / tripled[name], name).toBeCloseTo(1, 1);
  expect(startUpNanoseconds).toBe(300_000);
});

test('it finds the one operator that differs', async () => {
  const truth = { ...DEFAULT_WEIGHTS, sortRow: 5 * DEFAULT_WEIGHTS.sortRow };
  const { weights } = await fitWeights(plansTimedBy(truth));
  // Every sorted row here has eight bytes, so the plans tell only this sum.
  const sorting = ({ sortRow, sortByte }) => sortRow + 8 * sortByte;
  expect(sorting(weights) / sorting(truth)).toBeCloseTo(1, 0.5);
  expect(weights.hashBuild / DEFAULT_WEIGHTS.hashBuild).toBeCloseTo(1, 0.3);
});

test.each([0, -1, NaN, Infinity])('a time of %d is refused', async (nanoseconds) => {
  await expect(fitWeights([{ steps: [], nanoseconds }])).rejects.toThrow('finite and above 0');
});

test.each([
  [{ hashProbe: -1 }, 'the weight hashProbe must be finite'],
  [{ hashprobe: 1 }, 'no weight is named "hashprobe"'],
])('the weights %j are refused', (weights, message) => {
  expect(() => timeModel(weights)).toThrow(message);
});
