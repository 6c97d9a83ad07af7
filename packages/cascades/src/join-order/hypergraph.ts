import type { ColumnSet } from '../algebra/column-set.js';
import type { Filter, Join } from '../algebra/logical-plan.js';
import { PlanisphereError } from '../errors.js';
import { isVolatile } from '../functions/calls.js';
import { splitPredicate } from '../memo/join-predicate.js';
import type { Memo } from '../memo/memo.js';
import type { Column, ColumnId, Scalar } from '../scalar/scalar.js';
import { columnsOf } from '../scalar/traversal.js';
import { clampRows, type ColumnEstimate, type ColumnSource, plainColumn, revised } from '../statistics/estimate.js';
import { estimateMatches, fanOut, type Matches } from '../statistics/join-estimate.js';
import { ValueDistribution } from '../statistics/value-distribution.js';
import { ConflictDetector } from './conflicts.js';
import { neededCrossProducts } from './cross-products.js';
import { type CompositeJoin, EquivalenceBuilder, findCompositeJoins } from './equivalence-classes.js';
import { flattenJoins, type TreeOperator } from './join-tree.js';
import type { EquivalenceClass, Link, Member, Relation } from './links.js';

type InnerLink = Pick<Link, 'relations' | 'left' | 'right'> & { readonly conditions: Scalar[] };

/** A tree of joins as relations and the links between them, free of the order in which it was written. */
export class Hypergraph implements ColumnSource {
  readonly relations: readonly Relation[];
  readonly classes: readonly EquivalenceClass[];
  readonly links: Link[] = [];
  readonly compositeJoins: readonly CompositeJoin[][];
  /** For each relation, its columns that are read above the tree. A mark belongs to its join's right side. */
  readonly outputs: readonly Column[][];
  private readonly owners = new Map<ColumnId, Relation>();
  private readonly classOfColumn = new Map<ColumnId, EquivalenceClass>();
  private readonly marks = new Map<ColumnId, ColumnEstimate>();
  /** For the relations that outer joins extend with NULLs, the share of the rows in which they do. */
  private readonly missingShares = new Map<Relation, number>();
  private readonly conflicts: ConflictDetector;
  private readonly equivalences = new EquivalenceBuilder();
  private readonly innerLinks = new Map<string, InnerLink>();

  constructor(
    memo: Memo,
    root: Join | Filter,
    private readonly neededAbove: ColumnSet,
  ) {
    const { leaves, operators, needed } = flattenJoins(root, neededAbove);
    const groups = memo.insertBeneath(leaves, needed, leaves.length - 1);
    this.relations = leaves.map((plan, index) => ({ index, plan, group: groups[index] }));
    this.outputs = leaves.map(() => []);
    for (const relation of this.relations) for (const column of relation.group.liveColumns) this.own(column, relation);
    this.conflicts = new ConflictDetector(this.relations);
    for (const operator of operators) this.addOperator(operator);
    for (const link of this.innerLinks.values()) this.addInnerLink(link);
    this.classes = this.equivalences.build();
    for (const found of this.classes) for (const { column } of found.members) this.classOfColumn.set(column.id, found);
    this.compositeJoins = findCompositeJoins(this.classes, this.relations);
    const free = this.relations.filter((relation) => this.conflicts.isFree(relation));
    for (const { left, right } of neededCrossProducts(this.relations, free, this.classes, this.links)) {
      this.addInnerLink({ relations: [...left, ...right], left, right, conditions: [] });
    }
  }

  ownerOf(column: Column): Relation | undefined {
    return this.owners.get(column.id);
  }

  classOf(column: Column): EquivalenceClass | undefined {
    return this.classOfColumn.get(column.id);
  }

  /** A column as the conditions above its relation's joins see it. */
  column(column: Column): ColumnEstimate {
    const mark = this.marks.get(column.id);
    if (mark) return mark;
    const relation = this.relationOf(column);
    const estimate = relation.group.column(column);
    const missing = this.missingShares.get(relation);
    if (!missing) return estimate;
    const nullFraction = missing + (1 - missing) * estimate.nullFraction;
    return revised(estimate, { nullFraction, sorted: false, values: undefined });
  }

  relationOf(column: Column): Relation {
    const relation = this.ownerOf(column);
    if (!relation) throw new PlanisphereError('INTERNAL', `no input of a join gives the column ${column.name}`);
    return relation;
  }

  private own(column: Column, relation: Relation): void {
    this.owners.set(column.id, relation);
    if (this.neededAbove.has(column.id)) this.outputs[relation.index].push(column);
  }

  private relationsRead(scalars: readonly Scalar[]): Relation[] {
    return scalars.flatMap((scalar) => columnsOf(scalar).map((column) => this.relationOf(column)));
  }

