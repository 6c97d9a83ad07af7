import { Database, parseByteSize, type WorkloadOptions } from '@planisphere/database';
import { readJson } from './files.js';
import type { DatabaseFlags } from './flags.js';

/** Opens a database as the flags say, for as long as `work` takes. */
export async function withDatabase<Value>(
  {
    db: path,
    cellStore,
    threads,
    partitions,
    memoryLimit,
    learning,
    workload,
    applicationName,
  }: DatabaseFlags & { readonly learning?: boolean },
  work: (db: Database) => Promise<Value>,
): Promise<Value> {
  const db = await Database.open({
    path,
    cellStore,
    threads,
    partitions,
    learning,
    applicationName,
    workload: workload === undefined ? undefined : await readJson<WorkloadOptions>(workload),
    memoryLimit: memoryLimit === undefined ? undefined : parseByteSize(memoryLimit),
  });
  try {
    return await work(db);
  } finally {
    await db.close();
  }
}
