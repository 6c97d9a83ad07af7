import { BIGINT, type ComputedView, DOUBLE, INTEGER, TEXT } from '@planisphere/cascades';
import { gridOf, type Snapshot } from '@planisphere/storage';
import { type RowOf, systemView } from './system-view.js';

const COLUMNS = {
  table_name: TEXT,
  bucket: INTEGER,
  partition_name: TEXT,
  rows: BIGINT,
  deleted_rows: BIGINT,
  cells: INTEGER,
  bytes: BIGINT,
  skew: DOUBLE,
};

function skewRows(snapshot: Snapshot): RowOf<typeof COLUMNS>[] {
  return snapshot.catalog.tables().flatMap((table) => {
    const version = snapshot.versions.get(table.name);
    if (!version) return [];
    const grid = gridOf(table, version);
    return grid.map(({ userPartition, deletedRows, ...square }) => ({
      ...square,
      table_name: table.name,
      partition_name: userPartition,
      deleted_rows: deletedRows,
      skew: version.rowCount > 0 ? (square.rows * grid.length) / version.rowCount : null,
    }));
  });
}

/** A row for each table, hash bucket and user partition. `skew` is its rows over the mean of its table's. */
export function skewView(snapshot: Snapshot): ComputedView {
  return systemView('skew', COLUMNS, () => skewRows(snapshot));
}
