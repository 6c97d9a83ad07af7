import { PlanisphereError } from '../errors.js';
import type { JoinTable } from './join-table.js';
import type { RelationSet } from './relation-set.js';

interface Candidate {
  readonly a: RelationSet;
  readonly b: RelationSet;
  readonly joined: RelationSet;
}

/** Joins all relations, always taking the join with the smallest result: greedy operator ordering (Fegaras, 1998). */
export function joinGreedily(table: JoinTable): RelationSet {
  const trees = new Set<RelationSet>();
  let candidates: Candidate[] = [];

  function plant(a: RelationSet): void {
    for (const b of trees) {
      const joined = table.joinOnce(a, b);
      if (joined) candidates.push({ a, b, joined });
    }
    trees.add(a);
  }

  table.singletons.forEach(plant);
  while (candidates.length > 0) {
    const { a, b, joined } = candidates.reduce((best, next) =>
      next.joined.group.rows < best.joined.group.rows ? next : best,
    );
    trees.delete(a);
    trees.delete(b);
    if (trees.size === 0) return joined;
    candidates = candidates.filter((candidate) => trees.has(candidate.a) && trees.has(candidate.b));
    plant(joined);
  }
  throw new PlanisphereError('INTERNAL', 'no order joins all the relations');
}
