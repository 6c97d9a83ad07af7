import type { ForeignKey, TableDefinition, UniqueKey } from '@planisphere/cascades';
import type { Arena, TableCell } from '@planisphere/runtime';
import type { JobRunner } from '../jobs/job-runner.js';
import type { Snapshot } from '../tables/snapshot.js';
import { liveRowCount, type Partitions, rangeOf, type StoredCell } from '../tables/stored-cell.js';
import { checkStoredRows } from './check-rows.js';
import type { KeyedCells } from './key-index.js';
import { type KeySearch, probeKeys, searchKeys } from './key-search.js';
import { describeKey, KeyViolation } from './violations.js';

/** More probes than this go to the workers. */
const MAX_FEW_PROBES = 4096;

/** What one statement does to a table. */
export interface TableChange {
  readonly table: TableDefinition;
  /** All of the table's cells, once changed. */
  readonly after: Partitions;
  readonly added: readonly StoredCell[];
  /** Cells in which just the removed rows are live. */
  readonly removed: readonly StoredCell[];
  /** In an update, the only columns whose values may have changed. */
  readonly assigned?: readonly number[] | undefined;
}

/** A search that must find nothing. Its probes are rows of the changed table. */
interface KeyCheck {
  readonly search: KeySearch;
  readonly probeRows: number;
  describe(key: string): string;
}

/** Gives the cells of any table as they will be. */
type CellsOf = (table: string) => readonly TableCell[];

/** The cells whose ranges leave room for one of the probes' keys. */
function within(probes: KeyedCells, cells: readonly TableCell[], columns: readonly number[]): KeyedCells {
  const ranges = probes.columns.map((position) => rangeOf(probes.cells, position));
  const overlaps = ({ cell }: TableCell): boolean =>
    ranges.every(({ min, max }, i) => {
      const column = cell.columns[columns[i]];
      return column.kind !== 'numbers' || (column.min <= max && column.max >= min);
    });
  return { cells: cells.filter(overlaps), columns };
}

function probing(table: TableDefinition, cells: readonly StoredCell[], columns: readonly number[]): KeySearch {
  return { types: columns.map((position) => table.columns[position].type), probes: { cells, columns } };
}

/** The buckets that hold the cells. A merge of transactions may have left only their rows, which could be in any. */
function bucketsOf(cells: readonly StoredCell[], partitions: Partitions): Partitions {
  const unfound = new Set(cells);
  const holding = partitions.filter((bucket) => bucket.filter((stored) => unfound.delete(stored)).length > 0);
  return unfound.size === 0 ? holding : partitions;
}

function uniqueCheck({ table, after, added }: TableChange, { name, columns, primary }: UniqueKey): KeyCheck {
  const search = probing(table, added, columns);
  const { distribution } = table;
  const decidesPartition =
    after.length === 1 ||
    (distribution.kind === 'hashed' && distribution.columns.every((position) => columns.includes(position)));
  const lists = decidesPartition ? bucketsOf(added, after) : after;
  const candidates = lists.map((cells) => within(search.probes, cells, columns).cells);
  return {
    search: {
      ...search,
      present: { cells: candidates.flat(), columns },
      disjoint: decidesPartition ? candidates : undefined,
    },
    probeRows: liveRowCount(added),
    describe: (key) =>
      `duplicate key ${key} violates ${primary ? 'primary key' : 'unique constraint'} "${name}" of table "${table.name}"`,
  };
}

function referenceCheck({ table, added }: TableChange, foreignKey: ForeignKey, cellsOf: CellsOf): KeyCheck {
  const { name, columns, referencedTable, referencedColumns } = foreignKey;
  const search = probing(table, added, columns);
  return {
    search: { ...search, absent: within(search.probes, cellsOf(referencedTable), referencedColumns) },
    probeRows: liveRowCount(added),
    describe: (key) =>
      `key ${key} is not in table "${referencedTable}", which violates foreign key "${name}" of table "${table.name}"`,
  };
}

function orphanCheck(
  { table, removed }: TableChange,
  child: TableDefinition,
  foreignKey: ForeignKey,
  cellsOf: CellsOf,
): KeyCheck {
  const { name, columns, referencedColumns } = foreignKey;
  const search = probing(table, removed, referencedColumns);
  const present = within(search.probes, cellsOf(child.name), columns);
  return {
    search: { ...search, present, absent: within(search.probes, cellsOf(table.name), referencedColumns) },
    probeRows: liveRowCount(removed),
    describe: (key) =>
      `key ${key} of table "${table.name}" is still referenced, which violates foreign key "${name}" of table "${child.name}"`,
  };
}

