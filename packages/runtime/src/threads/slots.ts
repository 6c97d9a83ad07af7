import { cancellation, checkSignal } from './cancellation.js';

interface Waiter {
  readonly slots: number;
  start(): void;
}

/** Lets only so much work run at once. The rest waits in order, and leaves the queue when its signal fires. */
export class Slots {
  private readonly waiting = new Set<Waiter>();
  private taken = 0;

  constructor(readonly count: number) {}

  get isIdle(): boolean {
    return this.taken === 0;
  }

  /** Work that takes all of the slots runs alone. */
  async run<Result>(work: () => Promise<Result>, signal?: AbortSignal, slots = 1): Promise<Result> {
    checkSignal(signal);
    await this.take(slots, signal);
    try {
      return await work();
    } finally {
      this.taken -= slots;
      this.startWaiters();
    }
  }

  private take(slots: number, signal: AbortSignal | undefined): Promise<void> {
    return new Promise((resolve, reject) => {
      const leave = (): void => {
        this.waiting.delete(waiter);
        reject(signal && cancellation(signal));
        this.startWaiters();
      };
      const start = (): void => resolve(signal?.removeEventListener('abort', leave));
      const waiter = { slots, start };
      signal?.addEventListener('abort', leave, { once: true });
      this.waiting.add(waiter);
      this.startWaiters();
    });
  }

  private startWaiters(): void {
    for (const waiter of this.waiting) {
      if (this.taken + waiter.slots > this.count) return;
      this.taken += waiter.slots;
      this.waiting.delete(waiter);
      waiter.start();
    }
  }
}
