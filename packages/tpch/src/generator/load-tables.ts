import { type Database, PlanisphereError } from '@planisphere/database';
import { chunksOf } from './chunks.js';
import { describeBytes, type GenerationOptions, generatorJob, trackProgress } from './generation.js';
import { type Scale, scaleOf } from './scale.js';
import { createTableSql, distributionSql, TABLE_NAMES } from './schema.js';
import { textPool } from './text-pool.js';

/** The tables take about 590 MB. The rest is for checking keys and for the queries' intermediate results. */
const BYTES_PER_SCALE_FACTOR = 800 * 2 ** 20;
const FIXED_BYTES = 16 * 2 ** 20;
/** A chunk is split among the partitions, so it grows with them, but not so far that threads hold much memory. */
const MOST_CELLS_PER_CHUNK = 4;

function checkMemory({ factor }: Scale, memoryLimit: number): void {
  const needed = FIXED_BYTES + factor * BYTES_PER_SCALE_FACTOR;
  if (needed <= memoryLimit) return;
  const message = `Scale factor ${factor} needs about ${describeBytes(needed)}, and the memory limit is ${describeBytes(memoryLimit)}`;
  throw new PlanisphereError('OUT_OF_MEMORY', message);
}

/** Creates the eight tables and fills them on the database's threads. If that fails, it drops those that it created. */
export async function loadTables(db: Database, options: GenerationOptions): Promise<void> {
  const { scaleFactor, signal } = options;
  const { memoryLimit, partitions, cellRows } = db.settings;
  const scale = scaleOf(scaleFactor);
  if (db.settings.path === undefined) checkMemory(scale, memoryLimit);
  const created: string[] = [];
  try {
    for (const table of TABLE_NAMES) {
      await db.query(`${createTableSql(table, scaleFactor)} ${distributionSql(table)}`, [], { signal });
      created.push(table);
    }
    const pool = await textPool();
    const chunkRows = cellRows * Math.min(partitions, MOST_CELLS_PER_CHUNK);
    const chunks = TABLE_NAMES.map((table) => chunksOf(table, scale, pool, chunkRows));
    const onTaskDone = trackProgress(chunks.flat().length, options);
    for (const [index, table] of TABLE_NAMES.entries()) {
      await db.load(table, generatorJob('loadChunk'), chunks[index], { signal, onTaskDone });
    }
  } catch (error) {
    await Promise.allSettled(created.map((table) => db.query(`DROP TABLE ${table}`)));
    throw error;
  }
}
