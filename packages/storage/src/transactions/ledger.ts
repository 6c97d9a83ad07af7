import { Catalog } from '@planisphere/cascades';
import { Arena, type Runtime } from '@planisphere/runtime';
import { JobRunner } from '../jobs/job-runner.js';
import type { StorageOptions } from '../tables/draft.js';
import { Leases } from '../tables/leases.js';
import { Snapshot } from '../tables/snapshot.js';
import { Numbering } from './numbering.js';
import type { Persistence } from './persistence.js';
import { TableTurns } from './table-turns.js';

/** Whose work it is. */
export interface WorkOptions {
  readonly signal?: AbortSignal | undefined;
  /** The lane in which its jobs wait for the threads. */
  readonly lane?: string | undefined;
  /** Its jobs run on threads that no query uses. */
  readonly inBackground?: boolean;
}

/** Makes the next snapshot from the newest. It may be asked again, with another. */
type Step = (head: Snapshot, jobs: JobRunner) => Promise<Snapshot>;

interface Commit {
  readonly step: Step;
  resolve(): void;
  reject(error: unknown): void;
}

/** Everyone waits for a commit's jobs, so they wait for nobody. */
const COMMIT_WORK: WorkOptions = { lane: 'commit' };

/** The newest committed snapshot, and the queue of commits that replace it. */
export class Ledger {
  readonly leases: Leases;
  readonly numbering = new Numbering();
  readonly turns = new TableTurns();
  private head: Snapshot;
  private readonly waiting: Commit[] = [];
  private isCommitting = false;

  constructor(
    private readonly runtime: Runtime,
    readonly options: StorageOptions,
    private readonly persistence: Persistence | undefined,
  ) {
    this.leases = new Leases(runtime.memory);
    this.head = this.leases.acquire(new Snapshot(Catalog.empty, new Map(), options.partitions, options.sampleRows));
    persistence?.attach(this);
  }

  /** With the commits of other processes. Its rows may be freed at the next commit, unless it is leased. */
  newest(): Snapshot {
    if (!this.persistence) return this.head;
    const arena = new Arena(this.runtime.memory);
    try {
      const newest = this.persistence.refresh(this.head, arena);
      if (newest === this.head) return newest;
      this.numbering.observe(this.head, newest);
      this.publish(newest, arena);
      return newest;
    } finally {
      arena.release();
    }
  }

  /** Lends a runner, whose blocks are freed when `work` ends unless a lease has taken them over. */
  async withJobs<Result>(
    { signal, lane, inBackground }: WorkOptions,
    work: (jobs: JobRunner) => Promise<Result>,
  ): Promise<Result> {
    const { memory, workers, background } = this.runtime;
    const [arena, threads] = [new Arena(memory), { memory, workers: inBackground ? background : workers }];
    try {
      return await work(new JobRunner(threads, arena, this.options.inlineWork, signal, this.persistence?.folder, lane));
    } finally {
      arena.release();
    }
  }

  /** Resolves once the step's snapshot is on disk and visible. Commits that wait together go to disk together. */
  commit(step: Step): Promise<void> {
    return new Promise((resolve, reject) => {
      this.waiting.push({ step, resolve, reject });
      if (!this.isCommitting) void this.commitWaiting();
    });
  }

  private async commitWaiting(): Promise<void> {
    this.isCommitting = true;
    while (this.waiting.length > 0) {
      const group = new Set(this.waiting.splice(0));
      try {
        while (!(await this.withJobs(COMMIT_WORK, (jobs) => this.tryGroup(group, jobs))));
        for (const commit of group) commit.resolve();
      } catch (error) {
        for (const commit of group) commit.reject(error);
      }
    }
    this.isCommitting = false;
  }

  /** Gives false if another process committed first. A commit whose step fails leaves the group. */
  private async tryGroup(group: Set<Commit>, jobs: JobRunner): Promise<boolean> {
    const before = this.leases.acquire(this.newest());
    try {
      let after = before;
      for (const commit of group) {
        try {
          after = await commit.step(after, jobs);
        } catch (error) {
          group.delete(commit);
          commit.reject(error);
        }
      }
      if (after === before) return true;
      if (before !== this.head) return false;
      if (this.persistence && !(await this.persistence.commit(before, after))) return false;
      // Otherwise a reader has already found this commit on disk, and a later one.
      if (before === this.head) this.publish(after, jobs.arena);
      return true;
    } finally {
      this.leases.release(before);
    }
  }

  private publish(next: Snapshot, arena: Arena): void {
    const previous = this.head;
    this.head = this.leases.acquire(next, arena);
    this.leases.release(previous);
  }
}
