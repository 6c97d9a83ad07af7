/** 16,384 registers give a standard error of 0.8%. */
const REGISTER_BITS = 14;
const REGISTERS = 1 << REGISTER_BITS;
const HASHES = 2 ** 32;

/** Estimates how many distinct hashes it has seen (HyperLogLog). */
export class DistinctSketch {
  private readonly ranks = new Uint8Array(REGISTERS);

  /** Adds the hashes at the given positions. */
  add(hashes: Int32Array, positions: Int32Array): void {
    const { ranks } = this;
    for (let i = 0; i < positions.length; i++) {
      const hash = hashes[positions[i]];
      const register = hash & (REGISTERS - 1);
      const rank = Math.clz32(hash | (REGISTERS >> 1)) + 1;
      if (rank > ranks[register]) ranks[register] = rank;
    }
  }

  estimate(): number {
    let [sum, empty] = [0, 0];
    for (const rank of this.ranks) {
      sum += 1 / (1 << rank);
      if (rank === 0) empty++;
    }
    // While registers are still empty, their number is the better guide.
    const byEmptyRegisters = REGISTERS * Math.log(REGISTERS / empty);
    if (byEmptyRegisters <= 3 * REGISTERS) return byEmptyRegisters;
    const hashes = (0.7213 * REGISTERS * REGISTERS) / sum;
    return -HASHES * Math.log(1 - Math.min(0.99, hashes / HASHES));
  }
}
