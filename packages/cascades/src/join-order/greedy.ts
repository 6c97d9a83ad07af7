import { PlanisphereError } from '../errors.js';
import type { JoinTable } from './join-table.js';
import type { RelationSet } from './relation-set.js';

interface Candidate {
  readonly a: RelationSet;
  readonly b: RelationSet;
  readonly joined: RelationSet;
}

/** A set of all the relations, with its single relations in the order of the leaves of its tree. */
export interface GreedyTree {
  readonly root: RelationSet;
  readonly leaves: readonly RelationSet[];
}

/** Always takes the join with the smallest result: greedy operator ordering (Fegaras, 1998). */
export function joinGreedily(table: JoinTable): GreedyTree {
  const trees = new Map<RelationSet, readonly RelationSet[]>();
  let candidates: Candidate[] = [];

  function plant(a: RelationSet, leaves: readonly RelationSet[]): void {
    for (const b of trees.keys()) {
      const joined = table.joinOnce(a, b);
      if (joined) candidates.push({ a, b, joined });
    }
    trees.set(a, leaves);
  }

  for (const set of table.singletons) plant(set, [set]);
  while (candidates.length > 0) {
    const { a, b, joined } = candidates.reduce((best, next) =>
      next.joined.group.rows < best.joined.group.rows ? next : best,
    );
    const leaves = [...(trees.get(b) ?? []), ...(trees.get(a) ?? [])];
    trees.delete(a);
    trees.delete(b);
    if (trees.size === 0) return { root: joined, leaves };
    candidates = candidates.filter((candidate) => trees.has(candidate.a) && trees.has(candidate.b));
    plant(joined, leaves);
  }
  throw new PlanisphereError('INTERNAL', 'no order joins all the relations');
}
