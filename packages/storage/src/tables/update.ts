import { columnsOf, type TableDefinition } from '@planisphere/cascades';
import {
  allRows,
  type Allocator,
  type Cell,
  type ColumnData,
  concatBatches,
  decodeColumn,
  encodeCell,
  isFiled,
  type RowBatch,
  rowCountOf,
  takeRows,
} from '@planisphere/runtime';
import { flushCells, flushPartitions } from '../cell-files/flush.js';
import { checkRows } from '../constraints/check-rows.js';
import type { JobRunner } from '../jobs/job-runner.js';
import { originColumn, originsOf, storedTypes } from './origins.js';
import { joinPartitions, MAX_BATCH_BYTES, placeBatch, type Placement } from './placement.js';
import { rowIdsOf, rowsByCell } from './row-ids.js';
import { cellBytes, columnBytes, type Partitions, type StoredCell } from './stored-cell.js';
import type { TableVersion } from './table-version.js';
import { inWaves, regroup, type RowGroup, type SharedGroup, viewGroup } from './waves.js';

/** Rows move when replacing their cell's columns would rewrite more than this for each. */
const MAX_REWRITTEN_BYTES_A_ROW = 4096;
/** The same where the new columns would need a file. */
const MAX_REFILED_BYTES_A_ROW = 64;

/** Some rows of one cell: their ids, and then their values for the assigned columns. */
interface CellUpdate extends RowGroup {
  readonly stored: StoredCell;
  readonly assigned: readonly number[];
  readonly placement: Placement;
  readonly turn: number;
  readonly committedIds: number;
}

export interface Update {
  /** The cells that have new columns, by what they were. */
  readonly replaced: ReadonlyMap<StoredCell, StoredCell>;
  readonly replacedRows: number;
  /** The other rows are removed, and added again. */
  readonly removed: readonly RowBatch[];
  readonly added: Partitions<Cell>;
}

function newValuesOf({ pieces, stored }: SharedGroup<CellUpdate>): { rows: Int32Array; values: RowBatch } {
  const batch = viewGroup(pieces);
  const ids = rowIdsOf(batch);
  const rows = new Int32Array(ids.length);
  for (let i = 0; i < rows.length; i++) rows[i] = ids[i] - stored.firstRowId;
  return { rows, values: { rowCount: batch.rowCount, columns: batch.columns.slice(1) } };
}

function isEveryRow(rows: Int32Array, { rowCount }: Cell): boolean {
  for (let row = 0; row < rowCount; row++) if (rows[row] !== row) return false;
  return true;
}

/** The columns of a cell, with other values at the given rows. */
function overlay(cell: Cell, positions: readonly number[], rows: Int32Array, values: RowBatch): RowBatch {
  const { rowCount } = cell;
  const columns = positions.map((position) => decodeColumn(cell, position, allRows(rowCount)));
  const sources = allRows(rowCount).slice();
  for (let i = 0; i < rows.length; i++) sources[rows[i]] = rowCount + i;
  return takeRows(concatBatches([{ rowCount, columns }, values]), sources);
}

/** The rows that are not updated keep their origins. The others become new rows. */
function keptOrigins({ stored, placement, committedIds }: SharedGroup<CellUpdate>, updated: Int32Array): ColumnData[] {
  if (updated.length === stored.liveRows) return [];
  const origins = originsOf(stored, placement.table.columns.length, allRows(stored.cell.rowCount));
  for (let i = 0; i < updated.length; i++) origins[updated[i]] = Infinity;
  return [originColumn(origins, committedIds)];
}

/** The table with just the columns that an update assigns. */
function assignedPart({ assigned, placement: { table } }: Pick<CellUpdate, 'assigned' | 'placement'>): TableDefinition {
  return { ...table, columns: assigned.map((position) => table.columns[position]), checks: [] };
}

/** A patch for the cell: its assigned columns as they will be, and then its origins if it keeps any. */
export function encodePatch(update: SharedGroup<CellUpdate>, allocator: Allocator): Cell {
  const {
    stored: { cell },
    assigned,
  } = update;
  const { rows, values } = newValuesOf(update);
  const table = assignedPart(update);
  checkRows(table, values);
  const batch = isEveryRow(rows, cell) ? values : overlay(cell, assigned, rows, values);
  const patched = { ...batch, columns: [...batch.columns, ...keptOrigins(update, rows)] };
  return encodeCell(patched, storedTypes(table, patched), allocator);
}

