/** Counts nesting and tree height, so that neither the parser nor a later stage overflows its stack. */
import { limitExceeded, MAX_NESTING, MAX_TREE_HEIGHT } from '../limits.js';
import { peek, spanOf } from './notation.js';

let nesting = 0;

/** The height of the tallest tree finished since the innermost `descend`. */
let height = 0;

export function resetDepth(): void {
  nesting = 0;
  height = 0;
}

/** Enters a recursive rule. Its result goes to the matching `ascend`. */
export function descend(): number {
  if (++nesting > MAX_NESTING) throw limitExceeded(MAX_NESTING, 'levels of nesting', spanOf(peek()));
  const siblingHeight = height;
  height = 0;
  return siblingHeight;
}

export function ascend(siblingHeight: number): void {
  nesting--;
  height = Math.max(height, siblingHeight);
}

/** Notes a new node above all that was parsed since the innermost `descend`. */
export function grow(): void {
  if (++height > MAX_TREE_HEIGHT) {
    throw limitExceeded(MAX_TREE_HEIGHT, 'operators or joins in one chain', spanOf(peek(0)));
  }
}
