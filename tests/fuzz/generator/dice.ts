import { Arbitrary, type Random, sample, Stream, Value } from 'fast-check';
import { type Fragment, optional } from './fragment.js';

/** Random choices, drawn from fast-check's seeded generator. */
export class Dice {
  constructor(private readonly random: Random) {}

  /** Both ends are included. */
  between(least: number, most: number): number {
    return this.random.nextInt(least, most);
  }

  chance(probability: number): boolean {
    return this.random.nextDouble() < probability;
  }

  pick<Item>(items: readonly Item[]): Item {
    return items[this.between(0, items.length - 1)];
  }

  /** Runs one of the makers, each as often as its weight says. */
  weighted<Result>(...makers: (readonly [weight: number, make: () => Result])[]): Result {
    let rest = this.random.nextDouble() * makers.reduce((sum, [weight]) => sum + weight, 0);
    const [, make] = makers.find(([weight]) => (rest -= weight) < 0) ?? makers[0];
    return make();
  }

  several<Item>(least: number, most: number, make: (index: number) => Item): Item[] {
    return Array.from({ length: this.between(least, most) }, (_, index) => make(index));
  }

  shuffled<Item>(items: readonly Item[]): Item[] {
    const rest = [...items];
    return items.map(() => rest.splice(this.between(0, rest.length - 1), 1)[0]);
  }

  /** A clause that is sometimes left out, and that shrinking may remove. */
  maybe(probability: number, make: () => Fragment): Fragment {
    return this.chance(probability) ? optional(make()) : '';
  }
}

class AnyDice extends Arbitrary<Dice> {
  generate(random: Random): Value<Dice> {
    return new Value(new Dice(random), undefined);
  }

  canShrinkWithoutContext(_value: unknown): _value is Dice {
    return false;
  }

  shrink(): Stream<Value<Dice>> {
    return Stream.nil();
  }
}

export function diceFrom(seed: number): Dice {
  return sample(new AnyDice(), { seed, numRuns: 1 })[0];
}
