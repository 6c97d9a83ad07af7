/** The eight tables in a database that an earlier run has left. */
import { type Database, PlanisphereError } from '@planisphere/database';
import { chunksBetween } from './chunks.js';
import { type GenerationOptions, generatorJob } from './generation.js';
import { KEY_PERIOD, orderNumber, scaleOf, USED_KEYS } from './scale.js';
import { SCHEMA, TABLE_NAMES } from './schema.js';
import { textPool } from './text-pool.js';

async function numberOf(db: Database, sql: string, signal?: AbortSignal): Promise<number> {
  return Number((await db.query(sql, [], { signal })).rows()[0][0]);
}

/** Whether the database holds the tables. It throws if it holds only some, or those of another scale factor. */
export async function hasTables(db: Database, scaleFactor: number): Promise<boolean> {
  const names = (await db.query('SHOW TABLES')).rows().map(([name]) => String(name).toLowerCase());
  if (!TABLE_NAMES.some((table) => names.includes(table))) return false;
  for (const table of TABLE_NAMES) {
    if (names.includes(table) && (await db.query(`SELECT 1 FROM ${table} LIMIT 1`)).rowCount > 0) continue;
    const message = `The database has some of the TPC-H tables, but "${table}" is missing or empty; drop them, or use another`;
    throw new PlanisphereError('ALREADY_EXISTS', message);
  }
  const suppliers = await numberOf(db, 'SELECT count(*) FROM supplier');
  if (suppliers === scaleOf(scaleFactor).suppliers) return true;
  const message = `The database has the TPC-H tables of scale factor ${suppliers / scaleOf(1).suppliers}, not ${scaleFactor}`;
  throw new PlanisphereError('ALREADY_EXISTS', message);
}

/** Deletes the sales that RF1 inserted, and generates again those that RF2 deleted, which are always the first. */
export async function undoRefreshes(db: Database, { scaleFactor, signal }: GenerationOptions): Promise<void> {
  const scale = scaleOf(scaleFactor);
  for (const table of ['orders', 'lineitem'] as const) {
    const [key] = SCHEMA[table].key;
    const isInserted = `${key} % ${KEY_PERIOD} BETWEEN ${USED_KEYS} AND ${2 * USED_KEYS - 1}`;
    await db.query(`DELETE FROM ${table} WHERE ${isInserted}`, [], { signal });
    const firstKey = await numberOf(db, `SELECT min(${key}) FROM ${table}`, signal);
    const deleted = firstKey > 0 ? orderNumber(firstKey) - 1 : scale.orders;
    if (deleted === 0) continue;
    const chunks = chunksBetween(table, scale, await textPool(), db.settings.cellRows, 0, deleted);
    await db.load(table, generatorJob('loadChunk'), chunks, { signal });
  }
}
