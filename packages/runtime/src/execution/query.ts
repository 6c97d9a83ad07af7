import { setImmediate } from 'node:timers/promises';
import { type Column, type DataType, IdSource, type PlanNode, PlanisphereError } from '@planisphere/cascades';
import type { TableData, TableSource } from '../cells/cell.js';
import { Arena } from '../memory/arena.js';
import type { MemoryAccount } from '../memory/memory-account.js';
import type { MemoryPool } from '../memory/memory-pool.js';
import { Uploads } from '../memory/uploads.js';
import type { CellLoader, LoadRequest } from '../sources/cell-loader.js';
import type { SplitTable } from '../sources/split-table.js';
import { useHeap } from '../simd/heap.js';
import { checkSignal } from '../threads/cancellation.js';
import type { JobContext } from '../threads/job.js';
import type { WorkerPool } from '../threads/worker-pool.js';
import { type JobArgument, jobNamed, type JobName, type JobResult, JOBS } from './jobs.js';
import type { NodeProfile, Profile } from './profile.js';

/** A query lets the caller's event loop turn after this long, and abandons a step that takes twice as long. */
const MAX_BUSY_MS = 12;
const IN_PLACE_PAGE_BYTES = 4096;
/** A worker's first scratch block covers most pipelines, but all together take only a small share of free memory. */
const MAX_GRANT_BYTES = 8 * 2 ** 20;
const GRANTS_IN_MEMORY = 64;
const WIDE_ROW_BYTES = 4096;

class TooSlow extends Error {}

/** Gives negative ids, which no plan uses. */
class InternalIds extends IdSource {
  override column(name: string, type: DataType): Column {
    const column = super.column(name, type);
    return { ...column, id: -1 - column.id };
  }
}

export interface QuerySettings {
  readonly memory: MemoryPool;
  readonly account: MemoryAccount;
  readonly workers: WorkerPool;
  readonly lane?: string | undefined;
  readonly tables: TableSource;
  readonly inlineWork: number;
  readonly signal?: AbortSignal;
  readonly partitions: number;
  readonly profile?: boolean | 'counts';
}

/** The memory, pinned tables and threads of one execution. */
export class Query {
  readonly ids: IdSource = new InternalIds();
  readonly threads: number;
  readonly memory: MemoryAccount;
  readonly uploads: Uploads;
  readonly partitions: number;
  /** The generated code of each pipeline, if the profile asks for it. */
  readonly code: string[] | undefined;
  private readonly nodes: Map<PlanNode, NodeProfile> | undefined;
  /** Holds text and lookup tables, which any later step may point into. */
  private lasting: Arena;
  private readonly arenas = new Set<Arena>();
  private readonly pinned = new Map<string, TableData>();
  private busySince = performance.now();

  constructor(private readonly settings: QuerySettings) {
    this.threads = settings.workers.size;
    this.memory = settings.account;
    this.partitions = settings.partitions;
    this.nodes = settings.profile ? new Map() : undefined;
    this.code = settings.profile === true ? [] : undefined;
    this.lasting = this.newArena();
    this.uploads = new Uploads(this.lasting);
  }

  /** Whether work on this many rows is over before a worker could have started it. */
  isSmall(rows: number): boolean {
    return rows < this.settings.inlineWork;
  }

  get profile(): Profile | undefined {
    return this.nodes && { nodes: this.nodes, code: this.code ?? [], peakBytes: this.memory.peakBytes };
  }

  /** The memory that it could hold beside the tables and other statements. A full cache gives way, so it is never none. */
  get roomBytes(): number {
    const { limit, usedBytes, availableBytes } = this.memory;
    return Math.max(limit / 8, usedBytes + availableBytes);
  }

  /** The rows that fit in its room even if they are wide, so that nobody need measure them. */
  get safeRows(): number {
    return Math.ceil(this.roomBytes / WIDE_ROW_BYTES);
  }

  get hasIdleWorkers(): boolean {
    return this.settings.workers.isIdle;
  }

  newArena(): Arena {
    const arena = new Arena(this.memory);
    this.arenas.add(arena);
    return arena;
  }

