import { PlanisphereError } from '@planisphere/cascades';

/** The calls that a database or a connection has to see out before it closes. */
export class RunningCalls {
  private readonly running = new Set<Promise<unknown>>();
  private readonly closer = new AbortController();

  constructor(private readonly owner: 'database' | 'connection') {}

  /** Ends the streams, whose readers may never come back. */
  get closed(): AbortSignal {
    return this.closer.signal;
  }

  get isIdle(): boolean {
    return this.running.size === 0;
  }

  checkOpen(): void {
    if (this.closed.aborted) throw new PlanisphereError('CLOSED', `The ${this.owner} is closed`);
  }

  async track<Outcome>(work: () => Promise<Outcome>): Promise<Outcome> {
    this.checkOpen();
    const call = work();
    this.running.add(call);
    try {
      return await call;
    } finally {
      this.running.delete(call);
    }
  }

  /** Refuses new calls, and waits for the others. */
  async close(): Promise<void> {
    this.closer.abort();
    await Promise.allSettled(this.running);
  }
}
