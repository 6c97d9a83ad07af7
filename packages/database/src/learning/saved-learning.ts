import type { Learner } from '@planisphere/cost-learning';
import type { DurableStore } from '@planisphere/storage';

const SAVE_EVERY_MS = 60_000;

/** Keeps what a durable database learns. It informs estimates alone, so a failure to read or save it is let pass. */
export class SavedLearning {
  private saved: string | undefined;
  private readonly timer: NodeJS.Timeout;
  private saving: Promise<void> = Promise.resolve();

  /** Fills the learner with what was saved. `current` gives it with all that has run since. */
  constructor(
    private readonly store: Pick<DurableStore, 'readLearning' | 'writeLearning'>,
    private readonly current: () => Learner,
  ) {
    const learner = current();
    try {
      this.saved = store.readLearning() ?? learner.save();
      learner.load(this.saved);
    } catch {
      this.saved = undefined;
    }
    this.timer = setInterval(() => (this.saving = this.save()), SAVE_EVERY_MS).unref();
  }

  async close(): Promise<void> {
    clearInterval(this.timer);
    await this.saving;
    await this.save();
  }

  private async save(): Promise<void> {
    const text = this.current().save();
    if (text !== this.saved)
      await this.store.writeLearning(text).then(
        () => (this.saved = text),
        () => {},
      );
  }
}
