import { checkSignal } from '@planisphere/runtime';

/** Lets only so much work run at once. The rest waits in order. */
export class Slots {
  private readonly waiting = new Set<() => void>();
  private taken = 0;

  constructor(private readonly count: number) {}

  get isIdle(): boolean {
    return this.taken === 0;
  }

  /** Work whose signal fires while it waits gives up when its turn comes. */
  async run<Result>(work: () => Promise<Result>, signal?: AbortSignal): Promise<Result> {
    if (this.taken < this.count) this.taken++;
    else await new Promise<void>((resolve) => this.waiting.add(resolve));
    try {
      checkSignal(signal);
      return await work();
    } finally {
      const [next] = this.waiting;
      if (this.waiting.delete(next)) next();
      else this.taken--;
    }
  }
}
