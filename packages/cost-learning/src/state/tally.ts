/** How often each number is present. */
export class Tally {
  private readonly counts = new Map<number, number>();

  has(key: number): boolean {
    return this.counts.has(key);
  }

  add(key: number, change: 1 | -1): void {
    const count = (this.counts.get(key) ?? 0) + change;
    if (count > 0) this.counts.set(key, count);
    else this.counts.delete(key);
  }
}
