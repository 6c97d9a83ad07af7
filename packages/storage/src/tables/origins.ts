import { BIGINT, type DataType, type TableDefinition } from '@planisphere/cascades';
import { type ColumnData, decodeColumn, type RowBatch, type TableCell, withNulls } from '@planisphere/runtime';

/*
 * A row's id is its position, which changes when the row is moved. Its origin is the id with which it was committed, and
 * names it until it is updated or deleted. A cell that holds moved rows keeps their origins in a column after the
 * table's own. Where that column is NULL or absent, a row's origin is its id.
 */

/** The table as its cells with moved rows have it. */
export function withOriginColumn(table: TableDefinition): TableDefinition {
  return { ...table, columns: [...table.columns, { name: 'origin', type: BIGINT, notNull: false }] };
}

/** The types of all of a cell's columns. */
export function storedTypes({ columns }: TableDefinition, cell: { readonly columns: readonly unknown[] }): DataType[] {
  return cell.columns.map((_, position) => columns.at(position)?.type ?? BIGINT);
}

/** The origins of some rows of a cell, whose table has `width` columns. */
export function originsOf({ cell, firstRowId }: TableCell, width: number, rows: Int32Array): Float64Array {
  const origins = new Float64Array(rows.length);
  const kept = cell.columns.length > width ? decodeColumn(cell, width, rows) : undefined;
  if (kept?.kind === 'numbers') origins.set(kept.values);
  for (let i = 0; i < rows.length; i++) if (!kept || kept.nulls?.[i]) origins[i] = firstRowId + rows[i];
  return origins;
}

/**
 * Origins as a column. Those from `committedIds` on become NULL: nobody else knows such a row, and its transaction may
 * yet have to give it another id.
 */
export function originColumn(origins: Float64Array, committedIds: number): ColumnData {
  const nulls = new Uint8Array(origins.length);
  for (let row = 0; row < origins.length; row++) {
    if (origins[row] < committedIds) continue;
    nulls[row] = 1;
    origins[row] = 0;
  }
  return withNulls({ kind: 'numbers', values: origins }, nulls);
}

/** Some rows of a cell, ready to be stored elsewhere: the table's `width` columns, and then the origins. */
export function rowsToMove(stored: TableCell, width: number, rows: Int32Array, committedIds: number): RowBatch {
  const columns = Array.from({ length: width }, (_, position) => decodeColumn(stored.cell, position, rows));
  return { rowCount: rows.length, columns: [...columns, originColumn(originsOf(stored, width, rows), committedIds)] };
}
