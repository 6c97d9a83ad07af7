import { Database } from 'planisphere';
import { createTableSql, loadTables, TABLE_NAMES } from 'planisphere/tpch';

export const SCALE_FACTOR = 0.01;
export const SCHEMA = TABLE_NAMES.map((table) => createTableSql(table, SCALE_FACTOR)).join(';\n');

/** The tables as arrays of objects, and their statistics. */
export async function tpchData() {
  const db = await Database.open({ threads: 1 });
  try {
    await loadTables(db, { scaleFactor: SCALE_FACTOR });
    const tables = new Map();
    for (const name of TABLE_NAMES) tables.set(name, (await db.query(`SELECT * FROM ${name}`)).toObjects());
    return { tables, statistics: db.catalog.exportStatistics() };
  } finally {
    await db.close();
  }
}
