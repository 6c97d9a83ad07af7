import { RecentMap } from '../state/recent-map.js';
import type { Hash } from '@planisphere/cascades';
import type { Observation } from './observation.js';
import { PredicateCache } from './predicate-cache.js';

/** The latest observation of each step, with those that can serve as examples indexed in the predicate cache. */
export class PlanStore {
  readonly examples = new PredicateCache();
  private readonly observations: RecentMap<Hash, Observation>;
  private readonly countsByOutline = new Map<number, number>();

  constructor(capacity: number) {
    this.observations = new RecentMap(capacity, (observation) => {
      const count = this.countsByOutline.get(observation.outline) ?? 0;
      if (count > 1) this.countsByOutline.set(observation.outline, count - 1);
      else this.countsByOutline.delete(observation.outline);
      this.examples.remove(observation);
    });
  }

  /** Whether any step over these tables has been observed. Most have not, and so need no signature. */
  knows(outline: number): boolean {
    return this.countsByOutline.has(outline);
  }

  get(signature: Hash): Observation | undefined {
    return this.observations.get(signature);
  }

  add(observation: Observation): void {
    this.countsByOutline.set(observation.outline, (this.countsByOutline.get(observation.outline) ?? 0) + 1);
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
}
