import type { Hash } from '@planisphere/cascades';
import type { Example, Observation } from './observation.js';

const MAX_EXAMPLES_A_SHAPE = 1024;

export type ExampleObservation = Observation & { readonly example: Example };

function isExample(observation: Observation): observation is ExampleObservation {
  return observation.example !== null;
}

/** Observed steps by their shape, to find those near a new one. */
export class PredicateCache {
  private readonly byShape = new Map<Hash, ExampleObservation[]>();

  latest(shape: Hash, count: number): ExampleObservation[] {
    return this.byShape.get(shape)?.slice(-count) ?? [];
  }

  add(observation: Observation): void {
    if (!isExample(observation)) return;
    const examples = this.byShape.get(observation.example.shape) ?? [];
    if (examples.push(observation) > MAX_EXAMPLES_A_SHAPE) examples.shift();
    this.byShape.set(observation.example.shape, examples);
  }

  remove(observation: Observation): void {
    if (!isExample(observation)) return;
    const rest = this.byShape.get(observation.example.shape)?.filter((other) => other !== observation) ?? [];
    if (rest.length > 0) this.byShape.set(observation.example.shape, rest);
    else this.byShape.delete(observation.example.shape);
  }
}
