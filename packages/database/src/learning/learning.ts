import { readFile, rename, rm, writeFile } from 'node:fs/promises';
import { PlanisphereError } from '@planisphere/cascades';
import type { Sampler } from '@planisphere/cost-learning';
import type { Knowledge } from './knowledge.js';

type Observer = (sql: string, rows: number, parameters: readonly unknown[]) => Promise<boolean>;

async function withFile<Outcome>(action: string, path: string, work: () => Promise<Outcome>): Promise<Outcome> {
  if (typeof path !== 'string') throw new PlanisphereError('INVALID_ARGUMENT', 'the path must be a string');
  try {
    return await work();
  } catch (error) {
    if (!(error instanceof Error)) throw error;
    throw new PlanisphereError('BAD_FILE', `cannot ${action} "${path}": ${error.message}`);
  }
}

/** Only its owner may read the file, since it holds literals. A failure leaves an earlier file as it was. */
function replaceFile(path: string, text: string): Promise<void> {
  return withFile('write', path, async () => {
    const draft = `${path}.${crypto.randomUUID()}.tmp`;
    try {
      await writeFile(draft, text, { mode: 0o600, flush: true });
      await rename(draft, path);
    } finally {
      await rm(draft, { force: true });
    }
  });
}

/** `db.learning`: teaches the optimizer, and saves or drops what it knows. A durable database also keeps it by itself. */
export class Learning {
  /** The samples of the current tables, for a `Learner` of your own. */
  readonly sampler: Sampler;
  readonly #knowledge: Knowledge;
  readonly #observe: Observer;

  constructor(knowledge: Knowledge, sampler: Sampler, observe: Observer) {
    this.#knowledge = knowledge;
    this.sampler = sampler;
    this.#observe = observe;
  }

  /** Teaches it a query's true rows without running it. Gives false if they tell nothing, as under a LIMIT. */
  observe(sql: string, rows: number, parameters: readonly unknown[] = []): Promise<boolean> {
    return this.#observe(sql, rows, parameters);
  }

  /** Drops all observations and the history. */
  clear(): void {
    this.#knowledge.learner.clear();
    this.#knowledge.history.clear();
  }

  /** Writes the observations to a file. */
  save(path: string): Promise<void> {
    return replaceFile(path, this.#knowledge.learner.save());
  }

  /** Replaces the observations with a file's. A damaged or newer file is refused, and nothing changes. */
  load(path: string): Promise<void> {
    return withFile('load', path, async () => this.#knowledge.learner.load(await readFile(path, 'utf8')));
  }

  /** Writes the history as JSON Lines: a line for each statement, with its steps. */
  exportHistory(path: string): Promise<void> {
    return replaceFile(path, this.#knowledge.history.toJsonLines());
  }
}
