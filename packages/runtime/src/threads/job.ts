import type { ErrorCode } from '@planisphere/cascades';
import type { Allocator } from '../memory/arena.js';
import type { Address } from '../memory/slabs.js';

/** A function that a worker imports and calls as `(argument, context: JobContext)`. */
export interface Job {
  readonly module: URL;
  readonly export: string;
}

/** What a job may ask of the thread that runs it. `allocate` gives blocks of the run's arena. */
export interface JobContext extends Allocator {
  /** Gives blocks of the run's scratch arena. */
  readonly scratch: Allocator;
  /** A good size for a first scratch block: large where asking for one is slow. */
  readonly scratchPageBytes: number;
  /** Throws if the run was cancelled or another of its tasks has failed. Long loops call it. */
  checkCancelled(): void;
}

/** A job's result may name buffers in it that the job is done with. They go to the caller without being copied. */
export interface Movable {
  readonly movedBuffers?: readonly ArrayBuffer[];
}

export interface TaskMessage {
  readonly module: string;
  readonly export: string;
  readonly argument: unknown;
  /** A first scratch block, which saves the task the wait for one. */
  readonly granted?: { readonly address: Address; readonly bytes: number };
}

export type WorkerMessage =
  | { readonly kind: 'allocate'; readonly bytes: number; readonly scratch: boolean }
  | { readonly kind: 'done'; readonly result: unknown }
  | { readonly kind: 'failed'; readonly code: ErrorCode; readonly message: string; readonly stack?: string };

/** The words that a worker shares with the main thread. */
export class Mailbox {
  private static readonly CANCELLED = 0;
  private static readonly ANSWERED = 1;
  private readonly flags: Int32Array;
  private readonly answer: Float64Array;

  constructor(readonly buffer = new SharedArrayBuffer(16)) {
    this.flags = new Int32Array(buffer, 0, 2);
    this.answer = new Float64Array(buffer, 8, 1);
  }

  get cancelled(): boolean {
    return Atomics.load(this.flags, Mailbox.CANCELLED) === 1;
  }

  set cancelled(value: boolean) {
    Atomics.store(this.flags, Mailbox.CANCELLED, value ? 1 : 0);
  }

  reply(value: number): void {
    this.answer[0] = value;
    Atomics.store(this.flags, Mailbox.ANSWERED, 1);
    Atomics.notify(this.flags, Mailbox.ANSWERED);
  }

  awaitReply(): number {
    while (Atomics.exchange(this.flags, Mailbox.ANSWERED, 0) === 0) Atomics.wait(this.flags, Mailbox.ANSWERED, 0);
    return this.answer[0];
  }
}
