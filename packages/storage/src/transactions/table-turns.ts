import { Slots } from '@planisphere/runtime';

/**
 * Lets a statement that has lost a conflict have its table to itself, so that a stream of small writes cannot starve it.
 * Nothing is wrong if a commit slips past: conflicts are found all the same.
 */
export class TableTurns {
  private readonly queues = new Map<string, Slots>();

  async hold<Result>(table: string, work: () => Promise<Result>, signal: AbortSignal | undefined): Promise<Result> {
    const queue = this.queues.get(table) ?? new Slots(1);
    this.queues.set(table, queue);
    try {
      return await queue.run(work, signal);
    } finally {
      if (queue.isIdle && this.queues.get(table) === queue) this.queues.delete(table);
    }
  }

  /** Waits for those who hold these tables or are waiting for them now. */
  async wait(tables: readonly string[], signal: AbortSignal | undefined): Promise<void> {
    for (const table of tables) if (this.queues.has(table)) await this.hold(table, async () => {}, signal);
  }
}
