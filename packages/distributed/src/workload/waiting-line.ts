interface Place<Item> {
  readonly item: Item;
  readonly turn: number;
}

/** A queue in which groups take turns, and each group's items keep their order. */
export class WaitingLine<Item> {
  private readonly places: Place<Item>[] = [];
  private readonly lastTurns = new Map<string, number>();
  /** Of the item that was served last. */
  private turn = 0;

  get length(): number {
    return this.places.length;
  }

  get first(): Item | undefined {
    return this.places.at(0)?.item;
  }

  join(item: Item, group: string): void {
    const turn = Math.max(this.turn, this.lastTurns.get(group) ?? 0) + 1;
    this.lastTurns.set(group, turn);
    this.insert({ item, turn });
  }

  /** Behind only the items whose turn is next, so that no run of such items can starve them. */
  joinEarly(item: Item): void {
    this.insert({ item, turn: this.places.at(0)?.turn ?? this.turn });
  }

  /** For an item that has had its turn. It goes behind only the others that have. */
  rejoin(item: Item): void {
    this.insert({ item, turn: 0 });
  }

  /** Ahead of every item that joined in another way. */
  joinFirst(item: Item): void {
    this.insert({ item, turn: -1 });
  }

  serveFirst(): void {
    this.turn = Math.max(this.turn, this.places.shift()?.turn ?? 0);
  }

  remove(item: Item): void {
    const position = this.places.findIndex((place) => place.item === item);
    if (position >= 0) this.places.splice(position, 1);
  }

  private insert(place: Place<Item>): void {
    const { places } = this;
    let [low, high] = [0, places.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (places[middle].turn <= place.turn) low = middle + 1;
      else high = middle;
    }
    places.splice(low, 0, place);
  }
}
