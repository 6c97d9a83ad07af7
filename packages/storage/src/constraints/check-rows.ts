import {
  type CheckConstraint,
  columnsOf,
  compileScalar,
  type TableDefinition,
  type Value,
} from '@planisphere/cascades';
import { decodeCell, type RowBatch, type TableCell, valueReader } from '@planisphere/runtime';
import { presentRows } from '../tables/stored-cell.js';
import { describeKey, RowViolation } from './violations.js';

function checkCondition(table: TableDefinition, { name, condition }: CheckConstraint, batch: RowBatch): void {
  const columns = [...new Set(columnsOf(condition).map(({ id }) => id))];
  const readers = columns.map((position) =>
    valueReader(batch.columns[position], table.columns[position].type, batch.rowCount),
  );
  const evaluate = compileScalar(condition, ({ id }) => columns.indexOf(id));
  const values: Value[] = [];
  for (let row = 0; row < batch.rowCount; row++) {
    for (let slot = 0; slot < readers.length; slot++) values[slot] = readers[slot](row);
    if (evaluate(values) !== false) continue;
    const key = describeKey(table, { columns, values });
    throw new RowViolation(
      `a row with ${key} violates check constraint "${name}" of table "${table.name}"`,
      row,
      columns.at(0),
    );
  }
}

/** Throws unless every row meets the constraints that concern one row alone: NOT NULL and CHECK. */
export function checkRows(table: TableDefinition, batch: RowBatch): void {
  table.columns.forEach(({ name, notNull }, position) => {
    const row = notNull ? (batch.columns[position].nulls?.indexOf(1) ?? -1) : -1;
    if (row < 0 || row >= batch.rowCount) return;
    throw new RowViolation(
      `NULL in column "${name}" violates the NOT NULL constraint of table "${table.name}"`,
      row,
      position,
    );
  });
  for (const check of table.checks) checkCondition(table, check, batch);
}

/** As `checkRows`, for rows that are already stored. */
export function checkStoredRows({ table, stored }: { table: TableDefinition; stored: TableCell }): void {
  checkRows(table, decodeCell(stored.cell, presentRows(stored)));
}
