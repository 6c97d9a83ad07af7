import type { Cluster } from '@planisphere/distributed';
import type { Runtime } from '@planisphere/runtime';
import { type DurableStore, Store } from '@planisphere/storage';
import { Knowledge } from '../learning/knowledge.js';
import { SavedLearning } from '../learning/saved-learning.js';
import type { Settings } from '../settings/settings.js';
import { Registrations } from '../statements/registrations.js';
import { WarmUp } from '../warm-up/warm-up.js';
import { Configuration } from '../workload/configuration.js';
import { WorkloadManager } from '../workload/workload-manager.js';
import { RunningCalls } from './running-calls.js';
import { dropTemporaries } from './temporaries.js';

/** A run of quick statements lets timers and signals through this often. */
const YIELD_EVERY_MS = 20;

/** The settings that `SET` changes for every connection. */
type SharedSettings = Pick<Settings, 'threads' | 'memoryLimit' | 'fileCache'>;

interface EngineParts {
  readonly runtime: Runtime;
  readonly durable?: DurableStore | undefined;
  readonly configuration?: Configuration;
}

/** All that the connections of one database share. */
export class Engine {
  readonly runtime: Runtime;
  readonly store: Store;
  readonly workload: WorkloadManager;
  readonly knowledge = new Knowledge();
  readonly registrations = new Registrations();
  readonly calls = new RunningCalls('database');
  readonly warmUp: WarmUp | undefined;
  cluster: Cluster | undefined;
  private readonly durable: DurableStore | undefined;
  private readonly savedLearning: SavedLearning | undefined;
  private shared: SharedSettings;
  private lastYield = performance.now();
  private closing: Promise<void> | undefined;

  constructor(
    readonly initialSettings: Settings,
    rehearse: (engine: Engine) => AsyncGenerator,
    { runtime, durable, configuration = new Configuration() }: EngineParts,
  ) {
    this.shared = initialSettings;
    this.durable = durable;
    this.runtime = runtime;
    this.workload = new WorkloadManager(configuration, this.runtime, initialSettings.cluster !== undefined);
    this.warmUp = initialSettings.warmUp ? new WarmUp(this.runtime.memory, () => rehearse(this)) : undefined;
    this.store = new Store(this.runtime, initialSettings, durable);
    this.savedLearning = durable && new SavedLearning(durable, () => this.knowledge.learner);
  }

  get sharedSettings(): SharedSettings {
    const { threads, memoryLimit, fileCache } = this.shared;
    return { threads, memoryLimit, fileCache };
  }

  set sharedSettings(settings: SharedSettings) {
    this.shared = settings;
    this.runtime.workers.size = settings.threads;
    this.runtime.memory.limit = settings.memoryLimit;
    this.store.resizeFileCache(settings.fileCache);
  }

  async track<Outcome>(work: () => Promise<Outcome>): Promise<Outcome> {
    this.calls.checkOpen();
    this.warmUp?.pause();
    try {
      return await this.calls.track(work);
    } finally {
      if (!this.closing) this.runtime.prepare();
      if (!this.closing && this.calls.isIdle) this.warmUp?.resume();
    }
  }

  /** Gives the event loop a turn, if it has not had one lately. */
  async breathe(): Promise<void> {
    if (performance.now() - this.lastYield < YIELD_EVERY_MS) return;
    await new Promise(setImmediate);
    this.lastYield = performance.now();
  }

  /** Call it on opening and closing. What it fails to drop, as on a full disk, the next call does. */
  async dropTemporaries(): Promise<void> {
    if (this.durable) await dropTemporaries(this.store, this.durable).catch(() => {});
  }

  close(): Promise<void> {
    return (this.closing ??= this.shutDown());
  }

  private async shutDown(): Promise<void> {
    await Promise.allSettled([this.calls.close(), this.warmUp?.stop()]);
    try {
      await this.cluster?.close();
      await this.dropTemporaries();
      await this.savedLearning?.close();
      await this.store.close();
    } finally {
      await this.runtime.close();
    }
  }
}
