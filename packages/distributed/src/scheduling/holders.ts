import type { Worker } from './fleet.js';

/** Caches are finite, so only a partition's latest readers are taken to hold it. */
const REMEMBERED = 3;

/** The workers that probably hold each partition of one table, or of one template's output. */
export class Holders {
  private readonly workers: Worker[][] = [];
  private readonly partitions = new WeakMap<Worker, Set<number>>();

  of(partition: number): readonly Worker[] {
    return this.workers[partition] ?? [];
  }

  heldBy(worker: Worker): Iterable<number> {
    return this.partitions.get(worker) ?? [];
  }

  add(partition: number, worker: Worker): void {
    const holders = [worker, ...this.of(partition).filter((other) => other !== worker)];
    for (const forgotten of holders.splice(REMEMBERED)) this.partitions.get(forgotten)?.delete(partition);
    this.workers[partition] = holders;
    this.partitions.set(worker, (this.partitions.get(worker) ?? new Set<number>()).add(partition));
  }
}
