import type { Join } from '../algebra/logical-plan.js';
import { propertiesOf } from '../algebra/logical-properties.js';
import { rejectsNulls } from '../algebra/nullability.js';
import type { LogicalPlan } from '../algebra/logical-plan.js';
import type { TreeOperator } from './join-tree.js';
import type { Relation } from './links.js';

/** A join, other than an inner one, with the relations that must be there when it is applied. */
interface Guard {
  readonly join: Join;
  readonly eligible: readonly Relation[];
}

/**
 * Conflict detection, after CD-C (Moerkotte, Fender and Eich, SIGMOD 2013). An operator that does not associate with a
 * join beneath it gets the rule "whoever touches that join's right side needs the whole join". Since a join tree holds
 * only right sides that are leaves or left joins, each rule either folds into the operator's eligibility set or holds
 * for every connected set. Operators must be presented bottom-up.
 */
export class ConflictDetector {
  /** For each relation, the joins so far that have it on their right side. */
  private readonly guards: Guard[][];

  constructor(private readonly relations: readonly Relation[]) {
    this.guards = relations.map(() => []);
  }

  /** Whether only inner joins have touched the relation, so that its columns are as it gave them. */
  isFree(relation: Relation): boolean {
    return this.guards[relation.index].length === 0;
  }

  /** The relations that must be joined before a condition of an inner join or filter may read the given ones. */
  eligibleFor(read: readonly Relation[]): Relation[] {
    return this.close(read, () => false);
  }

  /** The relations that a join other than an inner one needs on each side. */
  admit(join: Join, place: TreeOperator, read: readonly Relation[]): { left: Relation[]; right: Relation[] } {
    const { start, middle, end } = place;
    const rightSide = this.relations.slice(middle, end);
    const readOnLeft = read.filter((relation) => relation.index < middle);
    // A single join fails on a second match, so it must not meet rows that the joins beneath it would have removed.
    const staysAbove = join.type === 'single' || readOnLeft.length === 0;
    const left = staysAbove
      ? this.relations.slice(start, middle)
      : this.close(readOnLeft, (lower) => associates(lower, join, lower.right));
    const stuck = rightSide.filter((relation) =>
      this.guards[relation.index].some((lower) => !associates(join, lower.join, lower.join.left)),
    );
    const right = this.eligibleFor([rightSide[0], ...stuck, ...read.filter((relation) => relation.index >= middle)]);
    const guard = { join, eligible: [...left, ...right] };
    for (const relation of rightSide) this.guards[relation.index].push(guard);
    return { left, right };
  }

  private close(seed: readonly Relation[], isExempt: (join: Join) => boolean): Relation[] {
    const closed = new Set(seed);
    for (const relation of closed) {
      for (const { join, eligible } of this.guards[relation.index]) {
        if (!isExempt(join)) for (const other of eligible) closed.add(other);
      }
    }
    return [...closed];
  }
}

/** Whether `(a first b) second c` equals `a first (b second c)`, where `middle` is `b`. */
function associates(first: Join, second: Join, middle: LogicalPlan): boolean {
  if (first.type !== 'left' || second.type !== 'left') return false;
  const { output } = propertiesOf(middle);
  return second.conditions.some((condition) => rejectsNulls(condition, output));
}
