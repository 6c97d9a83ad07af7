import { PlanisphereError } from '../errors.js';
import type { JoinTable } from './join-table.js';
import type { RelationSet } from './relation-set.js';

const MIN_PARTNERS = 32;

interface Candidate {
  readonly a: RelationSet;
  readonly b: RelationSet;
  readonly joined: RelationSet;
}

/**
 * Joins the sets of `start`, always taking the join with the smallest result: greedy operator ordering (Fegaras, 1998).
 * In a dense graph each tree is tried with only as many partners as the budget has room for.
 */
export function joinGreedily(table: JoinTable, start: readonly RelationSet[], budget: number): RelationSet {
  const mostPartners = Math.max(budget / table.singletons.length, MIN_PARTNERS);
  const trees = new Set(start);
  if (start.length === 1) return start[0];

  function candidatesFor(a: RelationSet): Candidate[] {
    const found: Candidate[] = [];
    for (const b of trees) {
      const joined = a !== b && table.joinOnce(a, b);
      if (joined && found.push({ a, b, joined }) >= mostPartners) break;
    }
    return found;
  }

  let candidates: Candidate[] = [];
  for (;;) {
    if (candidates.length === 0) candidates = [...trees].flatMap(candidatesFor);
    if (candidates.length === 0) throw new PlanisphereError('INTERNAL', 'no order joins all the relations');
    const { a, b, joined } = candidates.reduce((best, next) =>
      next.joined.group.rows < best.joined.group.rows ? next : best,
    );
    trees.delete(a);
    trees.delete(b);
    if (trees.size === 0) return joined;
    candidates = candidates.filter((other) => trees.has(other.a) && trees.has(other.b)).concat(candidatesFor(joined));
    trees.add(joined);
  }
}
