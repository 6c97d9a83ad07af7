import { RecentMap } from '../state/recent-map.js';
import { Tally } from '../state/tally.js';
import type { Hash } from '@planisphere/cascades';
import type { Observation } from './observation.js';
import { PredicateCache } from './predicate-cache.js';

/** The latest observation of each step, with those that can serve as examples indexed in the predicate cache. */
export class PlanStore {
  readonly examples = new PredicateCache();
  private readonly observations: RecentMap<Hash, Observation>;
  /** Of all observations. Most steps have another outline, and so need no signature. */
  readonly outlines = new Tally();
  /** Of the observations that were a surprise. */
  readonly surprisingOutlines = new Tally();
  readonly surprisingShapes = new Tally();

  constructor(capacity: number) {
    this.observations = new RecentMap(capacity, (observation) => {
      this.count(observation, -1);
      this.examples.remove(observation);
    });
  }

  get(signature: Hash): Observation | undefined {
    return this.observations.get(signature);
  }

  add(observation: Observation): void {
    this.count(observation, 1);
    this.observations.set(observation.signature, observation);
    this.examples.add(observation);
  }

  forget(table: string): void {
    for (const { signature, tables } of this.all()) {
      if (tables.some(({ name }) => name === table)) this.observations.delete(signature);
    }
  }

  all(): Observation[] {
    return this.observations.values();
  }

  private count({ outline, surprised, example }: Observation, change: 1 | -1): void {
    this.outlines.add(outline, change);
    if (!surprised || !example) return;
    this.surprisingOutlines.add(outline, change);
    this.surprisingShapes.add(example.shape, change);
  }
}
