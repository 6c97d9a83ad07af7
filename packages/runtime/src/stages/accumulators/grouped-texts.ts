import { checkTextLength, comparatorFor, DOUBLE } from '@planisphere/cascades';
import { type Address, offsetOf, slabAt } from '../../memory/slabs.js';
import type { TextsSpec } from '../../pipeline/program.js';
import { compareTexts, copyText, type TextWriter } from '../../values/text.js';
import { GroupedRows } from './grouped-rows.js';
import type { HeapCharge } from './heap-charge.js';

/** A row starts with the address and length of its separator, and then of its text. */
const TEXT = 2;
const FIRST_KEY = 4;
/** A sort key is a null flag and then a number and a zero, or an address and a length. */
const KEY_DOUBLES = 3;

const compareNumbers = comparatorFor(DOUBLE);

/** The places of the texts that `string_agg` joins for each group. */
export class GroupedTexts extends GroupedRows {
  /** Receives a byte of each text ahead of its copy, so that the cache misses overlap. */
  touched = 0;
  private readonly orderBy: TextsSpec['orderBy'];

  constructor({ orderBy }: TextsSpec, heap: HeapCharge) {
    super(FIRST_KEY + KEY_DOUBLES * orderBy.length, heap);
    this.orderBy = orderBy;
  }

  isEmpty(group: number): boolean {
    return this.startOf(group) === this.startOf(group + 1);
  }

  /** Writes the result of a group that is not empty. */
  join(group: number, writer: TextWriter): Address {
    const rows = this.rowsInOrder(group);
    const { doubles } = this;
    let length = -doubles[rows[0] + 1];
    for (const row of rows) {
      length += doubles[row + 1] + doubles[row + TEXT + 1];
      this.touched ^= slabAt(doubles[row + TEXT]).bytes[offsetOf(doubles[row + TEXT])];
    }
    checkTextLength(length);
    const address = writer.reserve(length);
    const { bytes } = slabAt(address);
    let at = offsetOf(address);
    for (const row of rows) {
      for (let part = row === rows[0] ? row + TEXT : row; part <= row + TEXT; part += TEXT) {
        const partLength = doubles[part + 1] | 0;
        if (partLength > 0) copyText(doubles[part], partLength, bytes, at);
        at += partLength;
      }
    }
    return address;
  }

  private rowsInOrder(group: number): number[] {
    const rows: number[] = [];
    const end = this.startOf(group + 1);
    for (let row = this.startOf(group); row < end; row += this.width) rows.push(row);
    return this.orderBy.length > 0 ? rows.sort(this.compareRows) : rows;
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
