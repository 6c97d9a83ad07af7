import type { TaskId } from '../graph/task-graph.js';
import type { Spent } from './critical-path.js';
import type { ClusterModel, SimulatedQuery } from './scenario.js';

const MB = 1e6;

/** A worker's cache, and how long its tasks take. */
export class SimulatedWorker {
  isAlive = true;
  /** Bytes of each table's partition, the least recently read first. */
  private readonly cache = new Map<string, number>();
  private cachedBytes = 0;

  constructor(
    readonly id: string,
    private readonly model: ClusterModel,
  ) {}

  /** The time that a task takes to get its tables and inputs. */
  read({ graph: { templates }, reads }: SimulatedQuery, { template, partition }: TaskId): Spent {
    const { streamMs, networkMBPerSecond, storeMBPerSecond } = this.model;
    const { tasks, inputs } = templates[template];
    let [producers, missedBytes] = [0, 0];
    for (const input of inputs) producers += input.from === 'all' ? templates[input.template].tasks : 1;
    for (const [table, bytes] of Object.entries(reads[template].tables)) {
      missedBytes += this.fetch(`${partition}/${tasks} ${table}`, bytes);
    }
    return {
      streams: producers * streamMs,
      network: transferMs(reads[template].inputs, networkMBPerSecond),
      store: transferMs(missedBytes, storeMBPerSecond),
    };
  }

  compute({ graph }: SimulatedQuery, { template }: TaskId, slowdown: number): Spent {
    const { tasks, demand } = graph.templates[template];
    const ms = (slowdown * demand.cost) / 1e6 / this.model.threads;
    const isSerial = tasks === 1 && graph.templates.some((other) => other.tasks > 1);
    return isSerial ? { serial: ms } : { compute: ms };
  }

  /** Gives the bytes that were not cached. A narrower scan of a partition is taken to read part of a wider one. */
  private fetch(key: string, bytes: number): number {
    const capacity = this.model.cacheMB * MB;
    const cached = this.cache.get(key) ?? 0;
    const kept = Math.min(capacity, Math.max(cached, bytes));
    this.cache.delete(key);
    this.cachedBytes += kept - cached;
    for (const [oldest, size] of this.cache) {
      if (this.cachedBytes <= capacity) break;
      this.cache.delete(oldest);
      this.cachedBytes -= size;
    }
    this.cache.set(key, kept);
    return Math.max(0, bytes - cached);
  }
}

function transferMs(bytes: number, megabytesPerSecond: number): number {
  return (1000 * bytes) / (megabytesPerSecond * MB);
}
