import {
  BIGINT,
  BOOLEAN,
  type ComputedView,
  DOUBLE,
  INTEGER,
  type TableDefinition,
  TEXT,
  TIMESTAMPTZ,
} from '@planisphere/cascades';
import { quoteName } from '@planisphere/sql-parser';
import type { Store } from '@planisphere/storage';
import { systemView } from './system-view.js';

const COLUMNS = {
  table_name: TEXT,
  distribution: TEXT,
  partitions: INTEGER,
  running: BOOLEAN,
  progress: DOUBLE,
  rows_done: BIGINT,
  rows_total: BIGINT,
  rows_copied: BIGINT,
  rows_deleted: BIGINT,
  updated_at: TIMESTAMPTZ,
};

/** As it follows `DISTRIBUTED`. */
function distributionOf({ distribution, columns }: TableDefinition): string {
  if (distribution.kind !== 'hashed') return distribution.kind === 'replicated' ? 'REPLICATED' : 'RANDOMLY';
  return `BY (${distribution.columns.map((position) => quoteName(columns[position].name)).join(', ')})`;
}

/** A row for each table that is being redistributed, or was when its process ended. A transaction too sees the newest. */
export function redistributionsView(store: Store): ComputedView {
  return systemView('redistributions', COLUMNS, () =>
    store.redistributions.progress(store.snapshot).map((copy) => ({
      table_name: copy.table.name,
      distribution: distributionOf(copy.table),
      partitions: copy.partitions,
      running: copy.isRunning,
      progress: copy.rowsTotal === 0 ? 1 : copy.rowsDone / copy.rowsTotal,
      rows_done: copy.rowsDone,
      rows_total: copy.rowsTotal,
      rows_copied: copy.copiedRows,
      rows_deleted: copy.deletedRows,
      updated_at: new Date(copy.updatedAt),
    })),
  );
}