  private addOperator(operator: TreeOperator): void {
    const { plan } = operator;
    if (plan.kind === 'join' && plan.type !== 'inner') return this.addDirectedJoin(plan, operator);
    for (const condition of plan.conditions) if (!this.addEquality(condition)) this.addCondition(condition, operator);
  }

  private addEquality(condition: Scalar): boolean {
    if (condition.kind !== 'comparison' || condition.operator !== '=') return false;
    const [left, right] = [this.asMember(condition.left), this.asMember(condition.right)];
    if (!left || !right || left.relation === right.relation) return false;
    return this.equivalences.equate(left, right);
  }

  private asMember(column: Scalar): Member | undefined {
    if (column.kind !== 'column') return undefined;
    const relation = this.relationOf(column);
    return this.conflicts.isFree(relation) ? { relation, column, estimate: relation.group.column(column) } : undefined;
  }

  /** Conditions on the same relations share a link, so that they are estimated together. */
  private addCondition(condition: Scalar, { start, middle, end }: TreeOperator): void {
    const eligible = this.conflicts.eligibleFor(this.relationsRead([condition]));
    const isMovable = eligible.length > 1 && !isVolatile(condition);
    const relations = isMovable ? eligible.sort((a, b) => a.index - b.index) : this.relations.slice(start, end);
    const key = relations.map((relation) => relation.index).join();
    const known = this.innerLinks.get(key);
    if (known) known.conditions.push(condition);
    else this.innerLinks.set(key, { relations, ...this.edgeOf(condition, relations, middle), conditions: [condition] });
  }

  /** A comparison's edge runs between its operands. Other conditions follow the join that they were written at. */
  private edgeOf(condition: Scalar, relations: readonly Relation[], middle: number): Pick<Link, 'left' | 'right'> {
    if (condition.kind === 'comparison') {
      const left = this.conflicts.eligibleFor(this.relationsRead([condition.left]));
      const right = this.conflicts.eligibleFor(this.relationsRead([condition.right]));
      const isSplit = left.length + right.length === relations.length && !left.some((one) => right.includes(one));
      if (isSplit && left.length > 0 && right.length > 0) return { left, right };
    }
    const arePeers = relations.length === 2 && relations.every((relation) => this.conflicts.isFree(relation));
    const boundary = arePeers ? relations[1].index : middle;
    const left = relations.filter((relation) => relation.index < boundary);
    const right = relations.filter((relation) => relation.index >= boundary);
    return left.length > 0 && right.length > 0 ? { left, right } : { left: [], right: [] };
  }

  private addInnerLink({ relations, left, right, conditions }: InnerLink): void {
    const split = splitPredicate(conditions, undefined, (column) => left.includes(this.relationOf(column)));
    const factor = estimateMatches(split.keys, split.conditions, 1, this).selectivity;
    this.links.push({
      id: this.links.length,
      type: 'inner',
      relations,
      left,
      right,
      conditions,
      predicate: undefined,
      factor,
    });
  }

  private addDirectedJoin(join: Join, place: TreeOperator): void {
    const { type, mark } = join;
    const conditions = mark?.test ? [...join.conditions, mark.test] : join.conditions;
    const isLeft = (column: Column): boolean => this.relationOf(column).index < place.middle;
    const predicate = splitPredicate(join.conditions, mark, isLeft);
    const { left, right } = this.conflicts.admit(join, place, this.relationsRead(conditions));
    const anchor = this.relations[place.middle];
    const rightRows = clampRows(anchor.group.rows);
    const matches = estimateMatches(predicate.keys, predicate.conditions, rightRows, this);
    const factor = fanOut(type, matches, clampRows(left[0].group.rows), rightRows) / rightRows;
    this.links.push({
      id: this.links.length,
      type,
      relations: [...left, ...right],
      left,
      right,
      conditions,
      predicate,
      factor,
    });
    if (mark) {
      this.own(mark.column, anchor);
      this.marks.set(mark.column.id, markEstimate(mark.column, matches));
    }
    const missingShare = matches.unmatched / Math.max(factor * rightRows, 1);
    for (const relation of this.relations.slice(place.middle, place.end))
      this.missingShares.set(relation, missingShare);
  }
}

function markEstimate(column: Column, { unmatched }: Matches): ColumnEstimate {
  const mostCommon = [
    { value: true, fraction: 1 - unmatched },
    { value: false, fraction: unmatched },
  ];
  const values = new ValueDistribution({ mostCommon }, column.type, 2);
  return revised(plainColumn(column, { rows: 2, keys: [] }, 2), { values });
}
