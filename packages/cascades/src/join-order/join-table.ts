import type { Group } from '../memo/group.js';
import type { Memo } from '../memo/memo.js';
import { addIntegers } from '../types/integer.js';
import type { Integer } from '../types/value.js';
import type { Hypergraph } from './hypergraph.js';
import { JoinGroup } from './join-group.js';
import { conditionsOf, JoinPair } from './join-pair.js';
import { RelationSet } from './relation-set.js';

/** The sets of one hypergraph that have been joined so far. Every enumerator fills the memo through it. */
export class JoinTable {
  readonly singletons: readonly RelationSet[];
  pairCount = 0;
  private readonly sets = new Map<Integer, RelationSet>();

  constructor(
    private readonly memo: Memo,
    graph: Hypergraph,
  ) {
    this.singletons = RelationSet.singletons(graph);
    for (const set of this.singletons) this.sets.set(set.key, set);
  }

  get(key: Integer): RelationSet | undefined {
    return this.sets.get(key);
  }

  /** Adds the join of two disjoint sets to the group of their union, if it is allowed. It must be a new pair. */
  join(a: RelationSet, b: RelationSet): RelationSet | undefined {
    const pair = JoinPair.between(a, b);
    if (!pair) return undefined;
    const key = addIntegers(a.key, b.key);
    let set = this.sets.get(key);
    if (!set) this.sets.set(key, (set = RelationSet.union(key, a, b, this.groupOf)));
    this.record(pair, set);
    return set;
  }

  /** Like `join`, for a pair that may have been added before. */
  joinOnce(a: RelationSet, b: RelationSet): RelationSet | undefined {
    const set = this.sets.get(addIntegers(a.key, b.key));
    return set?.pairs.some((pair) => pair.leftSet === a || pair.leftSet === b) ? set : this.join(a, b);
  }

  private readonly groupOf = (set: RelationSet): Group => new JoinGroup(this.memo, set);

  private record(pair: JoinPair, set: RelationSet): void {
    this.pairCount++;
    set.pairs.push(pair);
    const conditions = pair.filters.length > 0 ? conditionsOf(pair.filters) : undefined;
    if (!conditions?.length) {
      set.group.expressions.push(pair);
      return;
    }
    const unfiltered = new JoinGroup(this.memo, set, pair.filters);
    unfiltered.expressions.push(pair);
    set.group.expressions.push({ kind: 'filter', input: unfiltered, conditions });
  }
}
