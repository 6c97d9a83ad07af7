import fc from 'fast-check';
import { expect, test } from 'vitest';
import { slidingFold } from './frames.js';

const LETTERS = 'abcdefghijklmnopqrst';
const join = (a, b) => a + b;

test('a sliding fold gives each frame in order, however the frames move', () => {
  const row = fc.nat(LETTERS.length);
  fc.assert(
    fc.property(fc.array(fc.tuple(row, row)), (frames) => {
      const fold = slidingFold((at) => LETTERS[at], join, '');
      for (const [start, end] of frames) expect(fold(start, end)).toBe(LETTERS.slice(start, end));
    }),
    { seed: 1, numRuns: 500 },
  );
});

test('frames that move forward read each row at most twice', () => {
  let reads = 0;
  const fold = slidingFold(() => (reads++, 1), join, 0);
  for (let start = 0; start < 5000; start++) expect(fold(start, start + 1000)).toBe(1000);
  expect(reads).toBeLessThanOrEqual(2 * 6000);
});
