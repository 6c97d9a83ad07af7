import { MAX_PARTITIONS, type Plan, planNodes } from '@planisphere/cascades';
import { type Cluster, type ClusterOptions, connectCluster, countWorkers } from '@planisphere/distributed';
import type { Engine } from '../connections/engine.js';
import type { DatabaseOptions, Settings } from '../settings/settings.js';

/** It divides evenly among the one, two or three workers that may come. */
const PARTITIONS_OF_EMPTY_POOL = 6;

/** One for each worker, and at least two, so that a second worker has something to do. */
async function partitionsFor(cluster: ClusterOptions | string): Promise<number> {
  const workers = await countWorkers(cluster);
  return workers === 0 ? PARTITIONS_OF_EMPTY_POOL : Math.min(MAX_PARTITIONS, Math.max(2, workers));
}

/** It also leaves out the secrets, since settings are shown and saved in reports. */
export async function withClusterDefaults(
  settings: Settings,
  { cluster, partitions }: DatabaseOptions,
): Promise<Settings> {
  if (cluster === undefined) return settings;
  const shown = typeof cluster === 'string' ? cluster : { temporal: cluster.temporal, pool: cluster.pool };
  return Object.freeze({ ...settings, cluster: shown, partitions: partitions ?? (await partitionsFor(cluster)) });
}

export function joinCluster(
  options: ClusterOptions | string,
  { runtime, store: tables, workload: { dispatcher }, initialSettings: { tempFolder } }: Engine,
  cellFolder: string | undefined,
): Promise<Cluster> {
  return connectCluster(options, { runtime, tables, dispatcher, tempFolder, cellFolder });
}

/** Constants, series and system views are at hand in the front end. */
export function readsTables({ root }: Plan): boolean {
  return planNodes(root).some(({ operator }) => operator === 'Scan');
}
