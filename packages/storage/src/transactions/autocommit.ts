import type { Draft } from '../tables/draft.js';
import { Conflict } from './conflict.js';
import type { Ledger, WorkOptions } from './ledger.js';
import { Transaction } from './transaction.js';

/**
 * Runs `work` in a transaction of its own, and commits its draft. After a conflict it calls `work` again, while the
 * table's other writers wait.
 */
export async function autocommit<Result>(
  ledger: Ledger,
  work: (draft: Draft) => Promise<Result>,
  options: WorkOptions,
): Promise<Result> {
  const attempt = async (hasTurn: boolean): Promise<{ result: Result } | Conflict> => {
    const transaction = new Transaction(ledger);
    try {
      const result = await transaction.write(work, options);
      await transaction.commit(options, hasTurn);
      return { result };
    } catch (error) {
      if (error instanceof Conflict) return error;
      throw error;
    } finally {
      transaction.end();
    }
  };
  let outcome = await attempt(false);
  while (outcome instanceof Conflict) {
    const { subject } = outcome;
    const insist = async (): ReturnType<typeof attempt> => {
      for (;;) {
        const next = await attempt(true);
        if (!(next instanceof Conflict && next.subject === subject)) return next;
      }
    };
    outcome = await ledger.turns.hold(subject, insist, options.signal);
  }
  return outcome.result;
}
