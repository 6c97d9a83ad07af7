import type { Demand } from '../graph/task-graph.js';
import type { Attempt } from '../state/events.js';
import { Capacity, type Resources, UNLIMITED, wholeAmount } from './capacity.js';
import { Fleet, type WorkerSpec } from './fleet.js';
import { Holders } from './holders.js';
import { type Claim, newClaim, placeClaim, type Start, suits } from './placement.js';
import { DEFAULT_ORDERING, type Ordering, POLICIES } from './policies.js';
import { ReadyQueue } from './ready-queue.js';
import type { QuerySpec, Request, ScheduledQuery } from './workload-graph.js';

export const DEFAULT_POOL = 'default';

/** A task may pass those this many ranks ahead of it, to a worker that holds its data and not theirs. */
const LOCALITY_RANKS = 2;

interface Reservation {
  readonly capacity: Capacity;
  readonly charge: Resources;
}

/** What a task turned out to need. */
export type RealUse = Partial<Pick<Demand, 'memory' | 'io'>>;

/**
 * Decides when and where the ready tasks of all queries run. Like the state machine it has no clock or I/O: it is
 * told what changed, and `schedule` then says what starts.
 */
export class Scheduler {
  readonly fleet = new Fleet();
  readonly pools = new Map<string, Capacity>();
  readonly queries = new Set<ScheduledQuery>();
  private readonly ordering: Ordering;
  private readonly queue: ReadyQueue;
  private readonly tables = new Map<string, Holders>();

  constructor({ policy = DEFAULT_ORDERING.policy, ageing = DEFAULT_ORDERING.ageing }: Partial<Ordering> = {}) {
    this.ordering = { policy, ageing };
    this.queue = new ReadyQueue(ageing);
  }

  /** Tasks that run already go on, even past lower limits. */
  setPool(name: string, { memory = Infinity, io = Infinity, tasks = Infinity }: Partial<Resources>): void {
    this.poolOf(name).limits = { memory, io, tasks };
  }

  /** Its queries go on without limits. */
  removePool(name: string): void {
    this.pools.delete(name);
  }

  /** A worker that is known already stays as it is. */
  join(worker: WorkerSpec): void {
    if (!this.fleet.get(worker.id)) this.fleet.join(worker);
  }

  drain(id: string): void {
    const worker = this.fleet.get(id);
    if (worker) this.fleet.drain(worker);
  }

  /** Releases the worker's tasks too. */
  leave(id: string): void {
    const worker = this.fleet.get(id);
    if (!worker) return;
    this.fleet.remove(worker);
    for (const { running } of this.queries) {
      for (const request of running) if (request.place?.worker === worker) this.release(request);
    }
  }

  open({ id, graph, pool = DEFAULT_POOL, workerPool = pool, maxRunning = Infinity }: QuerySpec): ScheduledQuery {
    const query: ScheduledQuery = { id, pool, workerPool, maxRunning, stages: [], running: new Set() };
    const ranks = POLICIES[this.ordering.policy](graph);
    for (const [template, { tasks, tables, inputs, demand }] of graph.templates.entries()) {
      const cached = this.fleet.size > 1 ? tables.map((table) => this.holdersOf(table, tasks)) : [];
      const nearby = inputs.filter(({ from }) => from === 'same').map((input) => query.stages[input.template].output);
      const output = new Holders();
      query.stages.push({
        query,
        rank: ranks[template],
        waiting: new Map(),
        reads: [...cached, ...nearby],
        leaves: [...cached, output],
        output,
        demand,
        isMeasured: false,
      });
    }
    this.queries.add(query);
    return query;
  }

  /** Releases its tasks too. */
  close(query: ScheduledQuery): void {
    for (const request of requestsOf(query)) this.release(request);
    this.queries.delete(query);
  }

  /** Queues a ready attempt, of a task that has no other waiting. */
  request(query: ScheduledQuery, { task, attempt }: Attempt, now: number): Request {
    const request = { stage: query.stages[task.template], task, attempt, readyAt: now, place: undefined };
    this.queue.add(request);
    return request;
  }

  /** Takes a request out of the queue, or frees its place. Once more does nothing. */
  release(request: Request): void {
    const { stage, place } = request;
    if (!place) return this.queue.remove(request);
    if (!stage.query.running.delete(request)) return;
    place.pool.giveBack(place.charge);
    this.fleet.giveBack(place.worker, place.charge);
  }

