/** The modulus of the Park-Miller generator, 2^31 - 1. States lie strictly between 0 and it. */
export const MODULUS = 2147483647;
const MULTIPLIER = 16807;

/** Splits one factor, so that every product is exact in a double. */
function multiplyStates(left: number, right: number): number {
  return (((left * (right >>> 16)) % MODULUS) * 65536 + left * (right & 0xffff)) % MODULUS;
}

/** What a state is multiplied by to pass over that many draws. */
function jumpFactor(draws: number): number {
  let factor = 1;
  let power = MULTIPLIER;
  for (let rest = draws; rest > 0; rest = Math.floor(rest / 2)) {
    if (rest % 2 === 1) factor = multiplyStates(factor, power);
    power = multiplyStates(power, power);
  }
  return factor;
}

/** One of the independent sequences that TPC-H gives to each column and to each query's parameters. */
export class RandomStream {
  state = 0;

  /** Starts where the stream would be after `drawsBefore` draws, so that any part of a table can be made by itself. */
  constructor(seed: number, drawsBefore = 0) {
    this.state = multiplyStates(seed, jumpFactor(drawsBefore)) | 0;
  }

  /** Multiplies the state in 32-bit arithmetic, using that 2^31 is 1 under this modulus. */
  next(): number {
    const high = Math.imul(this.state >>> 16, MULTIPLIER);
    const sum = (Math.imul(this.state & 0xffff, MULTIPLIER) + ((high & 0x7fff) << 16) + (high >>> 15)) | 0;
    return (this.state = ((sum & MODULUS) + (sum >>> 31)) | 0);
  }

  /** A uniform integer from 0 to `count - 1`. Dividing first is part of the definition, as it decides the rounding. */
  below(count: number): number {
    return ((this.next() / MODULUS) * count) | 0;
  }

  /** A uniform integer, both ends included. */
  between(low: number, high: number): number {
    return low + this.below(high - low + 1);
  }

  pick<Item>(items: readonly Item[]): Item {
    return items[this.below(items.length)];
  }

  skip(draws: number): void {
    for (let draw = 0; draw < draws; draw++) this.next();
  }

  /** Shuffles just far enough to settle the first `count` items. */
  shuffleFront(items: Uint8Array, count: number): void {
    for (let position = 0; position < count; position++) {
      const other = this.between(position, items.length - 1);
      const item = items[other];
      items[other] = items[position];
      items[position] = item;
    }
  }
}
