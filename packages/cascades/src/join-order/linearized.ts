import type { JoinPair } from './join-pair.js';
import type { JoinTable } from './join-table.js';
import type { RelationSet } from './relation-set.js';

/** A split that adds no pair to the memo counts as this share of one that does. */
const MISS_WEIGHT = 1 / 32;
/** The rounds in a row that may fail to improve the tree before it is taken for the best. */
const PATIENCE = 24;

/**
 * Linearized dynamic programming (Neumann and Radke, SIGMOD 2018): given an order of the relations, it adds every bushy
 * tree whose leaves are in that order. The orders all fill the same table, so the search can mix their subtrees.
 */
export class LinearizedSearch {
  private readonly limit: number;
  private misses = 0;
  private coin = 1;

  constructor(
    private readonly table: JoinTable,
    budget: number,
  ) {
    this.limit = table.pairCount + budget;
  }

  /** Improves on the tree of `root` while the budget lasts. Says whether any order was finished. */
  run(root: RelationSet): boolean {
    let least = Infinity;
    for (let round = 0, lastRound = PATIENCE; round <= lastRound; round++) {
      const trees = new SmallestTrees();
      const { size } = trees.of(root);
      if (size < least) [least, lastRound] = [size, round + PATIENCE];
      if (!this.joinIntervals(this.leavesOf(root, trees))) return round > 0;
    }
    return true;
  }

  private get remaining(): number {
    return this.limit - this.table.pairCount - this.misses * MISS_WEIGHT;
  }

  /** An order that has the best tree so far among its trees. Each call swaps other joins, and so finds other trees. */
  private leavesOf(set: RelationSet, trees: SmallestTrees): RelationSet[] {
    const { pair } = trees.of(set);
    if (!pair) return [set];
    const [left, right] = [this.leavesOf(pair.leftSet, trees), this.leavesOf(pair.rightSet, trees)];
    return this.toss() ? left.concat(right) : right.concat(left);
  }

  /** A fixed pseudo-random sequence, so that a query always gets the same plan. */
  private toss(): boolean {
    this.coin = (Math.imul(this.coin, 1664525) + 1013904223) | 0;
    return this.coin < 0;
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
        if (this.remaining < 0) return false;
      }
    }
    return true;
  }

  private join(a: RelationSet | undefined, b: RelationSet | undefined): RelationSet | undefined {
    const known = this.table.pairCount;
    const joined = a && b && this.table.joinOnce(a, b);
    if (this.table.pairCount === known) this.misses++;
    return joined;
  }
}

interface Tree {
  readonly pair: JoinPair | undefined;
  /** The rows of all its joins. */
  readonly size: number;
}

/** For each set, the tree with the fewest intermediate rows among those in the table. */
class SmallestTrees {
  private readonly trees = new Map<RelationSet, Tree>();

  of(set: RelationSet): Tree {
    let best = this.trees.get(set);
    if (best) return best;
    best = { pair: undefined, size: 0 };
    for (const pair of set.pairs) {
      const size = this.of(pair.leftSet).size + this.of(pair.rightSet).size + set.group.rows;
      if (!best.pair || size < best.size) best = { pair, size };
    }
    this.trees.set(set, best);
    return best;
  }
}
