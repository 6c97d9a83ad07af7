import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { DuckDBConnection, DuckDBResultReader } from '@duckdb/node-api';
import { PlanisphereError, quoteString } from '@planisphere/database';
import type { GenerationOptions } from '../generator/generation.js';
import { columnTypes, createTableSql, TABLE_NAMES } from '../generator/schema.js';
import { writeTables } from '../generator/write-tables.js';
import type { Answer } from '../queries/digest.js';
import type { DataFolder } from './data-folder.js';
import { type Engine, isInexact } from './engine.js';

/** DuckDB, to time and check Planisphere against. */
export interface Peer extends Engine {
  readonly version: string;
  /** Loads the same rows with the same keys, through temporary files. */
  load(options: GenerationOptions): Promise<void>;
  /** Makes the tables views of the same files. */
  attach(data: DataFolder, scaleFactor: number): Promise<void>;
  close(): void;
}

async function importDuckDB(): Promise<typeof import('@duckdb/node-api')> {
  try {
    return await import('@duckdb/node-api');
  } catch (cause) {
    throw new PlanisphereError('UNSUPPORTED', 'Comparing needs DuckDB: run `npm install @duckdb/node-api`', { cause });
  }
}

function answerOf(result: DuckDBResultReader): Answer {
  return {
    rows: result.getRows().map((row) => row.map((value) => (value === null ? null : String(value)))),
    inexact: result.columnTypes().map(isInexact),
  };
}

async function copyTables(connection: DuckDBConnection, threads: number, options: GenerationOptions): Promise<void> {
  const folder = mkdtempSync(join(tmpdir(), 'planisphere-tpch-'));
  const removeFiles = (): void => rmSync(folder, { recursive: true, force: true });
  options.signal?.addEventListener('abort', removeFiles);
  try {
    const report = (share: number): void => options.onProgress?.(share);
    const files = await writeTables({
      ...options,
      folder,
      format: 'csv',
      threads,
      onProgress: (share) => report(share / 2),
    });
    const allBytes = files.reduce((sum, { bytes }) => sum + bytes, 0);
    let copiedBytes = 0;
    for (const { table, path, bytes } of files) {
      await connection.run(createTableSql(table, options.scaleFactor));
      await connection.run(`COPY ${table} FROM ${quoteString(path)} (FORMAT csv, HEADER true)`);
      copiedBytes += bytes;
      report((1 + copiedBytes / allBytes) / 2);
    }
  } finally {
    options.signal?.removeEventListener('abort', removeFiles);
    removeFiles();
  }
}

async function createViews(
  connection: DuckDBConnection,
  { format, pathOf }: DataFolder,
  scaleFactor: number,
): Promise<void> {
  if (format === 'arrow')
    throw new PlanisphereError('UNSUPPORTED', 'DuckDB needs an extension to read Arrow files; compare on Parquet');
  for (const table of TABLE_NAMES) {
    const path = quoteString(pathOf(table));
    const columns = columnTypes(table, scaleFactor).map(({ name, sql }) => `${name}: '${sql}'`);
    const dialect = format === 'tbl' ? "delim = '|', header = false" : "delim = ',', header = true";
    const source =
      format === 'parquet'
        ? path
        : `read_csv(${path}, ${dialect}, auto_detect = false, columns = {${columns.join(', ')}})`;
    await connection.run(`CREATE VIEW ${table} AS SELECT * FROM ${source}`);
  }
}

export async function openPeer(threads: number): Promise<Peer> {
  const duckdb = await importDuckDB();
  const settings = { threads: String(threads), autoinstall_known_extensions: 'false' };
  const instance = await duckdb.DuckDBInstance.create(':memory:', settings);
  const connection = await instance.connect();
  return {
    version: duckdb.version(),
    load: (options) => copyTables(connection, threads, options),
    attach: (data, scaleFactor) => createViews(connection, data, scaleFactor),
    // A connection runs one query at a time, so each takes its own, and streams can overlap.
    async run(sql) {
      const own = await instance.connect();
      try {
        const start = performance.now();
        const result = await own.runAndReadAll(sql);
        return { milliseconds: performance.now() - start, readAnswer: () => answerOf(result) };
      } finally {
        own.closeSync();
      }
    },
    close() {
      connection.closeSync();
      instance.closeSync();
    },
  };
}
