import { Database, parseByteSize, type WorkloadOptions } from '@planisphere/database';
import { type ClusterFlags, clusterOptionsOf } from './cluster/flags.js';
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
    tempFolder,
    tempLimit,
    learning,
    workload,
    applicationName,
    ...clusterFlags
  }: DatabaseFlags & ClusterFlags & { readonly learning?: boolean },
  work: (db: Database) => Promise<Value>,
): Promise<Value> {
  const db = await Database.open({
    path,
    cellStore,
    threads,
    partitions,
    learning,
    applicationName,
    cluster: await clusterOptionsOf(clusterFlags),
    workload: workload === undefined ? undefined : await readJson<WorkloadOptions>(workload),
    memoryLimit: memoryLimit === undefined ? undefined : parseByteSize(memoryLimit),
    tempFolder,
    tempLimit: tempLimit === undefined ? undefined : parseByteSize(tempLimit),
  });
  try {
    return await work(db);
  } finally {
    await db.close();
  }
}
