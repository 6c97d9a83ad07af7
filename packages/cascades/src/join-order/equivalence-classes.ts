import type { ColumnId } from '../scalar/scalar.js';
import { compositeCorrection } from '../statistics/equality.js';
import type { ColumnEstimate } from '../statistics/estimate.js';
import { type EquivalenceClass, type Member, precedes, type Relation } from './links.js';

const MAX_PARTNERS = 4;

/** A relation's join with another on several columns, and what that does to the estimate of any set with both. */
export interface CompositeJoin {
  readonly partner: Relation;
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

/** For each relation, the earlier ones that it is joined with on several columns. Those with most columns come first. */
export function findCompositeJoins(
  classes: readonly EquivalenceClass[],
  relations: readonly Relation[],
): CompositeJoin[][] {
  const memberships = relations.map((): { own: Member; members: readonly Member[] }[] => []);
  for (const { members } of classes) for (const own of members) memberships[own.relation.index].push({ own, members });
  return memberships.map((joined, index) => {
    if (joined.length < 2) return [];
    const shared = new Map<Relation, { own: ColumnEstimate[]; other: ColumnEstimate[] }>();
    for (const { own, members } of joined) {
      for (const { relation, estimate } of members.filter((member) => member.relation.index < index)) {
        const columns = shared.get(relation) ?? { own: [], other: [] };
        columns.own.push(own.estimate);
        columns.other.push(estimate);
        shared.set(relation, columns);
      }
    }
    return [...shared]
      .filter(([, { own }]) => own.length > 1)
      .sort(([, a], [, b]) => b.own.length - a.own.length)
      .slice(0, MAX_PARTNERS)
      .map(([partner, { own, other }]) => ({ partner, correction: compositeCorrection(other, own) }));
  });
}
