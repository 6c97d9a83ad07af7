import type { TableDefinition } from '@planisphere/cascades';
import type { JobRunner } from '../jobs/job-runner.js';
import type { Snapshot } from '../tables/snapshot.js';
import { emptyVersion, liesAlike, listCount, type TableVersion } from '../tables/table-version.js';
import { Conflict } from './conflict.js';
import { mergeRows } from './merge-rows.js';
import { mergeSchemas } from './merge-schemas.js';
import { recheckKeys } from './recheck-keys.js';
import { redefined, type Sides } from './sides.js';

/** The layout of the merged snapshot. */
interface Layout {
  readonly partitions: number;
  readonly cellRows: number;
}

async function mergeTable(
  sides: Sides,
  table: TableDefinition,
  layout: Layout,
  jobs: JobRunner,
): Promise<TableVersion> {
  const { base, mine, head } = sides;
  const { name, distribution } = table;
  const { id } = (redefined(base, mine, name) ? mine : head).version(name);
  const partitions = listCount(distribution, layout.partitions);
  const isInPlace = (side: Snapshot): boolean =>
    side.versions.get(name)?.id !== id ||
    liesAlike([side.definition(name), side.partitions], [table, layout.partitions]);
  // To the sides that do not know a new table, it is an empty one.
  let empty: TableVersion | undefined;
  const [before, myVersion, headVersion] = [base, mine, head].map((side) => {
    const version = side.versions.get(name);
    return version?.id === id ? version : (empty ??= { ...emptyVersion(table, layout.partitions), id });
  });
  if (myVersion === before && isInPlace(head)) return headVersion;
  if (headVersion === before && isInPlace(mine)) return myVersion;
  return mergeRows(
    {
      base: before,
      mine: myVersion,
      head: headVersion,
      placement: { table, partitions, cellRows: layout.cellRows },
      isInPlace: { mine: isInPlace(mine), head: isInPlace(head) },
    },
    jobs,
  );
}

/** Only a redistribution writes a shadow table. Dropping its table removes it, whatever has become of it. */
function changedShadows({ base, mine, head }: Sides): [string, TableVersion | undefined][] {
  return [...new Map([...base.versions, ...mine.versions])].flatMap(([name, { id, shadow }]) => {
    const [before, after] = [base.versions.get(name), mine.versions.get(name)];
    if (!shadow || before === after || mine.versions.get(shadow.table)?.id !== id) return [];
    if (head.versions.get(name) === before && head.versions.get(shadow.table)?.id === id) return [[name, after]];
    throw new Conflict(name, `the redistribution of table "${shadow.table}" was changed by another statement`);
  });
}

/** The head with the changes that a transaction has made to the base. Throws a `Conflict` if they cannot both stand. */
export async function rebase(sides: Sides, cellRows: number, jobs: JobRunner): Promise<Snapshot> {
  const { base, mine, head } = sides;
  if (head === base) return mine;
  const catalog = mergeSchemas(sides);
  const versions = changedShadows(sides);
  const { partitions } = mine.partitions === base.partitions ? head : mine;
  for (const table of catalog.tables()) {
    if (!table.files) versions.push([table.name, await mergeTable(sides, table, { partitions, cellRows }, jobs)]);
  }
  const merged = head.with(versions, catalog, partitions);
  await recheckKeys(sides, merged, jobs);
  return merged;
}
