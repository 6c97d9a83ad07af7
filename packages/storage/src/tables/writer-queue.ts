import { checkSignal } from '@planisphere/runtime';

/** Lets writers go one at a time, in the order in which they came. */
export class WriterQueue {
  private readonly waiting = new Set<() => void>();
  private busy = false;

  get isIdle(): boolean {
    return !this.busy;
  }

  /** A writer whose signal fires while it waits leaves the queue at once. */
  async run<Result>(work: () => Promise<Result>, signal: AbortSignal | undefined): Promise<Result> {
    checkSignal(signal);
    if (this.busy && !(await this.wait(signal))) checkSignal(signal);
    this.busy = true;
    try {
      return await work();
    } finally {
      const [next] = this.waiting;
      this.busy = this.waiting.delete(next);
      if (this.busy) next();
    }
  }

  /** Gives whether the turn came before the signal. */
  private wait(signal: AbortSignal | undefined): Promise<boolean> {
    return new Promise((resolve) => {
      const start = (): void => {
        signal?.removeEventListener('abort', leave);
        resolve(true);
      };
      const leave = (): void => {
        this.waiting.delete(start);
        resolve(false);
      };
      signal?.addEventListener('abort', leave, { once: true });
      this.waiting.add(start);
    });
  }
}
