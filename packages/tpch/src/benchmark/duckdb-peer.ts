import { join } from 'node:path';
import type { DuckDBConnection, DuckDBInstance, DuckDBResultReader } from '@duckdb/node-api';
import { PlanisphereError, quoteString } from '@planisphere/database';
import type { GenerationOptions } from '../generator/generation.js';
import { columnTypes, createTableSql, TABLE_NAMES } from '../generator/schema.js';
import { writeTables } from '../generator/write-tables.js';
import type { Answer } from '../queries/digest.js';
import type { DataFolder } from './data-folder.js';
import { type Engine, isInexact } from './engine.js';
import { withTemporaryFolder } from './temporary-folder.js';

/** DuckDB, to time and check Planisphere against. */
export interface Peer extends Engine {
  readonly version: string;
  /** Loads the same rows with the same keys, through temporary files. */
  load(options: GenerationOptions): Promise<void>;
  /** Makes the tables views of the same files. */
  attach(data: DataFolder, scaleFactor: number): Promise<void>;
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

function copyTables(connection: DuckDBConnection, threads: number, options: GenerationOptions): Promise<void> {
  return withTemporaryFolder(options.signal, async (folder) => {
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
  });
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

/** A connection runs one query at a time, so each piece of work takes its own, and streams can overlap. */
async function withConnection<Result>(
  instance: DuckDBInstance,
  work: (connection: DuckDBConnection) => Promise<Result>,
): Promise<Result> {
  const connection = await instance.connect();
  try {
    return await work(connection);
  } finally {
    connection.closeSync();
  }
}

function peerOf(instance: DuckDBInstance, version: string, threads: number): Peer {
  return {
    version,
    load: (options) => withConnection(instance, (connection) => copyTables(connection, threads, options)),
    attach: (data, scaleFactor) => withConnection(instance, (connection) => createViews(connection, data, scaleFactor)),
    run: (sql) =>
      withConnection(instance, async (connection) => {
        const start = performance.now();
        const result = await connection.runAndReadAll(sql);
        return { milliseconds: performance.now() - start, readAnswer: () => answerOf(result) };
      }),
    transact: (statements) =>
      withConnection(instance, async (connection) => {
        const counts: number[] = [];
        await connection.run('BEGIN');
        for (const sql of statements) counts.push((await connection.run(sql)).rowsChanged);
        await connection.run('COMMIT');
        return counts;
      }),
  };
}

interface PeerOptions {
  readonly threads: number;
  /** Whether its commits go to a file, which is temporary. */
  readonly durable: boolean;
  readonly signal: AbortSignal | undefined;
}

/** Opens an empty DuckDB for as long as `work` takes. */
export async function withPeer<Result>(
  { threads, durable, signal }: PeerOptions,
  work: (peer: Peer) => Promise<Result>,
): Promise<Result> {
  const duckdb = await importDuckDB();
  const settings = { threads: String(threads), autoinstall_known_extensions: 'false' };
  return withTemporaryFolder(signal, async (folder) => {
    const instance = await duckdb.DuckDBInstance.create(durable ? join(folder, 'peer.duckdb') : ':memory:', settings);
    try {
      return await work(peerOf(instance, duckdb.version(), threads));
    } finally {
      instance.closeSync();
    }
  });
}
