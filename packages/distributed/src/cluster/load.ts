import { loadSharedStore } from '@planisphere/storage';
import type { Cluster, ClusterHost } from './cluster.js';
import type { ClusterOptions } from './options.js';
import type { PoolWorker, WorkerOptions } from './pool-worker.js';

// An embedded database loads none of the cluster's code.

export async function connectCluster(options: ClusterOptions | string, host: ClusterHost): Promise<Cluster> {
  return (await import('./cluster.js')).Cluster.connect(options, host);
}

export async function countWorkers(options: ClusterOptions | string): Promise<number> {
  return (await import('./survey.js')).countWorkers(options);
}

export async function startWorker(options: WorkerOptions): Promise<PoolWorker> {
  return (await import('./pool-worker.js')).PoolWorker.start(options);
}

/** Checks that the SDK is installed, and leaves a secret for this user's processes to find. Says where it is. */
export async function prepareLocalCluster(): Promise<string> {
  await (await import('./temporal.js')).loadSdk();
  return (await import('./home.js')).provideSecret();
}

/** Removes the rows that interrupted front ends have left in this user's store, which no later one may come to sweep. */
export async function tidyLocalCluster(): Promise<void> {
  const [{ FrontEndFolder }, { homeStore }] = await Promise.all([loadSharedStore(), import('./home.js')]);
  await new FrontEndFolder(homeStore()).sweep();
}
