import { filter } from '../algebra/builders.js';
import type { JoinType, LogicalPlan } from '../algebra/logical-plan.js';
import type { JoinExpression } from '../memo/expression.js';
import type { Group } from '../memo/group.js';
import { type JoinPredicate, splitPredicate, withoutKeys } from '../memo/join-predicate.js';
import type { JoinKey } from '../plan/physical-plan.js';
import type { Column, Scalar } from '../scalar/scalar.js';
import type { Link } from './links.js';
import { type ClassPart, completes, forEachShared, type LinkPart, type RelationSet } from './relation-set.js';

const NO_LINKS: readonly Link[] = [];

/** What lies between two sets, gathered while their boundaries are compared. */
interface Crossing {
  classCount: number;
  sortedKey: JoinExpression['sortedKey'];
  inner: readonly Link[];
  directed: Link | undefined;
  isSwapped: boolean;
  hasConflict: boolean;
}

/** The join of two sets of relations. */
export class JoinPair implements JoinExpression {
  readonly kind = 'join';
  readonly type: JoinType;
  readonly left: Group;
  readonly right: Group;
  private knownPredicate: JoinPredicate | undefined;

  private constructor(
    readonly leftSet: RelationSet,
    readonly rightSet: RelationSet,
    private readonly crossing: Crossing,
  ) {
    this.type = crossing.directed?.type ?? 'inner';
    this.left = leftSet.group;
    this.right = rightSet.group;
    this.knownPredicate = crossing.directed?.predicate;
  }

  /** Undefined if nothing links the sets, or if joining them would change the result. */
  static between(a: RelationSet, b: RelationSet): JoinPair | undefined {
    const crossing: Crossing = {
      classCount: 0,
      sortedKey: undefined,
      inner: NO_LINKS,
      directed: undefined,
      isSwapped: false,
      hasConflict: false,
    };
    forEachShared(a.boundary.classes, b.boundary.classes, crossing, noteClass);
    forEachShared(a.boundary.links, b.boundary.links, crossing, noteLink);
    if (crossing.hasConflict || !(crossing.classCount > 0 || crossing.directed || crossing.inner.length > 0)) {
      return undefined;
    }
    return crossing.isSwapped ? new JoinPair(b, a, crossing) : new JoinPair(a, b, crossing);
  }

  get predicate(): JoinPredicate {
    return (this.knownPredicate ??= this.innerPredicate());
  }

  get keyCount(): number {
    const { classCount, inner, directed } = this.crossing;
    return directed || inner.length > 0 ? this.predicate.keys.length : classCount;
  }

  get isPlain(): boolean {
    const { classCount, inner, directed } = this.crossing;
    return classCount === 1 && inner.length === 0 && !directed;
  }

  shareWithKeysIn(other: Group): number {
    const { graph } = this.leftSet;
    let share = 1;
    for (const { left, right, nulls } of this.predicate.keys) {
      if (nulls !== 'reject' || left.kind !== 'column' || right.kind !== 'column') continue;
      const theirs = graph.column(other === this.left ? left : right);
      const own = graph.column(other === this.left ? right : left);
      // The keys of one join tend to vary together, so the best of them stands for all.
      if (!own.guessed) share = Math.min(share, Math.min(other.rows, theirs.distinct) / own.domain);
    }
    return share;
  }

  get sortedKey(): JoinExpression['sortedKey'] {
    if (!this.crossing.directed) return this.crossing.sortedKey;
    for (const { left, right, nulls } of this.predicate.keys) {
      if (nulls !== 'reject' || left.kind !== 'column' || right.kind !== 'column') continue;
      if (this.isSorted(this.leftSet, left) && this.isSorted(this.rightSet, right)) return { left, right };
    }
    return undefined;
  }

  /** The links that an outer or mark join completes without being part of it. They filter its result. */
  get filters(): readonly Link[] {
    return this.crossing.directed ? this.crossing.inner : NO_LINKS;
  }

  /** The join and its filters over other plans for its inputs. */
  toPlan(left: LogicalPlan, right: LogicalPlan): LogicalPlan {
    const join: LogicalPlan = { kind: 'join', type: this.type, left, right, ...withoutKeys(this.predicate) };
    return filter(join, conditionsOf(this.filters));
  }

  private isSorted(set: RelationSet, column: Column): boolean {
    const { group } = set.graph.relationOf(column);
    return group.produces(column) && group.column(column).sorted;
  }

  private innerPredicate(): JoinPredicate {
    const { leftSet, rightSet, crossing } = this;
    const keys = forEachShared<ClassPart, JoinKey[]>(leftSet.boundary.classes, rightSet.boundary.classes, [], addKey);
    if (crossing.inner.length === 0) return { keys, conditions: [], mark: undefined };
    const others = splitPredicate(conditionsOf(crossing.inner), undefined, (column) => leftSet.owns(column));
    return { ...others, keys: [...keys, ...others.keys] };
  }
}

export function conditionsOf(links: readonly Link[]): Scalar[] {
  return links.flatMap((link) => link.conditions);
}

function noteClass(a: ClassPart, b: ClassPart, crossing: Crossing): void {
  crossing.classCount++;
  const left = a.members[0];
  const right = b.members[0];
  if (left.estimate.sorted && right.estimate.sorted) crossing.sortedKey ??= { left: left.column, right: right.column };
}

function noteLink(a: LinkPart, b: LinkPart, crossing: Crossing): void {
  if (!completes(a, b)) return;
  const link = a.whole;
  if (link.type === 'inner') {
    crossing.inner = [...crossing.inner, link];
    return;
  }
  crossing.isSwapped = a.rightCount > 0;
  const right = crossing.isSwapped ? a : b;
  crossing.hasConflict ||= crossing.directed !== undefined || right.count !== link.right.length;
  crossing.hasConflict ||= right.rightCount !== right.count;
  crossing.directed = link;
}

function addKey(a: ClassPart, b: ClassPart, keys: JoinKey[]): void {
  keys.push({ left: a.members[0].column, right: b.members[0].column, nulls: 'reject' });
}
