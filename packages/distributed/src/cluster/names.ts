// How the parts of a cluster find each other in Temporal. Every version of Planisphere must agree on these.

export const WORKFLOW_TYPE = 'planisphereQuery';
const FRONT_END_PREFIX = 'planisphere/front-end/';

/** Nothing is sent there. Its pollers are the pool's workers. */
export function poolQueue(pool: string): string {
  return `planisphere/pool/${pool}`;
}

export function workerQueue(worker: string): string {
  return `planisphere/worker/${worker}`;
}

/** A front end runs the workflows of its own queries. */
export function frontEndQueue(frontEnd: string): string {
  return FRONT_END_PREFIX + frontEnd;
}

export function frontEndOfQueue(queue: string): string {
  return queue.slice(FRONT_END_PREFIX.length);
}

export function workflowPrefix(pool: string): string {
  return `planisphere/${pool}/`;
}

/** A worker that restarts at the same address has another `life`, since it holds none of its outputs. */
export function workerName(address: string, life: string): string {
  return `${address}#${life}`;
}

export function addressOfWorker(worker: string): string {
  return worker.split('#')[0];
}

/** Anything may poll a task queue, under any identity. */
export function isWorkerName(identity: string): boolean {
  return /^https?:\/\/[^/#]+#\w+$/.test(identity);
}
