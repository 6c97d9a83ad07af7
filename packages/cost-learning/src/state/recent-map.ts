/** A map of bounded size that drops the entry that was set longest ago. */
export class RecentMap<Key, Item> {
  private readonly items = new Map<Key, Item>();

  constructor(
    private readonly capacity: number,
    private readonly onDrop?: (item: Item) => void,
  ) {}

  get(key: Key): Item | undefined {
    return this.items.get(key);
  }

  set(key: Key, item: Item): void {
    this.delete(key);
    this.items.set(key, item);
    if (this.items.size <= this.capacity) return;
    const [oldest] = this.items.keys();
    this.delete(oldest);
  }

  delete(key: Key): void {
    const item = this.items.get(key);
    if (this.items.delete(key) && item !== undefined) this.onDrop?.(item);
  }

  /** From the oldest to the newest. */
  values(): Item[] {
    return [...this.items.values()];
  }
}
