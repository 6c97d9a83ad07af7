import { MessageChannel, type MessagePort, SHARE_ENV, Worker } from 'node:worker_threads';
import { PlanisphereError } from '@planisphere/cascades';
import type { MemoryPool } from '../memory/memory-pool.js';
import type { Address } from '../memory/slabs.js';
import { Mailbox, type TaskMessage, type WorkerMessage } from './job.js';

/** How long a cancelled task may run on, as in a runaway regular expression, before its thread is ended. */
const GRACE_MS = 500;

export interface Task {
  readonly message: TaskMessage;
  readonly lane: string | undefined;
  /** Gives 0, and cancels the task, if there is no room. */
  allocate(bytes: number, scratch: boolean): Address;
  succeed(result: unknown): void;
  fail(error: unknown): void;
}

/** The main thread's end of one worker. It runs one task at a time, and keeps the process alive only meanwhile. */
export class Thread {
  task: Task | undefined;
  private readonly worker: Worker;
  private readonly mailbox = new Mailbox();
  private readonly slabPort: MessagePort;
  private sentSlabs = 0;
  private deadline: NodeJS.Timeout | undefined;
  private ending = false;

  constructor(
    private readonly memory: MemoryPool,
    private readonly onIdle: () => void,
    onExit: () => void,
  ) {
    const { port1, port2 } = new MessageChannel();
    this.slabPort = port1;
    const { reachable } = memory;
    const heap = reachable.takeHeap();
    this.worker = new Worker(new URL('./thread.worker.js', import.meta.url), {
      workerData: {
        mailbox: this.mailbox.buffer,
        slabPort: port2,
        heap,
        reachesSlabs: heap.memory === reachable.memory,
      },
      transferList: [port2],
      execArgv: [],
      // So that a job finds the same S3 server as the caller does, whenever that was set.
      env: SHARE_ENV,
    });
    let cause: unknown;
    this.worker.on('message', (message: WorkerMessage) => this.receive(message));
    this.worker.on('error', (error) => (cause = error));
    this.worker.on('exit', () => {
      reachable.returnHeap(heap);
      onExit();
      this.finish()?.fail(crash(cause));
      onIdle();
    });
    this.worker.unref();
  }

  get idle(): boolean {
    return !this.task && !this.ending;
  }

  start(task: Task): void {
    this.mailbox.cancelled = false;
    this.sendNewSlabs();
    this.worker.postMessage(task.message);
    this.task = task;
    this.worker.ref();
  }

  cancel(): void {
    this.mailbox.cancelled = true;
    this.deadline ??= setTimeout(() => void this.end(), GRACE_MS);
  }

  async end(): Promise<void> {
    this.ending = true;
    await this.worker.terminate();
  }

  private sendNewSlabs(): void {
    while (this.sentSlabs < this.memory.slabs.length) this.slabPort.postMessage(this.memory.slabs[this.sentSlabs++]);
  }

  private finish(): Task | undefined {
    const { task } = this;
    clearTimeout(this.deadline);
    this.task = this.deadline = undefined;
    if (!this.ending) this.worker.unref();
    return task;
  }

  private receive(message: WorkerMessage): void {
    if (message.kind === 'allocate') {
      const address = this.task?.allocate(message.bytes, message.scratch) ?? 0;
      this.sendNewSlabs();
      this.mailbox.reply(address);
      return;
    }
    if (message.kind === 'done') this.finish()?.succeed(message.result);
    else
      this.finish()?.fail(Object.assign(new PlanisphereError(message.code, message.message), { stack: message.stack }));
    this.onIdle();
  }
}

function crash(cause: unknown): PlanisphereError {
  const outOfMemory = cause instanceof Error && 'code' in cause && cause.code === 'ERR_WORKER_OUT_OF_MEMORY';
  return outOfMemory
    ? new PlanisphereError('OUT_OF_MEMORY', 'Out of memory: a worker thread filled its JavaScript heap', { cause })
    : new PlanisphereError('INTERNAL', `A worker thread stopped${cause instanceof Error ? `: ${cause.message}` : ''}`, {
        cause,
      });
}
