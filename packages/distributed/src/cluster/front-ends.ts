import { EventEmitter, once } from 'node:events';
import { HOLD_MS, type Status, type StatusRequest } from './status.js';

/** A front end that has not asked for this long may be dead. */
export const SILENCE_MS = 5000;

interface Contact {
  readonly needsWorker: boolean;
  readonly silence: NodeJS.Timeout;
}

/** The front ends that a worker hears from. */
export class FrontEnds {
  private readonly contacts = new Map<string, Contact>();
  private readonly news = new EventEmitter<{ draining: []; contact: [] }>().setMaxListeners(0);
  private state: Status['state'] = 'active';

  constructor(private readonly onSilent: () => void) {}

  has(frontEnd: string): boolean {
    return this.contacts.has(frontEnd);
  }

  /** Gives the worker's state, at once if that is news to the front end. */
  async answer({ frontEnd, knows, needsWorker }: StatusRequest): Promise<Status['state']> {
    this.forget(frontEnd);
    const silence = setTimeout(() => {
      this.forget(frontEnd);
      this.news.emit('contact');
      this.onSilent();
    }, SILENCE_MS);
    this.contacts.set(frontEnd, { needsWorker, silence });
    this.news.emit('contact');
    if (knows === this.state)
      await once(this.news, 'draining', { signal: AbortSignal.timeout(HOLD_MS) }).catch(() => {});
    return this.state;
  }

  /** Resolves when each has heard of it, and has ended its queries that used the worker. */
  async drain(signal: AbortSignal): Promise<void> {
    this.state = 'draining';
    this.news.emit('draining');
    while ([...this.contacts.values()].some(({ needsWorker }) => needsWorker))
      await once(this.news, 'contact', { signal });
  }

  close(): void {
    for (const frontEnd of this.contacts.keys()) this.forget(frontEnd);
  }

  private forget(frontEnd: string): void {
    clearTimeout(this.contacts.get(frontEnd)?.silence);
    this.contacts.delete(frontEnd);
  }
}
