import { mkdirSync, renameSync, rmSync, statfsSync, statSync, writeFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { PlanisphereError, runJob } from '@planisphere/database';
import { type Chunk, chunksOf } from './chunks.js';
import type { FileFormat } from './format-rows.js';
import { describeBytes, type GenerationOptions, generatorJob, trackProgress } from './generation.js';
import { type Scale, scaleOf } from './scale.js';
import { SCHEMA, TABLE_NAMES, type TableName } from './schema.js';
import { textPool } from './text-pool.js';
import type { FileTask } from './tpch.worker.js';

/** The options of `writeTables`. */
export interface WriteOptions extends GenerationOptions {
  /** Created if it is missing. Files of the same names are replaced. */
  readonly folder: string;
  /** `tbl` by default. */
  readonly format?: FileFormat;
  /** The number of cores by default. */
  readonly threads?: number;
}

/** A file that `writeTables` wrote. */
export interface TableFile {
  readonly table: TableName;
  readonly path: string;
  readonly rows: number;
  readonly bytes: number;
}

const BYTES_PER_SCALE_FACTOR = 1.1e9;
const CHUNK_ROWS = 16_384;

function checkDiskSpace({ factor }: Scale, folder: string): void {
  const { bavail, bsize } = statfsSync(folder);
  const [needed, free] = [factor * BYTES_PER_SCALE_FACTOR, bavail * bsize];
  if (needed <= free) return;
  const message = `Scale factor ${factor} needs about ${describeBytes(needed)}, and ${folder} has ${describeBytes(free)} free`;
  throw new PlanisphereError('LIMIT_EXCEEDED', message);
}

function startFile(path: string, format: FileFormat, chunks: readonly Chunk[]): FileTask[] {
  const header = format === 'csv' ? `${Object.keys(SCHEMA[chunks[0].table].columns).join(',')}\n` : '';
  writeFileSync(path, header);
  const positions = new BigInt64Array(new SharedArrayBuffer(8 * (chunks.length + 1))).fill(-1n);
  positions[0] = BigInt(header.length);
  return chunks.map((chunk, index) => ({ chunk, format, path, index, positions }));
}

/**
 * Writes the eight tables as `<table>.tbl` or `<table>.csv`. The files take those names only when all are whole, so an
 * interrupted run leaves nothing that could pass for complete data.
 */
export async function writeTables(options: WriteOptions): Promise<TableFile[]> {
  const { folder, format = 'tbl', threads = availableParallelism(), signal } = options;
  const scale = scaleOf(options.scaleFactor);
  mkdirSync(folder, { recursive: true });
  checkDiskSpace(scale, folder);
  const pathOf = (table: TableName): string => join(folder, `${table}.${format}`);
  const draftOf = (table: TableName): string => `${pathOf(table)}.partial`;
  const removeDrafts = (): void => TABLE_NAMES.forEach((table) => rmSync(draftOf(table), { force: true }));
  // The caller may end the process right after aborting, before the threads have stopped.
  signal?.addEventListener('abort', removeDrafts);
  try {
    const pool = await textPool();
    const tasks = TABLE_NAMES.flatMap((table) =>
      startFile(draftOf(table), format, chunksOf(table, scale, pool, CHUNK_ROWS)),
    );
    const onTaskDone = trackProgress(tasks.length, options);
    const rowCounts = await runJob<number>(generatorJob('writeChunk'), tasks, { threads, signal, onTaskDone });
    return TABLE_NAMES.map((table) => {
      const path = pathOf(table);
      renameSync(draftOf(table), path);
      const rows = tasks.reduce((sum, task, index) => sum + (task.chunk.table === table ? rowCounts[index] : 0), 0);
      return { table, path, rows, bytes: statSync(path).size };
    });
  } finally {
    signal?.removeEventListener('abort', removeDrafts);
    removeDrafts();
  }
}
