/** A build row's mark is 0 until a match sets it to 1. A greater one also names a later row, or -1, to skip to. */
export const SKIP_MARK = 3;

/**
 * The first row of a hash chain, from `start`, that has had no match, or -1. It leaves a shortcut, so that a frequent
 * key's rows are not walked again for each probe. Threads may race to write one, since every shortcut stays true.
 */
export function firstUnseen(marks: Int32Array, next: Int32Array, start: number): number {
  let row = start;
  let steps = 0;
  for (; row >= 0 && marks[row] !== 0; steps++) {
    const mark = marks[row];
    row = (mark === 1 ? next[row] - 1 : mark - SKIP_MARK) | 0;
  }
  if (steps > 1) marks[start] = row + SKIP_MARK;
  return row;
}
