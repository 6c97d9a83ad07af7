import type { TableDefinition } from '@planisphere/cascades';
import { checkChange, type TableChange } from '../constraints/check-change.js';
import { KeyViolation } from '../constraints/violations.js';
import type { JobRunner } from '../jobs/job-runner.js';
import { cellsFrom, subtract } from '../tables/row-sets.js';
import type { Snapshot } from '../tables/snapshot.js';
import { liveRowCount } from '../tables/stored-cell.js';
import { Conflict } from './conflict.js';
import { redefined, type Sides, wroteRows } from './sides.js';

/** The pairs of tables that an enforced key binds. A unique key binds a table to itself. */
function boundPairs({ name, uniqueKeys, foreignKeys }: TableDefinition): [string, string][] {
  const referenced = foreignKeys.filter(({ enforced }) => enforced).map(({ referencedTable }) => referencedTable);
  return [...(uniqueKeys.some(({ enforced }) => enforced) ? [name] : []), ...referenced].flatMap((other) => [
    [name, other],
    [other, name],
  ]);
}

/** What lies between two states of a table, with the added rows as `merged` has them. Moved rows count on both sides. */
function changeOf(name: string, from: Snapshot, to: Snapshot, merged: Snapshot, { arena }: JobRunner): TableChange {
  const [after, { id, partitions, nextRowId }] = [merged.version(name).partitions, to.version(name)];
  const earlier = from.versions.get(name);
  const before = earlier?.id === id ? earlier : undefined;
  return {
    table: merged.definition(name),
    after,
    added: cellsFrom(after.flat(), before?.nextRowId ?? 0).filter(({ firstRowId }) => firstRowId < nextRowId),
    removed: subtract(before?.partitions.flat() ?? [], partitions.flat(), arena),
  };
}

function sizeOf(changes: readonly TableChange[]): number {
  return liveRowCount(changes.flatMap(({ added, removed }) => [...added, ...removed]));
}

/**
 * Throws unless the keys hold in a merged snapshot. They hold on each side, so it takes a change from both to break one,
 * and it is enough to check the changes of the side that has fewer. A key that one side has added needs both checked.
 */
export async function recheckKeys({ base, mine, head }: Sides, merged: Snapshot, jobs: JobRunner): Promise<void> {
  const changed = (side: Snapshot, name: string): boolean => wroteRows(base, side, name) || redefined(base, side, name);
  const pairs = merged.catalog
    .tables()
    .flatMap(boundPairs)
    .filter(([myTable, headTable]) => changed(mine, myTable) && changed(head, headTable));
  const [myTables, headTables] = [0, 1].map((side) => [...new Set(pairs.map((pair) => pair[side]))]);
  const myChanges = myTables.map((name) => changeOf(name, head, merged, merged, jobs));
  const headChanges = headTables.map((name) => changeOf(name, base, head, merged, jobs));
  const hasNewKeys = pairs.flat().some((name) => redefined(base, merged, name));
  const fewer = sizeOf(myChanges) <= sizeOf(headChanges) ? myChanges : headChanges;
  for (const change of hasNewKeys ? [...myChanges, ...headChanges] : fewer) {
    await checkChange(change, merged, jobs).catch((error) => {
      if (!(error instanceof KeyViolation)) throw error;
      throw new Conflict(change.table.name, `after the commit of a concurrent transaction, ${error.message}`);
    });
  }
}
