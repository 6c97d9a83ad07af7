import fc from 'fast-check';
import { expect, test } from 'vitest';
import { firstUnseen } from './seen-rows.js';

const ROWS = 20;
/** One chain, from the last row down to the first. */
const NEXT = Int32Array.from({ length: ROWS }, (_, row) => row);

test('shortcuts never pass over a row that has had no match', () => {
  const steps = fc.array(fc.tuple(fc.nat(ROWS - 1), fc.nat(ROWS - 1)), { maxLength: 60, size: 'max' });
  const property = fc.property(steps, (steps) => {
    const marks = new Int32Array(ROWS);
    for (const [matched, start] of steps) {
      marks[matched] ||= 1;
      expect(firstUnseen(marks, NEXT, start)).toBe(marks.lastIndexOf(0, start));
    }
  });
  fc.assert(property, { seed: 1 });
});

test('a run of matched rows is walked once', () => {
  const marks = new Int32Array(ROWS).fill(1, 1);
  expect(firstUnseen(marks, NEXT, ROWS - 1)).toBe(0);
  expect(firstUnseen(marks, new Int32Array(ROWS), ROWS - 1)).toBe(0);
});