/** The cell with new arrays for the assigned columns. It shares the others. */
async function replaceColumns(update: SharedGroup<CellUpdate>, work: number, jobs: JobRunner): Promise<StoredCell> {
  const { stored, assigned, placement } = update;
  const { cell } = stored;
  const encoded = await jobs.withColumns([stored], [...assigned, placement.table.columns.length], ([loaded]) =>
    jobs.run(encodePatch, [{ ...update, stored: loaded }], work),
  );
  const [patch] = await flushCells(encoded, { ...placement, table: assignedPart(update) }, jobs);
  const own = placement.table.columns.map((_, at) => patch.columns[assigned.indexOf(at)] ?? cell.columns[at]);
  const columns = [...own, ...patch.columns.slice(assigned.length)];
  return {
    ...stored,
    cell: { ...cell, block: patch.block, columns },
    columnBlocks: columns.map((column, position) =>
      patch.columns.includes(column) ? patch.block : (stored.columnBlocks?.[position] ?? cell.block),
    ),
  };
}

/** New cells with the whole of the updated rows. */
export function encodeMovedRows(update: SharedGroup<CellUpdate>, allocator: Allocator): Partitions<Cell> {
  const { stored, assigned, placement, turn } = update;
  const { rows, values } = newValuesOf(update);
  const columns = placement.table.columns.map(
    (_, position) => values.columns[assigned.indexOf(position)] ?? decodeColumn(stored.cell, position, rows),
  );
  return placeBatch({ batch: { rowCount: rows.length, columns }, placement, turn }, allocator);
}

async function moveRows(update: SharedGroup<CellUpdate>, work: number, jobs: JobRunner): Promise<Partitions<Cell>> {
  const { stored, assigned, placement } = update;
  const others = [...placement.table.columns.keys()].filter((position) => !assigned.includes(position));
  const [moved] = await jobs.withColumns([stored], others, ([loaded]) =>
    jobs.run(encodeMovedRows, [{ ...update, stored: loaded }], work),
  );
  return flushPartitions(moved, placement, jobs);
}

/** The columns that decide a row's partition, or that a key or a check reads. */
function constrainedColumns({
  distribution,
  partitioning,
  uniqueKeys,
  foreignKeys,
  checks,
}: TableDefinition): number[] {
  return [
    ...(distribution.kind === 'hashed' ? distribution.columns : []),
    ...(partitioning ? [partitioning.column] : []),
    ...[...uniqueKeys, ...foreignKeys].flatMap(({ columns }) => columns),
    ...checks.flatMap(({ condition }) => columnsOf(condition).map(({ id }) => id)),
  ];
}

function isWorthReplacing({ stored, assigned, rowCount, bytes }: CellUpdate): boolean {
  const rewritten = assigned.reduce((sum, position) => sum + columnBytes(stored.cell, position), 0);
  const mostARow = isFiled(stored.cell) ? MAX_REFILED_BYTES_A_ROW : MAX_REWRITTEN_BYTES_A_ROW;
  return rewritten <= mostARow * rowCount && cellBytes(stored) + bytes <= MAX_BATCH_BYTES;
}

/** Replaces columns where it can, which leaves the rows in their order and the other columns untouched. */
export async function updateRows(
  version: TableVersion,
  placement: Placement,
  assigned: readonly number[],
  batches: readonly RowBatch[],
  committedIds: number,
  jobs: JobRunner,
): Promise<Update> {
  const mustMove = constrainedColumns(placement.table).some((position) => assigned.includes(position));
  const [staying, moving]: CellUpdate[][] = [[], []];
  let turn = version.changedRows;
  for (const [stored, pieces] of rowsByCell(version.partitions, batches)) {
    const groups = regroup(pieces, Infinity);
    for (const group of groups) {
      const update = { ...group, stored, assigned, placement, turn, committedIds };
      (!mustMove && groups.length === 1 && isWorthReplacing(update) ? staying : moving).push(update);
      turn += group.rowCount;
    }
  }
  const rewrittenValues = rowCountOf(staying.map(({ stored }) => stored.cell)) * assigned.length;
  const replaced = await inWaves(staying, jobs, (wave) =>
    jobs.each(wave, (update, runner) => replaceColumns(update, rewrittenValues, runner)),
  );
  const movedValues = rowCountOf(moving) * placement.table.columns.length;
  return {
    replaced: new Map(staying.map(({ stored }, index) => [stored, replaced[index]])),
    replacedRows: rowCountOf(staying),
    removed: moving.flatMap(({ pieces }) => pieces),
    added: joinPartitions(
      await inWaves(moving, jobs, (wave) => jobs.each(wave, (update, runner) => moveRows(update, movedValues, runner))),
    ),
  };
}
