import { Capacity, type Resources } from './capacity.js';

export interface WorkerSpec {
  readonly id: string;
  /** A worker in no pool serves them all, as the embedded one does. */
  readonly pool?: string;
  /** The tasks that it runs at once. */
  readonly slots: number;
  /** Bytes. */
  readonly memory: number;
}

export interface Worker {
  readonly spec: WorkerSpec;
  readonly capacity: Capacity;
  /** It finishes its tasks and takes no more. */
  draining: boolean;
}

/** The workers, and which of them can take a task. */
export class Fleet {
  private readonly workers = new Map<string, Worker>();
  /** Those with a free slot, the longest free first. A busy cluster has few, so a search of them is short. */
  private readonly open = new Set<Worker>();
  private readonly largestMemories = new Map<string, number | undefined>();

  get size(): number {
    return this.workers.size;
  }

  get isFull(): boolean {
    return this.open.size === 0;
  }

  all(): Worker[] {
    return [...this.workers.values()];
  }

  get(id: string): Worker | undefined {
    return this.workers.get(id);
  }

  join(spec: WorkerSpec): void {
    const capacity = new Capacity({ memory: spec.memory, io: Infinity, tasks: spec.slots });
    const worker = { spec, capacity, draining: false };
    this.workers.set(spec.id, worker);
    this.open.add(worker);
    this.largestMemories.clear();
  }

  drain(worker: Worker): void {
    worker.draining = true;
    this.open.delete(worker);
    this.largestMemories.clear();
  }

  remove(worker: Worker): void {
    this.drain(worker);
    this.workers.delete(worker.spec.id);
  }

  take(worker: Worker, charge: Resources): void {
    worker.capacity.take(charge);
    if (worker.capacity.load >= 1) this.open.delete(worker);
  }

  giveBack(worker: Worker, charge: Resources): void {
    worker.capacity.giveBack(charge);
    if (!worker.draining && worker.capacity.load < 1) this.open.add(worker);
  }

  /** The most memory that any of a pool's workers has, or undefined if it has none. */
  largestMemory(pool: string): number | undefined {
    if (!this.largestMemories.has(pool)) {
      const memories = this.all().flatMap((worker) => (serves(worker, pool) ? worker.spec.memory : []));
      this.largestMemories.set(pool, memories.length > 0 ? Math.max(...memories) : undefined);
    }
    return this.largestMemories.get(pool);
  }

  leastLoaded(accepts: (worker: Worker) => boolean): Worker | undefined {
    let best: Worker | undefined;
    for (const worker of this.open) {
      if (!accepts(worker)) continue;
      if (worker.capacity.used.tasks === 0) return worker;
      if (!best || worker.capacity.load < best.capacity.load) best = worker;
    }
    return best;
  }

  /** Of those with a free slot, the one with the most free memory. */
  roomiest(accepts: (worker: Worker) => boolean): Worker | undefined {
    let best: Worker | undefined;
    for (const worker of this.open) {
      if (accepts(worker) && (!best || worker.capacity.freeMemory > best.capacity.freeMemory)) best = worker;
    }
    return best;
  }

  some(accepts: (worker: Worker) => boolean): boolean {
    for (const worker of this.workers.values()) if (accepts(worker)) return true;
    return false;
  }
}

export function serves({ spec, draining }: Worker, pool: string): boolean {
  return !draining && (spec.pool ?? pool) === pool;
}
