import type { EquivalenceClass, Link, Relation } from './links.js';

type Edge = Pick<Link, 'left' | 'right'>;

/** Sets of relations that can each be joined without a cross product. */
class Components {
  private readonly componentOf: Relation[][];

  constructor(relations: readonly Relation[]) {
    this.componentOf = relations.map((relation) => [relation]);
  }

  of(relation: Relation): Relation[] {
    return this.componentOf[relation.index];
  }

  merge(a: Relation, b: Relation): void {
    const [kept, dropped] = [this.of(a), this.of(b)];
    if (kept === dropped) return;
    for (const relation of dropped) this.componentOf[relation.index] = kept;
    kept.push(...dropped);
  }

  /** Follows each edge whose sides are each in one component, until none is left that is. Gives the rest. */
  follow(edges: readonly Edge[]): Edge[] {
    const waiting = edges.filter(({ left, right }) => {
      const isReady = this.areTogether(left) && this.areTogether(right);
      if (isReady) this.merge(left[0], right[0]);
      return !isReady;
    });
    return waiting.length < edges.length ? this.follow(waiting) : waiting;
  }

  private areTogether(relations: readonly Relation[]): boolean {
    return relations.every((relation) => this.of(relation) === this.of(relations[0]));
  }
}

/**
 * The edges that make a hypergraph connected: a chain through its components, from the smallest up. `free` are the
 * relations that an inner join may take.
 */
export function neededCrossProducts(
  relations: readonly Relation[],
  free: readonly Relation[],
  classes: readonly EquivalenceClass[],
  links: readonly Link[],
): Edge[] {
  const components = new Components(relations);
  for (const { members } of classes)
    for (const { relation } of members) components.merge(members[0].relation, relation);
  components.follow(links.filter((link) => link.left.length > 0));
  if (components.of(relations[0]).length === relations.length) return [];
  const parts = [...new Set(free.map((relation) => components.of(relation)))];
  parts.sort((a, b) => largestRows(a) - largestRows(b));
  // Single rows cost the same in any order, so they get only one.
  const leftOf = (position: number): Relation[] =>
    largestRows(parts[position]) > 1 ? parts[position] : parts.slice(0, position + 1).flat();
  return parts.slice(1).map((right, position) => ({ left: leftOf(position), right }));
}

function largestRows(relations: readonly Relation[]): number {
  return relations.reduce((most, { group }) => Math.max(most, group.rows), 0);
}
