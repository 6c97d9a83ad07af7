import { uniformFloat64 } from 'pure-rand/distribution/uniformFloat64';
import { mersenne } from 'pure-rand/generator/mersenne';

/** Seeded chance. */
export class Dice {
  private readonly generator: ReturnType<typeof mersenne>;

  constructor(seed: number) {
    this.generator = mersenne(seed);
  }

  /** From 0 up to 1. */
  share(): number {
    return uniformFloat64(this.generator);
  }

  exponential(mean: number): number {
    return -mean * Math.log(1 - this.share());
  }

  oneOf<Item>(items: readonly Item[]): Item | undefined {
    return items[Math.floor(this.share() * items.length)];
  }
}
