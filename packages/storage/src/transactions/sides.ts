import type { Snapshot } from '../tables/snapshot.js';

/** The three states of a merge. */
export interface Sides<State = Snapshot> {
  /** What both of the others started from. */
  readonly base: State;
  /** What the transaction has made of it. */
  readonly mine: State;
  /** What others have committed meanwhile. */
  readonly head: State;
}

/** Whether a side has inserted, updated or deleted rows of a table. Moving rows does not count. */
export function wroteRows(base: Snapshot, side: Snapshot, name: string): boolean {
  const [before, after] = [base.versions.get(name), side.versions.get(name)];
  return after !== undefined && after.changedRows !== (before?.id === after.id ? before.changedRows : 0);
}

/** A definition that another process has committed comes back as JSON, without its undefined fields. */
function differAsJson(before: unknown, after: unknown): boolean {
  return JSON.stringify(before) !== JSON.stringify(after);
}

/** Whether a side has created, dropped, replaced or altered an entry. Redistributing a table does not count. */
export function redefined(base: Snapshot, side: Snapshot, name: string): boolean {
  if (base.versions.get(name)?.id !== side.versions.get(name)?.id) return true;
  const [before, after] = [base.catalog.entry(name), side.catalog.entry(name)];
  if (before === after) return false;
  if (before?.kind !== 'table' || after?.kind !== 'table') return differAsJson(before, after);
  return differAsJson({ ...before.definition, distribution: after.definition.distribution }, after.definition);
}
