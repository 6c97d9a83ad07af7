import { checkTextLength, comparatorFor, DOUBLE } from '@planisphere/cascades';
import type { Allocator } from '../../memory/arena.js';
import { type Address, offsetOf, slabAt } from '../../memory/slabs.js';
import type { TextsSpec } from '../../pipeline/program.js';
import { compareTexts, copyWords, type TextWriter } from '../../values/text.js';
import { GroupedRows } from './grouped-rows.js';

/** A row starts with the address and length of its separator, and then of its text. */
const TEXT = 2;
const FIRST_KEY = 4;
/** A sort key is a null flag and then a number and a zero, or an address and a length. */
const KEY_DOUBLES = 3;
const NO_TEXT = -1;

type Visit = (doubles: Float64Array, row: number, group: number) => void;

const compareNumbers = comparatorFor(DOUBLE);

/** The places of the texts that `string_agg` joins for each group. */
export class GroupedTexts extends GroupedRows {
  private readonly orderBy: TextsSpec['orderBy'];
  /** For each group, the length of its result or `NO_TEXT`, and the address where that ends. */
  private lengths: Float64Array | undefined;
  private ends = new Float64Array(0);

  constructor({ orderBy }: TextsSpec, memory: Allocator) {
    super(FIRST_KEY + KEY_DOUBLES * orderBy.length, memory);
    this.orderBy = orderBy;
  }

  /** Of a group's result, or -1 if that is NULL. The first call writes the results of all groups. */
  lengthOf(group: number, writer: TextWriter): number {
    this.lengths ??= this.joinAll(writer);
    return group < this.groups ? this.lengths[group] : NO_TEXT;
  }

  addressOf(group: number, length: number): Address {
    return this.ends[group] - length;
  }

  override clear(): void {
    super.clear();
    this.lengths = undefined;
  }

  private joinAll(writer: TextWriter): Float64Array {
    const eachRow = this.orderBy.length > 0 ? this.inOrder() : this.asAppended();
    const lengths = new Float64Array(this.groups).fill(NO_TEXT);
    eachRow((doubles, row, group) => {
      // The first text has no separator.
      if (lengths[group] === NO_TEXT) doubles[row + 1] = lengths[group] = 0;
      lengths[group] += doubles[row + 1] + doubles[row + TEXT + 1];
    });
    const ends = (this.ends = lengths.map((length) => {
      checkTextLength(length);
      return writer.reserve(Math.max(0, length));
    }));
    eachRow((doubles, row, group) => {
      for (let part = row; part <= row + TEXT; part += TEXT) {
        const from = doubles[part];
        const to = ends[group];
        const length = doubles[part + 1] | 0;
        copyWords(slabAt(from).data, offsetOf(from), slabAt(to).data, offsetOf(to), length);
        ends[group] += length;
      }
    });
    return lengths;
  }

  /** Reads the texts in the order in which a scan gave them, which spares a cache miss for each. */
  private asAppended(): (visit: Visit) => void {
    return (visit) => {
      for (const chunk of this.filledChunks())
        for (let at = 0; at < chunk.length; at += this.width + 1) visit(chunk, at + 1, chunk[at] | 0);
    };
  }

  private inOrder(): (visit: Visit) => void {
    const sorted = Array.from({ length: this.groups }, (_, group) => {
      const rows: number[] = [];
      const end = this.startOf(group + 1);
      for (let row = this.startOf(group); row < end; row += this.width) rows.push(row);
      return rows.sort(this.compareRows);
    });
    return (visit) => sorted.forEach((rows, group) => rows.forEach((row) => visit(this.doubles, row, group)));
  }

  private readonly compareRows = (leftRow: number, rightRow: number): number => {
    const { doubles, orderBy } = this;
    for (let key = 0; key < orderBy.length; key++) {
      const { isText, descending, nullsFirst } = orderBy[key];
      const left = leftRow + FIRST_KEY + KEY_DOUBLES * key;
      const right = rightRow + FIRST_KEY + KEY_DOUBLES * key;
      if (doubles[left] !== doubles[right]) return (doubles[left] === 1) === nullsFirst ? -1 : 1;
      if (doubles[left] === 1) continue;
      const order = isText
        ? compareTexts(doubles[left + 1], doubles[left + 2] | 0, doubles[right + 1], doubles[right + 2] | 0)
        : compareNumbers(doubles[left + 1], doubles[right + 1]);
      if (order !== 0) return descending ? -order : order;
    }
    return 0;
  };
}