  release(arena: Arena | undefined): void {
    if (arena && this.arenas.delete(arena)) arena.release();
  }

  /** The text that `work` makes lies in `arena`, and need not last as long as the query. */
  async allocatingIn<Result>(arena: Arena, work: () => Promise<Result>): Promise<Result> {
    const { lasting } = this;
    this.lasting = arena;
    try {
      return await work();
    } finally {
      this.lasting = lasting;
    }
  }

  async table(name: string): Promise<TableData> {
    const data = this.pinned.get(name) ?? (await this.settings.tables.pin(name));
    this.pinned.set(name, data);
    return data;
  }

  /** For cells with columns in files. What it loads stays in memory until the query ends. */
  cellLoader(): { loader: CellLoader; means: Omit<LoadRequest, 'cells' | 'positions'> } {
    const { tables, memory, workers, inlineWork, signal } = this.settings;
    if (!tables.loader) throw new PlanisphereError('INTERNAL', 'A table lies in files, but its source has no loader');
    return { loader: tables.loader, means: { arena: this.newArena(), memory, workers, inlineWork, signal } };
  }

  splitTable(name: string): SplitTable | undefined {
    return this.settings.tables.splitTable?.(name);
  }

  profileOf(node: PlanNode): NodeProfile | undefined {
    if (this.nodes && !this.nodes.has(node)) this.nodes.set(node, { rows: 0 });
    return this.nodes?.get(node);
  }

  /** Runs tasks on this thread if their work, in rows, is small, and otherwise on the workers. */
  async run<Name extends JobName>(
    job: Name,
    tasks: readonly JobArgument<Name>[],
    work: number,
  ): Promise<JobResult<Name>[]> {
    const scratch = this.newArena();
    const results = this.isSmall(work)
      ? tasks.map((task) => JOBS[job](task, this.inPlaceContext(scratch, Infinity)))
      : await this.runOnWorkers(job, tasks, scratch);
    this.release(scratch);
    return results;
  }

  /** Gives up on a task if it turns out to be slow, so running part of it twice must do no harm. */
  tryInPlace<Name extends JobName>(job: Name, task: JobArgument<Name>, scratch: Arena): JobResult<Name>[] | undefined {
    try {
      return [JOBS[job](task, this.inPlaceContext(scratch, performance.now() + 2 * MAX_BUSY_MS))];
    } catch (error) {
      if (error instanceof TooSlow) return undefined;
      throw error;
    }
  }

  async runOnWorkers<Name extends JobName>(
    job: Name,
    tasks: readonly JobArgument<Name>[],
    scratch: Arena,
  ): Promise<JobResult<Name>[]> {
    const { workers, signal, lane } = this.settings;
    const affordable = 8 * Math.floor(this.memory.availableBytes / (8 * GRANTS_IN_MEMORY * tasks.length));
    const grantBytes =
      job === 'runPipelineTask' || job === 'runStreamTask' ? Math.min(MAX_GRANT_BYTES, affordable) : undefined;
    const results = await workers.run<JobResult<Name>>(jobNamed(job), tasks, {
      arena: this.lasting,
      scratch,
      signal,
      grantBytes,
      lane,
    });
    this.busySince = performance.now();
    return results;
  }

  /** Lets the event loop turn after many small steps, so that timers and signals are seen. */
  async breathe(): Promise<void> {
    if (performance.now() - this.busySince > MAX_BUSY_MS) {
      await setImmediate();
      this.busySince = performance.now();
    }
    checkSignal(this.settings.signal);
  }

  close(): void {
    for (const arena of this.arenas) this.release(arena);
    for (const data of this.pinned.values()) this.settings.tables.unpin(data);
  }

  private inPlaceContext(scratch: Arena, deadline: number): JobContext {
    useHeap(this.settings.memory.reachable.callerHeap);
    return {
      allocate: (bytes) => this.lasting.allocate(bytes),
      scratch,
      scratchPageBytes: IN_PLACE_PAGE_BYTES,
      checkCancelled: () => {
        if (deadline < Infinity && performance.now() > deadline) throw new TooSlow();
      },
    };
  }
}
