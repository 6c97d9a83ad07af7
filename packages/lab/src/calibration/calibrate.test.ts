import { WEIGHT_NAMES } from '@planisphere/cascades';
import { expect, test } from 'vitest';
import { calibrate, calibrationTables } from '../index.js';

test('calibration gives every weight, and a correlation for each join query with plans to rank', async () => {
  const calibration = await calibrate({ scaleFactor: 0.001, plans: 4 });
  expect(Object.keys(calibration.weights)).toEqual(WEIGHT_NAMES);
  expect(Object.values(calibration.weights).every((weight) => weight > 0 && weight < Infinity)).toBe(true);
  const queries = calibration.heldOut.map(({ query }) => query);
  expect(queries).toEqual(expect.arrayContaining([3, 5, 9, 21]));
  expect(queries).not.toContain(1);
  expect(calibrationTables(calibration)[1].rows.at(-1)).toEqual([
    'median',
    '-',
    '-',
    ...Array(4).fill(expect.stringMatching(/\d\.\d\d/)),
  ]);
});
