import { type Address, int32At } from '../../memory/slabs.js';
import type { JobContext } from '../../threads/job.js';
import { type Digit, DIGIT_END, digitsOf, type SortColumn } from './sort-words.js';

const MAX_INSERTION_ROWS = 24;
const MAX_RADIX_BITS = 11;
/** A range is four numbers: its start and end in the order, and the digit and place that will settle its ties. */
export const RANGE_FIELDS = 4;

export interface SortTask {
  readonly keys: readonly SortColumn[];
  readonly rowCount: number;
  /** Four Int32 arrays of `rowCount`: the rows in order, their words, and room to move each of these. */
  readonly arrays: readonly Address[];
  /** With their words read. Absent for the first task, which starts the order. */
  readonly ranges?: readonly number[];
  /** Only this many rows need to be in order. */
  readonly limit: number;
  /** Ranges of up to this many rows are given back unsorted, for other threads. */
  readonly handOver: number;
}

/** A stable sort by the most significant word first. Later words are read only for rows that tie so far. */
class RadixSorter {
  readonly handedOver: number[] = [];
  /** Ranges of rows that tie so far. */
  private readonly ties: number[] = [];
  private readonly digits: readonly Digit[];
  private readonly rows: Int32Array;
  private readonly words: Int32Array;
  private readonly movedRows: Int32Array;
  private readonly movedWords: Int32Array;
  private readonly countsByDepth: Int32Array[] = [];
  private readonly limit: number;
  private readonly handOver: number;
  private nextDigit = 0;
  private nextPlace = 0;

  constructor(
    { keys, rowCount, arrays, limit, handOver }: SortTask,
    private readonly context: JobContext,
  ) {
    this.digits = digitsOf(keys, rowCount);
    [this.rows, this.words, this.movedRows, this.movedWords] = arrays.map((address) => int32At(address, rowCount));
    this.limit = Math.min(limit, rowCount) | 0;
    this.handOver = handOver;
  }

  sortAll(): void {
    const { rows } = this;
    for (let row = 0; row < rows.length; row++) rows[row] = row;
    this.tie(0, rows.length);
    this.settleTies();
  }

  sortRanges(ranges: readonly number[]): void {
    for (let at = 0; at < ranges.length; at += RANGE_FIELDS) {
      this.nextDigit = ranges[at + 2];
      this.nextPlace = ranges[at + 3];
      this.sortWords(ranges[at], ranges[at + 1], 0);
      this.settleTies();
    }
  }

  private settleTies(): void {
    const { ties } = this;
    for (let round = 0; ties.length > 0; round++) {
      if (round % 256 === 0) this.context.checkCancelled();
      const place = ties.pop() ?? 0;
      const digit = ties.pop() ?? 0;
      const end = ties.pop() ?? 0;
      const start = ties.pop() ?? 0;
      const next = this.digits[digit](this.rows, this.words, start, end, place);
      this.nextDigit = next === DIGIT_END ? digit + 1 : digit;
      this.nextPlace = next === DIGIT_END ? 0 : next;
      this.sortWords(start, end, 0);
    }
  }

  private tie(start: number, end: number): void {
    if (end - start > 1 && start < this.limit && this.nextDigit < this.digits.length)
      this.ties.push(start, end, this.nextDigit, this.nextPlace);
  }

  /** For a range that is in the order of its words. */
  private findTies(start: number, end: number): void {
    if (this.nextDigit === this.digits.length) return;
    const { words } = this;
    let first = start;
    for (let at = start + 1; at < end; at++) {
      if (words[at] === words[at - 1]) continue;
      if (at - first > 1) this.tie(first, at);
      first = at;
    }
    this.tie(first, end);
  }

  private sortWords(start: number, end: number, depth: number): void {
    const { rows, words } = this;
    if (end - start <= MAX_INSERTION_ROWS) return this.insertionSort(rows, words, start, end);
    if (end - start <= this.handOver) return void this.handedOver.push(start, end, this.nextDigit, this.nextPlace);
    let ascending = start + 1;
    while (ascending < end && words[ascending - 1] <= words[ascending]) ascending++;
    if (ascending === end) return this.findTies(start, end);
    let least = words[start];
    let greatest = words[ascending - 1];
    for (let at = ascending; at < end; at++) {
      if (words[at] < least) least = words[at];
      if (words[at] > greatest) greatest = words[at];
    }
    const bits = Math.min(MAX_RADIX_BITS, 32 - Math.clz32(end - start));
    const shift = Math.max(0, 32 - Math.clz32(greatest - least) - bits);
    const ends = (this.countsByDepth[depth] ??= new Int32Array(2 ** MAX_RADIX_BITS));
    const buckets = ((greatest - least) >>> shift) + 1;
    this.distribute(start, end, least, shift, ends, buckets);
    this.sortBuckets(start, ends, buckets, depth);
  }

  /** Moves a range's rows to their buckets, and leaves each bucket's end in `ends`. */
  private distribute(
    start: number,
    end: number,
    least: number,
    shift: number,
    ends: Int32Array,
    buckets: number,
  ): void {
    const { rows, words, movedRows, movedWords } = this;
    ends.fill(0, 0, buckets);
    for (let at = start; at < end; at++) ends[(words[at] - least) >>> shift]++;
    for (let bucket = 0, next = start; bucket < buckets; bucket++) {
      const size = ends[bucket];
      ends[bucket] = next;
      next += size;
    }
    for (let at = start; at < end; at++) {
      const word = words[at];
      const target = ends[(word - least) >>> shift]++;
      movedRows[target] = rows[at];
      movedWords[target] = word;
    }
  }

  /** Brings the moved rows back. One insertion sort serves all the small buckets between two large ones. */
  private sortBuckets(start: number, ends: Int32Array, buckets: number, depth: number): void {
    const { rows, words, movedRows, movedWords } = this;
    let unsorted = start;
    let first = start;
    for (let bucket = 0; bucket < buckets && first < this.limit; first = ends[bucket++]) {
      const end = ends[bucket];
      if (end - first <= MAX_INSERTION_ROWS) continue;
      this.insertionSort(movedRows, movedWords, unsorted, first);
      for (let at = first; at < end; at++) {
        rows[at] = movedRows[at];
        words[at] = movedWords[at];
      }
      if (depth === 0) this.context.checkCancelled();
      this.sortWords(first, end, depth + 1);
      unsorted = end;
    }
    this.insertionSort(movedRows, movedWords, unsorted, first);
  }

  private insertionSort(givenRows: Int32Array, givenWords: Int32Array, start: number, end: number): void {
    const { rows, words } = this;
    for (let next = start; next < end; next++) {
      const row = givenRows[next];
      const word = givenWords[next];
      let at = next;
      for (; at > start && words[at - 1] > word; at--) {
        rows[at] = rows[at - 1];
        words[at] = words[at - 1];
      }
      rows[at] = row;
      words[at] = word;
    }
    this.findTies(start, end);
  }
}

/** Sorts some ranges of the order, and gives those that it handed over. */
export function sortRanges(task: SortTask, context: JobContext): number[] {
  const sorter = new RadixSorter(task, context);
  if (task.ranges) sorter.sortRanges(task.ranges);
  else sorter.sortAll();
  return sorter.handedOver;
}
