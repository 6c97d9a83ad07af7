import { type Address, int32At } from '../../memory/slabs.js';
import type { JobContext } from '../../threads/job.js';
import { type Digit, digitsOf, type SortColumn, textWordAt, type Word } from './sort-words.js';

const MAX_INSERTION_ROWS = 24;
const MAX_RADIX_BITS = 11;
const SIGN = 1 << 31;
/** A range is four numbers: its start and end in the order, the digit that is next, and the byte within a text. */
export const RANGE_FIELDS = 4;

export interface SortTask {
  readonly keys: readonly SortColumn[];
  readonly rowCount: number;
  /** Four Int32 arrays of `rowCount`: the rows in order, their words, and room to move each of these. */
  readonly arrays: readonly Address[];
  /** Absent for the first task, which starts the order. */
  readonly ranges?: readonly number[];
  /** Only this many rows need to be in order. */
  readonly limit: number;
  /** Ranges of up to this many rows are given back unsorted, for other threads. */
  readonly handOver: number;
}

/** A stable sort by the most significant word first. Later words are read only for rows that tie so far. */
class RadixSorter {
  readonly handedOver: number[] = [];
  private readonly pending: number[];
  private readonly digits: readonly Digit[];
  private readonly rows: Int32Array;
  /** With the sign bit flipped, so that they compare as signed numbers. */
  private readonly words: Int32Array;
  private readonly movedRows: Int32Array;
  private readonly movedWords: Int32Array;
  private readonly countsByDepth: Int32Array[] = [];
  private digit = 0;
  private byte = 0;
  private nextDigit = 0;
  private nextByte = 0;

  constructor(private readonly task: SortTask) {
    this.digits = digitsOf(task.keys, task.rowCount);
    [this.rows, this.words, this.movedRows, this.movedWords] = task.arrays.map((address) =>
      int32At(address, task.rowCount),
    );
    this.pending = [...(task.ranges ?? (this.digits.length > 0 ? [0, task.rowCount, 0, 0] : []))];
    if (!task.ranges) for (let row = 0; row < task.rowCount; row++) this.rows[row] = row;
  }

  run(context: JobContext): void {
    const { pending } = this;
    for (let round = 0; pending.length > 0; round++) {
      if (round % 256 === 0) context.checkCancelled();
      this.byte = pending.pop() ?? 0;
      this.digit = pending.pop() ?? 0;
      const end = pending.pop() ?? 0;
      const start = pending.pop() ?? 0;
      this.readWords(start, end);
      this.sortWords(start, end, 0);
    }
  }

  private nextWord(digit: Digit, start: number, end: number): Word {
    this.nextDigit = this.digit + 1;
    this.nextByte = 0;
    if (digit.kind === 'word') return digit.word;
    let at = start;
    while (at < end && digit.lengthOf(this.rows[at]) <= this.byte) at++;
    if (at === end) return textWordAt(digit, undefined);
    this.nextDigit = this.digit;
    this.nextByte = this.byte + 4;
    return textWordAt(digit, this.byte);
  }

  private readWords(start: number, end: number): void {
    const { rows, words } = this;
    const digit = this.digits[this.digit];
    const word = this.nextWord(digit, start, end);
    const flip = digit.flip ^ SIGN;
    for (let at = start; at < end; at++) words[at] = word(rows[at]) ^ flip;
  }

  private tie(start: number, end: number): void {
    if (end - start < 2 || start >= this.task.limit || this.nextDigit === this.digits.length) return;
    (end - start <= this.task.handOver ? this.handedOver : this.pending).push(
      start,
      end,
      this.nextDigit,
      this.nextByte,
    );
  }

  private sortWords(start: number, end: number, depth: number): void {
    if (end - start <= MAX_INSERTION_ROWS) return this.insertionSort(start, end);
    const { words } = this;
    let least = words[start];
    let greatest = least;
    for (let at = start + 1; at < end; at++) {
      if (words[at] < least) least = words[at];
      if (words[at] > greatest) greatest = words[at];
    }
    if (least === greatest) return this.tie(start, end);
    const bits = Math.min(MAX_RADIX_BITS, 31 - Math.clz32(end - start));
    const shift = Math.max(0, 32 - Math.clz32(greatest - least) - bits);
    const ends = (this.countsByDepth[depth] ??= new Int32Array(2 ** MAX_RADIX_BITS));
    const buckets = ((greatest - least) >>> shift) + 1;
    this.distribute(start, end, least, shift, ends, buckets);
    for (let bucket = 0, first = start; bucket < buckets && first < this.task.limit; first = ends[bucket++]) {
      const size = ends[bucket] - first;
      if (shift === 0 || size < 2) this.tie(first, ends[bucket]);
      else if (size <= this.task.handOver) this.handedOver.push(first, ends[bucket], this.digit, this.byte);
      else this.sortWords(first, ends[bucket], depth + 1);
    }
  }

  /** Groups a range by bucket, and leaves each bucket's end in `ends`. */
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
      const target = ends[(words[at] - least) >>> shift]++;
      movedRows[target] = rows[at];
      movedWords[target] = words[at];
    }
    for (let at = start; at < end; at++) {
      rows[at] = movedRows[at];
      words[at] = movedWords[at];
    }
  }

  private insertionSort(start: number, end: number): void {
    const { rows, words } = this;
    for (let next = start + 1; next < end; next++) {
      const row = rows[next];
      const word = words[next];
      let at = next;
      for (; at > start && words[at - 1] > word; at--) {
        rows[at] = rows[at - 1];
        words[at] = words[at - 1];
      }
      rows[at] = row;
      words[at] = word;
    }
    for (let first = start, at = start + 1; at <= end; at++) {
      if (at < end && words[at] === words[first]) continue;
      this.tie(first, at);
      first = at;
    }
  }
}

/** Sorts some ranges of the order, and gives those that it handed over. */
export function sortRanges(task: SortTask, context: JobContext): number[] {
  const sorter = new RadixSorter(task);
  sorter.run(context);
  return sorter.handedOver;
}
