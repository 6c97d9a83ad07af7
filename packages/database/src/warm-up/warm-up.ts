import type { MemoryPool } from '@planisphere/runtime';

const MEGABYTE = 2 ** 20;
/** Loading this much takes about as long as rehearsing does. */
const MIN_DATA_BYTES = 64 * MEGABYTE;
const MIN_FREE_BYTES = 256 * MEGABYTE;
const PAUSE_MS = 20;

/** The optimizer's code is shared by all of a thread's databases. */
let hasBegun = false;

/**
 * V8 runs code slowly until it has seen it run. So in the pause between loading data and the first query, a database
 * rehearses on made-up tables. A statement waits for at most one step, and the process never stays alive for the next.
 */
export class WarmUp {
  private timer: NodeJS.Timeout | undefined;
  private steps: AsyncGenerator | undefined;
  private step: Promise<unknown> | undefined;
  private isPaused = true;
  private isOver = false;

  constructor(
    private readonly memory: MemoryPool,
    private readonly rehearse: () => AsyncGenerator,
  ) {}

  /** For when the database falls idle. */
  resume(): void {
    if (this.isOver || (!this.steps && (hasBegun || this.memory.usedBytes < MIN_DATA_BYTES))) return;
    this.steps ??= this.rehearse();
    hasBegun = true;
    this.isPaused = false;
    this.schedule(PAUSE_MS);
  }

  pause(): void {
    this.isPaused = true;
    clearTimeout(this.timer);
  }

  /** Ends it for good if it has begun, and drops its tables. */
  async stop(): Promise<void> {
    this.pause();
    this.isOver ||= this.steps !== undefined;
    await this.steps?.return(undefined);
  }

  private schedule(delay: number): void {
    clearTimeout(this.timer);
    this.timer = setTimeout(() => (this.step ??= this.takeStep()), delay).unref();
  }

  private async takeStep(): Promise<void> {
    const hasRoom = this.memory.limit - this.memory.usedBytes >= MIN_FREE_BYTES;
    // Whatever fails here, such as a thread's start, will fail the statement that needs it, too.
    const step = hasRoom ? await this.steps?.next().catch(() => undefined) : undefined;
    this.step = undefined;
    if (!step || step.done) await this.stop();
    else if (!this.isPaused) this.schedule(0);
  }
}
