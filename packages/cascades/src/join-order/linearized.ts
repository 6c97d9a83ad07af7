import type { JoinTable } from './join-table.js';
import type { RelationSet } from './relation-set.js';

/** A split that turns out not to be a join costs this share of one that does. */
const MISS_WEIGHT = 1 / 16;

/**
 * Linearized dynamic programming (Neumann and Radke, SIGMOD 2018): given an order of the relations, it adds every bushy
 * tree whose leaves are in that order. The orders all fill the same table, so the search can mix their subtrees.
 */
export class LinearizedSearch {
  constructor(
    private readonly table: JoinTable,
    private budget: number,
  ) {}

  /** Tries `first`, then an order from each relation while the budget lasts. Says whether any order was finished. */
  run(first: readonly RelationSet[]): boolean {
    if (!this.joinIntervals(first)) return false;
    const starts = [...this.table.singletons].sort((a, b) => a.group.rows - b.group.rows);
    for (const start of starts) if (!this.joinIntervals(this.growFrom(start))) break;
    return true;
  }

  /** The order of the left-deep tree that always adds the relation that leaves the fewest rows. */
  private growFrom(start: RelationSet): RelationSet[] {
    const order = [start];
    const rest = new Set(this.table.singletons);
    rest.delete(start);
    for (let prefix = start; rest.size > 0 && this.budget > 0;) {
      let best: { next: RelationSet; joined: RelationSet } | undefined;
      for (const next of rest) {
        const joined = this.join(prefix, next);
        if (joined && (!best || joined.group.rows < best.joined.group.rows)) best = { next, joined };
      }
      if (!best) break;
      order.push(best.next);
      rest.delete(best.next);
      prefix = best.joined;
    }
    return [...order, ...rest];
  }

  private joinIntervals(order: readonly RelationSet[]): boolean {
    // `intervals[start][length - 1]` is the set of that many relations from `start`, if they can be joined.
    const intervals = order.map((set): (RelationSet | undefined)[] => [set]);
    for (let length = 2; length <= order.length; length++) {
      for (let start = 0; start + length <= order.length; start++) {
        let joined: RelationSet | undefined;
        for (let split = 1; split < length; split++) {
          joined = this.join(intervals[start][split - 1], intervals[start + split][length - split - 1]) ?? joined;
        }
        intervals[start].push(joined);
        if (this.budget < 0) return false;
      }
    }
    return true;
  }

  private join(a: RelationSet | undefined, b: RelationSet | undefined): RelationSet | undefined {
    const joined = a && b && this.table.joinOnce(a, b);
    this.budget -= joined ? 1 : MISS_WEIGHT;
    return joined;
  }
}
