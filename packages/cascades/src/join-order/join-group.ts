import { distinctColumns } from '../algebra/builders.js';
import type { LogicalPlan } from '../algebra/logical-plan.js';
import { Group } from '../memo/group.js';
import type { Memo } from '../memo/memo.js';
import type { Column } from '../scalar/scalar.js';
import { columnsOf } from '../scalar/traversal.js';
import { clampRows, type ColumnEstimate, restricted, revised, thinned } from '../statistics/estimate.js';
import { conditionsOf } from './join-pair.js';
import type { Link, Relation } from './links.js';
import type { RelationSet } from './relation-set.js';

/** What a column that a later join reads is taken to weigh, to save listing those columns for every set. */
const LINKED_COLUMN_WIDTH = 4;
const MIN_PENDING_SELECTIVITY = 1e-6;

/** How an estimator's answers differ from the statistics for some joins that have no relation in common. */
interface Correction {
  readonly factor: number;
  /** The number of joins that the answers cover. */
  readonly joins: number;
}

const NO_CORRECTION: Correction = { factor: 1, joins: 0 };

/** The group of a set of relations. Its properties depend on the set alone, not on the order that joins it. */
export class JoinGroup extends Group {
  private knownPlan: LogicalPlan | undefined;
  private knownAliases: readonly string[] | undefined;
  private inherited = NO_CORRECTION;
  private knownCorrection: Correction | undefined;
  private knownColumnCount = -1;
  private knownWidth = -1;

  /** With `pendingFilters`, it is the set's rows before those links have filtered them. */
  constructor(
    memo: Memo,
    readonly set: RelationSet,
    private readonly pendingFilters?: readonly Link[],
  ) {
    super(memo, pendingFilters ? undefined : 'join');
  }

  get defaultRows(): number {
    const { set, pendingFilters } = this;
    if (!pendingFilters) return clampRows(set.estimatedRows * this.inheritedCorrection().factor);
    const selectivity = pendingFilters.reduce((product, link) => product * link.factor, 1);
    return clampRows(set.group.rows / Math.max(selectivity, MIN_PENDING_SELECTIVITY));
  }

  override get relationCount(): number {
    return this.set.relations.length;
  }

  get plan(): LogicalPlan {
    const [pair] = this.set.pairs;
    return (this.knownPlan ??= pair.toPlan(pair.left.plan, pair.right.plan));
  }

  get aliases(): readonly string[] {
    const [{ left, right }] = this.set.pairs;
    return (this.knownAliases ??= mergeSorted(left.aliases, right.aliases));
  }

  get liveColumns(): readonly Column[] {
    const { outputs, pendingFilters = [] } = this;
    const representatives = outputs.flatMap((column) => this.equalColumnIn(this, column) ?? []);
    const filtered = conditionsOf(pendingFilters).flatMap(columnsOf);
    return distinctColumns([...outputs, ...representatives, ...this.set.linkedColumns(), ...filtered]);
  }

  get columnCount(): number {
    if (this.knownColumnCount < 0) {
      const { graph, relations } = this.set;
      this.knownColumnCount = this.linkedColumnCount;
      for (const { index } of relations) this.knownColumnCount += graph.outputs[index].length;
    }
    return this.knownColumnCount;
  }

  get width(): number {
    if (this.knownWidth < 0) {
      this.knownWidth = this.linkedColumnCount * LINKED_COLUMN_WIDTH;
      for (const column of this.outputs) this.knownWidth += this.set.graph.column(column).width;
    }
    return this.knownWidth;
  }

  get readsRecursion(): boolean {
    return this.set.relations.some((relation) => relation.group.readsRecursion);
  }

  produces(column: Column): boolean {
    return this.set.owns(column);
  }

  /** Columns that the set makes equal have only the values that all of them had. */
  protected estimateColumn(column: Column): ColumnEstimate {
    const { set } = this;
    const relation = set.graph.relationOf(column);
    const { rows } = relation.group;
    const matched = rows * this.matchedShare(relation);
    const own = set.graph.column(column);
    const reachable =
      matched < rows ? restricted(own, (own.domain * thinned(own, rows, matched).distinct) / own.distinct) : own;
    const estimate = thinned(reachable, matched, this.rows);
    let { distinct, domain, sorted, nullFraction } = estimate;
    for (const member of set.graph.classOf(column)?.members ?? []) {
      if (member.column.id === column.id || !set.has(member.relation)) continue;
      nullFraction = 0;
      sorted ||= member.estimate.sorted;
      if (member.estimate.guessed) continue;
      distinct = Math.min(distinct, member.estimate.distinct);
      domain = Math.min(domain, member.estimate.domain);
    }
    return revised(estimate, { distinct, domain, sorted, nullFraction });
  }

  override isStoredInOrder(column: Column): boolean {
    return this.set.graph.column(this.equalColumnIn(this, column) ?? column).sorted;
  }

  /** Of equal columns it always gives the same one, so that an input is not optimized once for each. */
  override equalColumnIn(input: Group, column: Column): Column | undefined {
    const equal = this.set.graph.classOf(column);
    if (!equal) return super.equalColumnIn(input, column);
    for (const member of equal.members) if (input.produces(member.column)) return member.column;
    return undefined;
  }

  /** What is known of the set's parts holds for the whole: that of the split whose sides are best known. */
  private inheritedCorrection(): Correction {
    if (!this.memo.context.estimator) return NO_CORRECTION;
    let best = NO_CORRECTION;
    for (const { leftSet, rightSet } of this.set.pairs) {
      const [left, right] = [JoinGroup.correctionOf(leftSet), JoinGroup.correctionOf(rightSet)];
      const joins = left.joins + right.joins;
      if (joins > best.joins) best = { factor: left.factor * right.factor, joins };
    }
    return (this.inherited = best);
  }

  private static correctionOf({ group, relations }: RelationSet): Correction {
    if (relations.length === 1 || !(group instanceof JoinGroup)) return NO_CORRECTION;
    if (group.knownCorrection) return group.knownCorrection;
    const rows = clampRows(group.rows);
    if (!group.isAnswered) return (group.knownCorrection = group.inherited);
    return (group.knownCorrection = { factor: rows / group.set.estimatedRows, joins: relations.length - 1 });
  }

  /** The share of a relation's rows whose keys occur at all in the relations that it is joined with. */
  private matchedShare(relation: Relation): number {
    let share = 1;
    for (const { members } of this.set.graph.classes) {
      const own = members.find((member) => member.relation === relation)?.estimate;
      if (!own || own.guessed) continue;
      for (const { relation: other, estimate } of members) {
        if (!estimate.guessed && this.set.has(other)) share = Math.min(share, estimate.domain / own.distinct);
      }
    }
    return share;
  }

  /** The columns that are read above the whole tree of joins. */
  private get outputs(): Column[] {
    const { graph, relations } = this.set;
    return relations.flatMap((relation) => graph.outputs[relation.index]);
  }

  private get linkedColumnCount(): number {
    const { classes, links } = this.set.boundary;
    return classes.length + links.length;
  }
}

function mergeSorted(a: readonly string[], b: readonly string[]): string[] {
  const merged: string[] = [];
  for (let i = 0, j = 0; i < a.length || j < b.length;) {
    merged.push(j === b.length || (i < a.length && a[i] <= b[j]) ? a[i++] : b[j++]);
  }
  return merged;
}
