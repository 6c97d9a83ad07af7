import type { ColumnId } from '../scalar/scalar.js';
import { compositeCorrection } from '../statistics/equality.js';
import { type EquivalenceClass, type Member, precedes, type Relation } from './links.js';

/** Two relations that are joined on several columns, and what that does to the estimate of any set with both. */
export interface CompositeJoin {
  readonly earlier: Relation;
  readonly later: Relation;
  readonly correction: number;
}

/** Collects equalities into classes. */
export class EquivalenceBuilder {
  private readonly membersByColumn = new Map<ColumnId, Member[]>();

  /** Refuses an equality that would give a relation two members, as no join would then compare those two. */
  equate(a: Member, b: Member): boolean {
    const [first, second] = [this.classWith(a), this.classWith(b)];
    if (first === second) return true;
    if (second.some(({ relation }) => first.some((member) => member.relation === relation))) return false;
    for (const member of second) first.push(member);
    for (const member of second) this.membersByColumn.set(member.column.id, first);
    return true;
  }

  build(): EquivalenceClass[] {
    return [...new Set(this.membersByColumn.values())]
      .filter((members) => members.length > 1)
      .map((members, id) => ({ id, members: members.sort((a, b) => (precedes(a, b) ? -1 : 1)) }));
  }

  private classWith(member: Member): Member[] {
    let members = this.membersByColumn.get(member.column.id);
    if (!members) this.membersByColumn.set(member.column.id, (members = [member]));
    return members;
  }
}

/** Those with the most shared columns come first. */
export function findCompositeJoins(classes: readonly EquivalenceClass[], relationCount: number): CompositeJoin[] {
  if (classes.length < 2) return [];
  const shared = new Map<number, { earlier: Member[]; later: Member[] }>();
  for (const { members } of classes) {
    for (const earlier of members) {
      for (const later of members) {
        if (earlier.relation.index >= later.relation.index) continue;
        const key = earlier.relation.index * relationCount + later.relation.index;
        const pair = shared.get(key);
        pair?.earlier.push(earlier);
        pair?.later.push(later);
        if (!pair) shared.set(key, { earlier: [earlier], later: [later] });
      }
    }
  }
  return [...shared.values()]
    .filter(({ earlier }) => earlier.length > 1)
    .sort((a, b) => b.earlier.length - a.earlier.length)
    .map(({ earlier, later }) => ({
      earlier: earlier[0].relation,
      later: later[0].relation,
      correction: compositeCorrection(
        earlier.map((member) => member.estimate),
        later.map((member) => member.estimate),
      ),
    }));
}
