import type { JoinType, LogicalPlan } from '../algebra/logical-plan.js';
import type { Group } from '../memo/group.js';
import type { JoinPredicate } from '../memo/join-predicate.js';
import type { Column, Scalar } from '../scalar/scalar.js';
import type { ColumnEstimate } from '../statistics/estimate.js';

/** A leaf of a join tree, and a node of its hypergraph. */
export interface Relation {
  readonly index: number;
  readonly plan: LogicalPlan;
  readonly group: Group;
}

export interface Member {
  readonly relation: Relation;
  readonly column: Column;
  readonly estimate: ColumnEstimate;
}

/** Columns of different relations that inner joins make equal. Any two of the relations can be joined on them. */
export interface EquivalenceClass {
  readonly id: number;
  /** In the order of `precedes`. */
  readonly members: readonly Member[];
}

/** The first member among some relations represents the class for them. A sorted one comes first, for merge joins. */
export function precedes(a: Member, b: Member): boolean {
  return a.estimate.sorted === b.estimate.sorted ? a.relation.index < b.relation.index : a.estimate.sorted;
}

/**
 * Conditions of inner joins and filters, or a join of another type. It is applied by the join that first brings all of
 * its relations together.
 */
export interface Link {
  readonly id: number;
  readonly type: JoinType;
  /** Its total eligibility set: the relations that it reads, and those that keep it clear of conflicting joins. */
  readonly relations: readonly Relation[];
  /** The sides of its hyperedge. They are empty if it has none, and can only filter what other links have joined. */
  readonly left: readonly Relation[];
  readonly right: readonly Relation[];
  /** Empty for a cross product. */
  readonly conditions: readonly Scalar[];
  /** Set for all but inner joins, which cannot tell beforehand how their relations will be split. */
  readonly predicate: JoinPredicate | undefined;
  /** The rows after it, for each row of the cross product of its inputs. */
  readonly factor: number;
}
