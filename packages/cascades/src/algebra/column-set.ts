import type { Column, ColumnId } from '../scalar/scalar.js';

const WORD_SHIFT = 5;
const BIT_MASK = 31;

/**
 * An immutable set of column ids. It is a bitmap that spans only the words between its least and greatest member,
 * so a few neighbouring columns cost one word however many columns the query has.
 */
export class ColumnSet {
  static readonly EMPTY = new ColumnSet(0, []);

  /** The first and last of `words` are never zero. */
  private constructor(
    private readonly start: number,
    private readonly words: readonly number[],
  ) {}

  static of(columns: readonly Column[]): ColumnSet {
    return ColumnSet.ofIds(columns.map((column) => column.id));
  }

  static ofId(id: ColumnId): ColumnSet {
    return new ColumnSet(id >> WORD_SHIFT, [1 << (id & BIT_MASK)]);
  }

  static ofIds(ids: readonly ColumnId[]): ColumnSet {
    if (ids.length === 0) return ColumnSet.EMPTY;
    let least = ids[0];
    let greatest = least;
    for (const id of ids) {
      if (id < least) least = id;
      else if (id > greatest) greatest = id;
    }
    const start = least >> WORD_SHIFT;
    const words: number[] = [];
    for (let index = start; index <= greatest >> WORD_SHIFT; index++) words.push(0);
    for (const id of ids) words[(id >> WORD_SHIFT) - start] |= 1 << (id & BIT_MASK);
    return new ColumnSet(start, words);
  }

  static unionOf(sets: readonly ColumnSet[]): ColumnSet {
    return sets.reduce((all, set) => all.union(set), ColumnSet.EMPTY);
  }

  private static trimmed(start: number, words: number[]): ColumnSet {
    while (words.length > 0 && words[words.length - 1] === 0) words.pop();
    if (words.length === 0) return ColumnSet.EMPTY;
    let zeros = 0;
    while (words[zeros] === 0) zeros++;
    return new ColumnSet(start + zeros, zeros === 0 ? words : words.slice(zeros));
  }

  get isEmpty(): boolean {
    return this.words.length === 0;
  }

  get size(): number {
    let size = 0;
    for (let word of this.words) for (; word !== 0; word &= word - 1) size++;
    return size;
  }

  has(id: ColumnId): boolean {
    return (this.word(id >> WORD_SHIFT) & (1 << (id & BIT_MASK))) !== 0;
  }

  with(id: ColumnId): ColumnSet {
    return this.has(id) ? this : this.union(ColumnSet.ofId(id));
  }

  without(id: ColumnId): ColumnSet {
    return this.has(id) ? this.minus(ColumnSet.ofId(id)) : this;
  }

  union(other: ColumnSet): ColumnSet {
    if (other.isSubsetOf(this)) return this;
    if (this.isEmpty) return other;
    const start = Math.min(this.start, other.start);
    const end = Math.max(this.end, other.end);
    const words: number[] = [];
    for (let index = start; index < end; index++) words.push(this.word(index) | other.word(index));
    return new ColumnSet(start, words);
  }

  intersect(other: ColumnSet): ColumnSet {
    if (!this.intersects(other)) return ColumnSet.EMPTY;
    const words = this.words.map((word, index) => word & other.word(this.start + index));
    return ColumnSet.trimmed(this.start, words);
  }

  minus(other: ColumnSet): ColumnSet {
    if (!this.intersects(other)) return this;
    if (this.isSubsetOf(other)) return ColumnSet.EMPTY;
    const words = this.words.map((word, index) => word & ~other.word(this.start + index));
    return ColumnSet.trimmed(this.start, words);
  }

  intersects(other: ColumnSet): boolean {
    const end = Math.min(this.end, other.end);
    for (let index = Math.max(this.start, other.start); index < end; index++) {
      if ((this.words[index - this.start] & other.words[index - other.start]) !== 0) return true;
    }
    return false;
  }

  isSubsetOf(other: ColumnSet): boolean {
    for (let index = 0; index < this.words.length; index++) {
      if ((this.words[index] & ~other.word(this.start + index)) !== 0) return false;
    }
    return true;
  }

  equals(other: ColumnSet): boolean {
    return this.isSubsetOf(other) && other.isSubsetOf(this);
  }

  /** The members, ascending. */
  ids(): ColumnId[] {
    const ids: ColumnId[] = [];
    for (let index = 0; index < this.words.length; index++) {
      const base = (this.start + index) << WORD_SHIFT;
      for (let word = this.words[index]; word !== 0; word &= word - 1) {
        ids.push(base + BIT_MASK - Math.clz32(word & -word));
      }
    }
    return ids;
  }

  /** Equal sets, and no others, have the same text. */
  toString(): string {
    return this.ids().join(',');
  }

  private get end(): number {
    return this.start + this.words.length;
  }

  private word(index: number): number {
    const offset = index - this.start;
    return offset >= 0 && offset < this.words.length ? this.words[offset] : 0;
  }
}