  /** Charges a task what it really needs. The template's later tasks are charged the most that any has needed. */
  correct(request: Request, use: RealUse): void {
    const { stage, place } = request;
    if (!place || !stage.query.running.has(request)) return;
    const { memory = stage.demand.memory, io = stage.demand.io } = use;
    const known = stage.isMeasured ? stage.demand : { memory, io };
    stage.demand = { ...stage.demand, memory: Math.max(memory, known.memory), io: Math.max(io, known.io) };
    stage.isMeasured = true;

    place.pool.giveBack(place.charge);
    place.worker.capacity.giveBack(place.charge);
    place.charge = chargeOf({ memory, io }, place.pool, place.worker.spec.memory);
    place.pool.take(place.charge);
    place.worker.capacity.take(place.charge);
  }

  /** Starts every task that fits, in the policy's order. */
  schedule(now: number): Start[] {
    const starts: Start[] = [];
    const reservations: Reservation[] = [];
    let position = 0;
    for (let oldest; !this.fleet.isFull && (oldest = this.queue.at(position));) {
      const claim = this.claimOf(oldest);
      const start = claim && placeClaim(claim, this.fleet, this.rivalsOf(position));
      if (start) {
        this.start(start, now);
        starts.push(start);
        continue;
      }
      if (claim && now - oldest.readyAt >= this.ordering.ageing) reservations.push(...this.reserve(claim));
      position++;
    }
    for (const { capacity, charge } of reservations) capacity.giveBack(charge);
    return starts;
  }

  /** There is none while its query runs all that it may, or has no workers. */
  private claimOf(request: Request): Claim | undefined {
    const { query, demand } = request.stage;
    const largestMemory = this.fleet.largestMemory(query.workerPool);
    if (largestMemory === undefined || query.running.size >= query.maxRunning) return undefined;
    const pool = this.poolOf(query.pool);
    return newClaim(request, pool, chargeOf(demand, pool, largestMemory), this.fleet);
  }

  private *rivalsOf(position: number): Generator<Claim> {
    for (const request of this.queue.closeBehind(position, LOCALITY_RANKS)) {
      const claim = this.claimOf(request);
      if (claim) yield claim;
    }
  }

  /**
   * Charges a task as if it ran, so that smaller ones behind it stop taking the room that it waits for. While its own
   * pool holds it back it reserves no worker, since that would delay other pools.
   */
  private reserve(claim: Claim): Reservation[] {
    const { pool, charge } = claim;
    const worker = pool.fits(charge) ? this.fleet.roomiest((candidate) => suits(candidate, claim)) : undefined;
    return (worker ? [pool, worker.capacity] : [pool]).map((capacity) => {
      capacity.take(charge);
      return { capacity, charge };
    });
  }

  private start({ request, worker, pool, charge }: Start, now: number): void {
    const { stage, task } = request;
    this.queue.remove(request);
    request.place = { worker, pool, charge, startedAt: now };
    stage.query.running.add(request);
    pool.take(charge);
    this.fleet.take(worker, charge);
    if (this.fleet.size > 1) for (const holders of stage.leaves) holders.add(task.partition, worker);
  }

  private poolOf(name: string): Capacity {
    const pool = this.pools.get(name) ?? new Capacity(UNLIMITED);
    this.pools.set(name, pool);
    return pool;
  }

  private holdersOf(table: string, partitions: number): Holders {
    const key = `${partitions} ${table}`;
    const holders = this.tables.get(key) ?? new Holders();
    this.tables.set(key, holders);
    return holders;
  }
}

/** A query's running requests, and then its waiting ones. */
export function requestsOf({ running, stages }: ScheduledQuery): Request[] {
  return [...running, ...stages.flatMap(({ waiting }) => [...waiting.values()])];
}

/** A task larger than a limit is charged the whole of it, and so runs alone. */
function chargeOf({ memory, io }: Required<RealUse>, { limits }: Capacity, workerMemory: number): Resources {
  return {
    memory: Math.min(wholeAmount(memory), Math.floor(Math.min(limits.memory, workerMemory))),
    io: Math.min(wholeAmount(io), Math.floor(limits.io)),
    tasks: 1,
  };
}