function checksOf(change: TableChange, snapshot: Snapshot): KeyCheck[] {
  const { table, after, added, removed, assigned } = change;
  const cellsOf: CellsOf = (name) => (name === table.name ? after : snapshot.version(name).partitions).flat();
  const mayDiffer = (columns: readonly number[]): boolean =>
    !assigned || columns.some((position) => assigned.includes(position));
  const checks: KeyCheck[] = [];
  if (added.length > 0) {
    for (const key of table.uniqueKeys)
      if (key.enforced && mayDiffer(key.columns)) checks.push(uniqueCheck(change, key));
    for (const key of table.foreignKeys)
      if (key.enforced && mayDiffer(key.columns)) checks.push(referenceCheck(change, key, cellsOf));
  }
  for (const child of removed.length > 0 ? snapshot.catalog.tables() : []) {
    for (const key of child.foreignKeys) {
      const applies = key.enforced && key.referencedTable === table.name && mayDiffer(key.referencedColumns);
      if (applies) checks.push(orphanCheck(change, child, key, cellsOf));
    }
  }
  return checks;
}

function targetsOf({ search }: KeyCheck): TableCell[] {
  return [...(search.present?.cells ?? []), ...(search.absent?.cells ?? [])];
}

function rowsToIndex(check: KeyCheck): number {
  return targetsOf(check).reduce((sum, { cell }) => sum + cell.rowCount, 0);
}

/** Whether asking each cell about each probe costs less than indexing them all afresh. */
function hasFewProbes(check: KeyCheck): boolean {
  return check.probeRows <= MAX_FEW_PROBES && check.probeRows * targetsOf(check).length <= 2 * rowsToIndex(check);
}

/** The search with the columns that it reads in memory, until `arena` is released. */
async function loadSearch(search: KeySearch, jobs: JobRunner, arena: Arena): Promise<KeySearch> {
  const load = async ({ cells, columns }: KeyedCells): Promise<KeyedCells> => ({
    cells: await jobs.hold(cells, columns, arena),
    columns,
  });
  const probes = await load(search.probes);
  const present = search.present && (await load(search.present));
  const absent = search.absent && (await load(search.absent));
  const disjoint =
    search.disjoint && (await Promise.all(search.disjoint.map((cells) => jobs.hold(cells, probes.columns, arena))));
  return { types: search.types, probes, present, absent, disjoint };
}

async function runChecks(table: TableDefinition, checks: readonly KeyCheck[], jobs: JobRunner): Promise<void> {
  const bulk = checks.filter((check) => !hasFewProbes(check));
  const work = bulk.reduce((sum, check) => sum + check.probeRows + rowsToIndex(check), 0);
  const found =
    bulk.length > 0
      ? await jobs.run(
          searchKeys,
          bulk.map(({ search }) => search),
          work,
        )
      : [];
  for (const check of checks) {
    const values = bulk.includes(check) ? found[bulk.indexOf(check)] : await probeKeys(check.search);
    if (!values) continue;
    const key = { columns: check.search.probes.columns, values };
    throw new KeyViolation(check.describe(describeKey(table, key)), key, check.search.absent === undefined);
  }
}

/** Throws unless every enforced unique and foreign key holds after the change. */
export function checkChange(change: TableChange, snapshot: Snapshot, jobs: JobRunner): Promise<void> {
  return jobs.withScratch(async (scratch) => {
    const checks: KeyCheck[] = [];
    for (const check of checksOf(change, snapshot))
      checks.push({ ...check, search: await loadSearch(check.search, jobs, scratch) });
    await runChecks(change.table, checks, jobs);
  });
}

/** Throws unless the stored rows meet the constraints that `altered` has and `before` lacked. */
export async function checkNewConstraints(
  altered: TableDefinition,
  before: TableDefinition | undefined,
  snapshot: Snapshot,
  jobs: JobRunner,
): Promise<void> {
  const table: TableDefinition = {
    ...altered,
    uniqueKeys: altered.uniqueKeys.filter((key) => !before?.uniqueKeys.includes(key)),
    foreignKeys: altered.foreignKeys.filter((key) => !before?.foreignKeys.includes(key)),
    checks: altered.checks.filter((check) => !before?.checks.includes(check)),
  };
  const { partitions, rowCount } = snapshot.version(table.name);
  const cells = partitions.flat();
  const hasNull = ({ cell }: TableCell): boolean =>
    table.columns.some(({ notNull }, position) => notNull && cell.columns[position].validity !== undefined);
  await jobs.each(table.checks.length > 0 ? cells : cells.filter(hasNull), (suspect, jobs) =>
    jobs.withColumns([suspect], undefined, ([stored]) =>
      jobs.run(checkStoredRows, [{ table, stored }], rowCount * table.columns.length),
    ),
  );
  await checkChange({ table, after: partitions, added: cells, removed: [] }, snapshot, jobs);
}
