import { appendFileSync, mkdirSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { PlanisphereError, type RowBatch } from '@planisphere/database';
import { chunksBetween, generateChunk } from './chunks.js';
import { formatRows, headerLine, type TextFormat } from './format-rows.js';
import { type GenerationOptions, trackProgress } from './generation.js';
import { type Scale, scaleOf } from './scale.js';
import { type ColumnKind, SCHEMA } from './schema.js';
import { textPool } from './text-pool.js';

/** The thousandth set would start on a second round of keys. */
const MAX_SETS = 999;
const CHUNK_ROWS = 65_536;

/** The options of `writeRefreshSets`. */
export interface RefreshOptions extends GenerationOptions {
  /** Created if it is missing. Files of the same names are replaced. */
  readonly folder: string;
  /** The numbers of the sets, which count from 1. */
  readonly sets: readonly number[];
  /** `tbl` by default. */
  readonly format?: TextFormat;
}

/** A file of a refresh set. */
export interface RefreshFile {
  readonly path: string;
  readonly rows: number;
  readonly bytes: number;
}

/** The orders and lines that RF1 inserts, and the keys of the orders that RF2 deletes. */
export type RefreshSet = Readonly<Record<'orders' | 'lineitem' | 'delete', RefreshFile>>;

/** The orders in each set: a thousandth of the table, rounded as TPC's generator does, and at least one. */
function ordersInSet({ orders }: Scale): number {
  return Math.max(1, 10 * Math.floor(orders / 10_000));
}

/** How many refresh sets a scale factor has. */
export function refreshSetCount(scaleFactor: number): number {
  const scale = scaleOf(scaleFactor);
  return Math.min(MAX_SETS, Math.floor(scale.orders / ordersInSet(scale)));
}

function checkRefreshSet(set: number, scaleFactor: number): void {
  const most = refreshSetCount(scaleFactor);
  if (Number.isInteger(set) && set >= 1 && set <= most) return;
  throw new PlanisphereError(
    'INVALID_ARGUMENT',
    `Scale factor ${scaleFactor} has refresh sets 1 to ${most}, not ${set}`,
  );
}

function fileName(kind: keyof RefreshSet, set: number, format: TextFormat): string {
  if (format === 'csv') return `${kind}.u${set}.csv`;
  return kind === 'delete' ? `delete.${set}` : `${kind}.tbl.u${set}`;
}

/** The file takes its name only when it is whole. Of each batch it takes as many columns as are given. */
function writeFile(
  path: string,
  format: TextFormat,
  columns: Readonly<Record<string, ColumnKind>>,
  batches: Iterable<RowBatch>,
): RefreshFile {
  const [draft, kinds] = [`${path}.partial`, Object.values(columns)];
  let rows = 0;
  try {
    writeFileSync(draft, headerLine(Object.keys(columns), format));
    for (const batch of batches) {
      appendFileSync(draft, formatRows({ ...batch, columns: batch.columns.slice(0, kinds.length) }, kinds, format));
      rows += batch.rowCount;
    }
    renameSync(draft, path);
  } finally {
    rmSync(draft, { force: true });
  }
  return { path, rows, bytes: statSync(path).size };
}

/** Writes the data of TPC-H's refresh functions. As `tbl`, the files have dbgen's names and bytes. */
export async function writeRefreshSets(options: RefreshOptions): Promise<RefreshSet[]> {
  const { scaleFactor, folder, sets, format = 'tbl', signal } = options;
  for (const set of sets) checkRefreshSet(set, scaleFactor);
  if (sets.length === 0) return [];
  mkdirSync(folder, { recursive: true });
  const [scale, pool] = [scaleOf(scaleFactor), await textPool()];
  const size = ordersInSet(scale);
  function* rows(table: 'orders' | 'lineitem', start: number): Generator<RowBatch> {
    for (const chunk of chunksBetween(table, scale, pool, CHUNK_ROWS, start, start + size)) yield generateChunk(chunk);
  }
  const [written, onSetDone]: [RefreshSet[], () => void] = [[], trackProgress(sets.length, options)];
  for (const set of sets) {
    await new Promise(setImmediate);
    signal?.throwIfAborted();
    const start = (set - 1) * size;
    const pathOf = (kind: keyof RefreshSet): string => join(folder, fileName(kind, set, format));
    const inserted = (table: 'orders' | 'lineitem'): RefreshFile =>
      writeFile(pathOf(table), format, SCHEMA[table].columns, rows(table, scale.orders + start));
    const deleted = writeFile(pathOf('delete'), format, { o_orderkey: 'orderKey' }, rows('orders', start));
    written.push({ orders: inserted('orders'), lineitem: inserted('lineitem'), delete: deleted });
    onSetDone();
  }
  return written;
}
