import type { Capacity, Resources } from './capacity.js';
import { type Fleet, serves, type Worker } from './fleet.js';
import type { Request } from './workload-graph.js';

/** Past this load, a worker's cache is no reason to pass over an idler one. */
const CROWDED = 0.5;

/** After so many attempts the trouble may be a worker's, such as a full disk, and the task goes elsewhere. */
const ATTEMPTS_IN_PLACE = 2;

/** A stage's oldest request, and what any of the stage's tasks would be charged. */
export interface Claim {
  readonly request: Request;
  readonly pool: Capacity;
  readonly charge: Resources;
  /** Workers that it is kept from. */
  readonly shunned: readonly Worker[];
}

export interface Start extends Claim {
  readonly worker: Worker;
}

/** A task shuns the workers of its earlier attempts only if some other could run it. */
export function newClaim(request: Request, pool: Capacity, charge: Resources, fleet: Fleet): Claim {
  const anywhere = { request, pool, charge, shunned: [] };
  if (request.attempt <= ATTEMPTS_IN_PLACE) return anywhere;
  const elsewhere = { ...anywhere, shunned: request.stage.output.of(request.task.partition) };
  return fleet.some((worker) => suits(worker, elsewhere)) ? elsewhere : anywhere;
}

/** Whether the worker could run it when idle. */
export function suits(worker: Worker, { request, charge, shunned }: Claim): boolean {
  return (
    serves(worker, request.stage.query.workerPool) && worker.spec.memory >= charge.memory && !shunned.includes(worker)
  );
}

/**
 * If the claim fits, starts a task: the claim's own on a worker that holds its data, or else one on the least loaded
 * worker. That prefers a task whose data it holds, from the same stage or from the `rivals` that come close behind.
 */
export function placeClaim(claim: Claim, fleet: Fleet, rivals: Iterable<Claim>): Start | undefined {
  const { request, pool, charge } = claim;
  if (!pool.fits(charge)) return undefined;
  const holders = request.stage.reads
    .flatMap((data) => data.of(request.task.partition))
    .filter(({ draining }) => !draining);
  const home = holders.find((holder) => holder.capacity.load <= CROWDED && fitsOn(holder, claim));
  if (home) return { worker: home, ...claim };

  const worker = fleet.leastLoaded((candidate) => fitsOn(candidate, claim));
  if (!worker) return undefined;
  // A task whose data is nowhere gains nothing by waiting.
  return localStart(worker, [claim]) ?? localStart(worker, holders.length > 0 ? rivals : []) ?? { worker, ...claim };
}

function localStart(worker: Worker, claims: Iterable<Claim>): Start | undefined {
  for (const claim of claims) {
    if (!fitsOn(worker, claim)) continue;
    const { reads, waiting } = claim.request.stage;
    for (const data of reads) {
      for (const partition of data.heldBy(worker)) {
        const request = waiting.get(partition);
        if (request && request.attempt <= ATTEMPTS_IN_PLACE) return { ...claim, request, worker };
      }
    }
  }
  return undefined;
}

function fitsOn(worker: Worker, claim: Claim): boolean {
  return claim.pool.fits(claim.charge) && worker.capacity.fits(claim.charge) && suits(worker, claim);
}
