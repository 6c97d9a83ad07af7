import type { Value } from '@planisphere/cascades';

/** The rows of one window partition, and its groups of peers. */
export interface Partition {
  readonly start: number;
  readonly end: number;
  /** The first row of each group, and last `end`. */
  readonly groupStarts: readonly number[];
}

/** One end of a frame: a distance in rows or groups, or where each row's moved key falls among the keys. */
export type Edge =
  | { readonly unit: 'rows' | 'groups'; readonly distance: number }
  | {
      readonly unit: 'range';
      readonly target: (row: number) => Value;
      /** Negative if the row comes before the target in the window's order. */
      readonly compare: (row: number, target: NonNullable<Value>) => number;
    };

/** The frame's first row, or with `after` 1, the row after its last. */
export function edgeOf(
  edge: Edge,
  after: 0 | 1,
  { start, end, groupStarts }: Partition,
  row: number,
  group: number,
): number {
  if (edge.unit !== 'range') {
    if (edge.unit === 'rows') return Math.max(start, Math.min(end, row + edge.distance + after));
    return groupStarts[Math.max(0, Math.min(groupStarts.length - 1, group + edge.distance + after))];
  }
  const target = edge.target(row);
  if (target === null) return groupStarts[group + after];
  let low = start;
  let high = end;
  while (low < high) {
    const middle = (low + high) >>> 1;
    const order = edge.compare(middle, target);
    if (order < 0 || (after === 1 && order === 0)) low = middle + 1;
    else high = middle;
  }
  return low;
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
