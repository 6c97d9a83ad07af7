import { Learner } from '@planisphere/cost-learning';
import { History } from './history.js';

/** What a database has learned, and the record of what it ran. Whoever reads either sees every finished statement. */
export class Knowledge {
  readonly #learner = new Learner();
  readonly #history = new History();
  readonly #pending: ((history: History) => void)[] = [];

  get learner(): Learner {
    this.#catchUp();
    return this.#learner;
  }

  get history(): History {
    this.#catchUp();
    return this.#history;
  }

  /** Captures a statement once its caller has the answer. `capture` must not read the tables, which may be gone. */
  captureLater(capture: (history: History) => void): void {
    // Two turns of the event loop, since a query may give up one before it answers.
    if (this.#pending.push(capture) === 1) setImmediate(() => setImmediate(() => this.#catchUp()));
  }

  #catchUp(): void {
    for (const capture of this.#pending.splice(0)) capture(this.#history);
  }
}
