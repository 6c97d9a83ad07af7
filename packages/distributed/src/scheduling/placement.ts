import type { Capacity, Resources } from './capacity.js';
import { canStart, type Fleet, type Worker } from './fleet.js';
import type { Request } from './workload-graph.js';

/** Past this load, a worker's cache is no reason to pass over an idler one. */
const CROWDED = 0.5;

/** A stage's oldest request, and what any of the stage's tasks would be charged. */
export interface Claim {
  readonly request: Request;
  readonly pool: Capacity;
  readonly charge: Resources;
}

export interface Start extends Claim {
  readonly worker: Worker;
}

/**
 * If the claim fits, starts a task: the claim's own on a worker that holds its data, or else one on the least loaded
 * worker. That prefers a task whose data it holds, from the same stage or from the `rivals` that come close behind.
 */
export function placeClaim(claim: Claim, fleet: Fleet, rivals: Iterable<Claim>): Start | undefined {
  const { request, pool, charge } = claim;
  const { query, reads } = request.stage;
  if (!pool.fits(charge)) return undefined;
  const holders = reads.flatMap((data) => data.of(request.task.partition)).filter(({ draining }) => !draining);
  const home = holders.find((holder) => holder.capacity.load <= CROWDED && fitsOn(holder, claim));
  if (home) return { ...claim, worker: home };

  const worker = fleet.leastLoaded(query.workerPool, charge);
  if (!worker) return undefined;
  // A task whose data is nowhere gains nothing by waiting.
  return localStart(worker, [claim]) ?? localStart(worker, holders.length > 0 ? rivals : []) ?? { ...claim, worker };
}

function localStart(worker: Worker, claims: Iterable<Claim>): Start | undefined {
  for (const claim of claims) {
    if (!fitsOn(worker, claim)) continue;
    const { reads, waiting } = claim.request.stage;
    for (const data of reads) {
      for (const partition of data.heldBy(worker)) {
        const request = waiting.get(partition);
        if (request) return { ...claim, request, worker };
      }
    }
  }
  return undefined;
}

function fitsOn(worker: Worker, { request, pool, charge }: Claim): boolean {
  return pool.fits(charge) && canStart(worker, request.stage.query.workerPool, charge);
}
