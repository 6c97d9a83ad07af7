import type { ColumnId } from '../scalar/scalar.js';
import { ColumnSet } from './column-set.js';

/** Rows that agree on `from` agree on `to`, with NULL agreeing with NULL. An empty `from` makes `to` constant. */
export interface Dependency {
  readonly from: ColumnSet;
  readonly to: ColumnSet;
}

/** What a relation's columns say about one another. */
export interface Dependencies {
  /** No two rows agree on it. It is one key of possibly many, and not minimal: `isKey` finds the others. */
  readonly key: ColumnSet | undefined;
  /** No two rows agree on one of these unless it holds a NULL, as with UNIQUE. */
  readonly nullableKeys: readonly ColumnSet[];
  readonly functional: readonly Dependency[];
  /** Disjoint classes of columns that are not distinct from one another in any row. */
  readonly equivalences: readonly ColumnSet[];
}

export const NO_DEPENDENCIES: Dependencies = { key: undefined, nullableKeys: [], functional: [], equivalences: [] };

/** The given columns and all that they determine, or as many as it takes to cover `goal`. */
export function closure(dependencies: Dependencies, columns: ColumnSet, goal?: ColumnSet): ColumnSet {
  let determined = columns;
  for (let before: ColumnSet | undefined; before !== determined && !goal?.isSubsetOf(determined);) {
    before = determined;
    for (const equal of dependencies.equivalences) {
      if (equal.intersects(determined)) determined = determined.union(equal);
    }
    for (const { from, to } of dependencies.functional) {
      if (from.isSubsetOf(determined)) determined = determined.union(to);
    }
  }
  return determined;
}

/** Merges the classes that `equal` touches. */
export function addEquivalence(classes: readonly ColumnSet[], equal: ColumnSet): ColumnSet[] {
  const apart: ColumnSet[] = [];
  let merged = equal;
  for (const members of classes) {
    if (members.intersects(equal)) merged = merged.union(members);
    else apart.push(members);
  }
  apart.push(merged);
  return apart;
}

/** The column's class, itself included. */
export function equivalentColumns(classes: readonly ColumnSet[], id: ColumnId): ColumnSet {
  return classes.find((members) => members.has(id)) ?? ColumnSet.ofId(id);
}
