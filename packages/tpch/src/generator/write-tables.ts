import { mkdirSync, readdirSync, renameSync, rmSync, statfsSync, statSync, writeFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { PlanisphereError, runJob, type TaskOptions, writeJobRows } from '@planisphere/database';
import { type Chunk, chunksOf } from './chunks.js';
import { headerLine, type TextFormat } from './format-rows.js';
import { describeBytes, type GenerationOptions, generatorJob, trackProgress } from './generation.js';
import { type Scale, scaleOf } from './scale.js';
import { columnTypes, SCHEMA, TABLE_NAMES, type TableName } from './schema.js';
import { textPool } from './text-pool.js';
import type { FileTask } from './tpch.worker.js';

/** The formats of `writeTables`, the quickest to query first. */
export const FILE_FORMATS = ['parquet', 'arrow', 'tbl', 'csv'] as const;

/** One of `FILE_FORMATS`. */
export type FileFormat = (typeof FILE_FORMATS)[number];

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

const BYTES_PER_SCALE_FACTOR: Readonly<Record<FileFormat, number>> = {
  tbl: 1.1e9,
  csv: 1.1e9,
  parquet: 0.4e9,
  arrow: 1.4e9,
};
const TEXT_CHUNK_ROWS = 16_384;
const ROW_GROUP_ROWS = 131_072;

function checkDiskSpace({ factor }: Scale, folder: string, format: FileFormat): void {
  const { bavail, bsize } = statfsSync(folder);
  const [needed, free] = [factor * BYTES_PER_SCALE_FACTOR[format], bavail * bsize];
  if (needed <= free) return;
  const message = `Scale factor ${factor} needs about ${describeBytes(needed)}, and ${folder} has ${describeBytes(free)} free`;
  throw new PlanisphereError('LIMIT_EXCEEDED', message);
}

function startFile(path: string, format: TextFormat, chunks: readonly Chunk[]): FileTask[] {
  const header = headerLine(Object.keys(SCHEMA[chunks[0].table].columns), format);
  writeFileSync(path, header);
  const positions = new BigInt64Array(new SharedArrayBuffer(8 * (chunks.length + 1))).fill(-1n);
  positions[0] = BigInt(header.length);
  return chunks.map((chunk, index) => ({ chunk, format, path, index, positions }));
}

interface Draft {
  readonly table: TableName;
  readonly path: string;
  readonly chunks: readonly Chunk[];
}

/** Gives the rows of each file. */
async function writeDrafts(
  drafts: readonly Draft[],
  format: FileFormat,
  { factor }: Scale,
  options: TaskOptions & { readonly threads: number },
): Promise<number[]> {
  if (format === 'parquet' || format === 'arrow') {
    const files = drafts.map(({ table, path, chunks }) => ({
      path,
      format,
      columns: columnTypes(table, factor),
      tasks: chunks,
    }));
    return writeJobRows(generatorJob('loadChunk'), files, options);
  }
  const tasks = drafts.flatMap(({ path, chunks }) => startFile(path, format, chunks));
  const rowCounts = await runJob<number>(generatorJob('writeChunk'), tasks, options);
  return drafts.map(({ path }) =>
    tasks.reduce((sum, task, index) => sum + (task.path === path ? rowCounts[index] : 0), 0),
  );
}

/**
 * Writes the eight tables as `<table>.<format>`. The files take those names only when all are whole, so an
 * interrupted run leaves nothing that could pass for complete data.
 */
export async function writeTables(options: WriteOptions): Promise<TableFile[]> {
  const { folder, format = 'tbl', threads = availableParallelism(), signal } = options;
  const scale = scaleOf(options.scaleFactor);
  mkdirSync(folder, { recursive: true });
  checkDiskSpace(scale, folder, format);
  const pathOf = (table: TableName): string => join(folder, `${table}.${format}`);
  const draftOf = (table: TableName): string => `${pathOf(table)}.partial`;
  const isDraft = (name: string): boolean => TABLE_NAMES.some((table) => name.includes(`${table}.${format}.partial`));
  const removeDrafts = (): void =>
    readdirSync(folder)
      .filter(isDraft)
      .forEach((name) => rmSync(join(folder, name), { force: true }));
  // The caller may end the process right after aborting, before the threads have stopped.
  signal?.addEventListener('abort', removeDrafts);
  try {
    const pool = await textPool();
    const chunkRows = format === 'tbl' || format === 'csv' ? TEXT_CHUNK_ROWS : ROW_GROUP_ROWS;
    const drafts = TABLE_NAMES.map((table) => ({
      table,
      path: draftOf(table),
      chunks: chunksOf(table, scale, pool, chunkRows),
    }));
    const onTaskDone = trackProgress(drafts.flatMap(({ chunks }) => chunks).length, options);
    const rowCounts = await writeDrafts(drafts, format, scale, { threads, signal, onTaskDone });
    return TABLE_NAMES.map((table, index) => {
      const path = pathOf(table);
      renameSync(draftOf(table), path);
      return { table, path, rows: rowCounts[index], bytes: statSync(path).size };
    });
  } finally {
    signal?.removeEventListener('abort', removeDrafts);
    removeDrafts();
  }
}
