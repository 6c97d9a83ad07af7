import type { Value } from '@planisphere/cascades';
import type { Batch } from './partitions.js';

/** Writes one end of each row's frame: its first row, or with `after` 1, the row after its last. */
export type Edge = (batch: Batch, after: 0 | 1, edges: Int32Array) => void;

export function rowsEdge(distance: number): Edge {
  return ({ first, count, starts, ends }, after, edges) => {
    for (let i = 0; i < count; i++) edges[i] = Math.max(starts[i], Math.min(ends[i], first + i + distance + after));
  };
}

export function groupsEdge(distance: number): Edge {
  return ({ count, starts, ends, groups, groupStarts }, after, edges) => {
    for (let i = 0; i < count; i++) {
      const group = Math.max(0, Math.min(groupStarts.length - 1, groups[i] + distance + after));
      edges[i] = Math.max(starts[i], Math.min(ends[i], groupStarts[group]));
    }
  };
}

/**
 * Where each row's moved key falls among the keys, which is near where the row before it found its own. `compare` is
 * negative if a row comes before the target in the window's order.
 */
export function rangeEdge(
  targetOf: (row: number) => Value,
  compare: (row: number, target: NonNullable<Value>) => number,
): Edge {
  let at = 0;
  return ({ first, count, starts, ends, groups, groupStarts }, after, edges) => {
    const precedes = (row: number, target: NonNullable<Value>): boolean =>
      after === 1 ? compare(row, target) <= 0 : compare(row, target) < 0;
    for (let i = 0; i < count; i++) {
      const target = targetOf(first + i);
      if (target === null) {
        edges[i] = groupStarts[groups[i] + after];
        continue;
      }
      at = Math.max(at, starts[i]);
      while (at > starts[i] && !precedes(at - 1, target)) at--;
      while (at < ends[i] && precedes(at, target)) at++;
      edges[i] = at;
    }
  };
}

/**
 * Folds frames that move forward, at a constant cost a row and without undoing anything, which doubles would not
 * survive. A frame is a front, whose suffixes were folded together once, and a back that grows.
 */
export function slidingFold<Item>(
  itemOf: (row: number) => Item,
  combine: (a: Item, b: Item) => Item,
  empty: Item,
): (start: number, end: number) => Item {
  let suffixes: Item[] = [];
  let first = 0;
  let split = 0;
  let last = 0;
  let back = empty;
  return (start, end) => {
    if (start >= end) return empty;
    if (start < first || start > split || end < last) {
      first = start;
      split = last = Math.max(start, Math.min(last, end));
      back = empty;
      suffixes = [];
      for (let row = split - 1, suffix = empty; row >= start; row--)
        suffixes.push((suffix = combine(itemOf(row), suffix)));
    }
    for (; last < end; last++) back = combine(back, itemOf(last));
    return start < split ? combine(suffixes[split - 1 - start], back) : back;
  };
}
