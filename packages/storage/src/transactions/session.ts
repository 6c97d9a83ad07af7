import { PlanisphereError } from '@planisphere/cascades';
import { Slots } from '@planisphere/runtime';
import type { Draft } from '../tables/draft.js';
import type { Snapshot } from '../tables/snapshot.js';
import type { Store } from '../tables/store.js';
import type { Transaction } from './transaction.js';

interface Control {
  readonly action: 'begin' | 'commit' | 'rollback';
  readonly readOnly: boolean;
}

/** One connection's way into a store. Its writes run in the order of their calls, and its reads never wait. */
export class Session {
  private readonly writers = new Slots(1);
  private transaction: Transaction | undefined;
  private isReadOnly = false;
  /** A handler for errors is apt to roll back then, and must not fail in its turn. */
  private hasCommitFailed = false;

  constructor(private readonly store: Store) {}

  get isInTransaction(): boolean {
    return this.transaction !== undefined;
  }

  /** What a statement would see now. Its rows may be freed at the next write; `read` keeps them. */
  get snapshot(): Snapshot {
    return this.transaction?.snapshot ?? this.store.snapshot;
  }

  read<Result>(work: (snapshot: Snapshot) => Result | Promise<Result>): Promise<Result> {
    return this.store.read(work, this.snapshot);
  }

  /** Writes in the open transaction, or as `Store.write` does. */
  write<Result>(work: (draft: Draft) => Promise<Result>, signal?: AbortSignal): Promise<Result> {
    return this.writers.run(() => {
      if (this.transaction && this.isReadOnly)
        throw new PlanisphereError('NOT_ALLOWED', 'the transaction is read-only');
      return (this.transaction ?? this.store).write(work, { signal });
    }, signal);
  }

  /** Waits for the session's earlier writes, and throws if they leave a transaction open. */
  requireNoTransaction(what: string, signal?: AbortSignal): Promise<void> {
    return this.writers.run(async () => {
      if (this.transaction) throw new PlanisphereError('INVALID_QUERY', `${what} cannot run inside a transaction`);
    }, signal);
  }

  /** A commit ends the transaction even if it fails. */
  transact({ action, readOnly }: Control, signal?: AbortSignal): Promise<void> {
    return this.writers.run(async () => {
      const { transaction, hasCommitFailed } = this;
      this.hasCommitFailed = false;
      if (action === 'begin') {
        if (transaction) throw new PlanisphereError('INVALID_QUERY', 'a transaction is already in progress');
        [this.transaction, this.isReadOnly] = [this.store.begin(), readOnly];
      } else if (transaction) {
        if (action === 'commit') await this.commit(transaction, signal);
        else this.close();
      } else if (action === 'commit' || !hasCommitFailed) {
        throw new PlanisphereError('INVALID_QUERY', 'no transaction is in progress');
      }
    }, signal);
  }

  /** Rolls back. Call it when no write is running. */
  close(): void {
    this.transaction?.end();
    this.transaction = undefined;
  }

  private async commit(transaction: Transaction, signal: AbortSignal | undefined): Promise<void> {
    try {
      await transaction.commit({ signal });
    } catch (error) {
      this.hasCommitFailed = true;
      throw error;
    } finally {
      this.close();
    }
  }
}
