import { type StoredColumn, viewColumn } from '../../sources/relation.js';
import { domainOf, FLAG, type Form } from '../../values/form.js';
import { intervalDays, intervalMicros } from '../../values/interval.js';
import type { LaneArray } from '../../values/lanes.js';
import { compareTexts, textWord } from '../../values/text.js';
import { readWide } from '../../values/wide.js';

export interface SortColumn {
  readonly column: StoredColumn;
  readonly descending: boolean;
  readonly nullsFirst: boolean;
}

/** Gives a row's 32 bits, which sort as an unsigned number. */
export type Word = (row: number) => number;

/** A part of a sort key: one word, or the bytes of a text. `flip` has all bits set if it sorts downward. */
export type Digit = { readonly flip: number } & (
  | { readonly kind: 'word'; readonly word: Word }
  | { readonly kind: 'text'; readonly addresses: LaneArray; readonly lengthOf: Word }
);

const SIGN = 1 << 31;
const floatBits = new Float64Array(1);
const floatWords = new Int32Array(floatBits.buffer);

/** A dictionary does not pass between threads, and its codes sort as plain integers. */
export function sortColumn(column: StoredColumn, descending = false, nullsFirst = false): SortColumn {
  const { form, nullable } = column.layout;
  return {
    column: { layout: { form: domainOf(form) ?? form, nullable }, lanes: column.lanes },
    descending,
    nullsFirst,
  };
}

function exactWords(value: (row: number) => number): Word[] {
  return [(row) => Math.floor(value(row) / 2 ** 32) ^ SIGN, (row) => value(row) | 0];
}

function floatWord(value: number, half: 0 | 1): number {
  if (value !== value) return -1;
  floatBits[0] = value + 0;
  return floatWords[half] ^ (value < 0 ? -1 : half * SIGN);
}

function wordsOf(form: Form, [first, second, third]: readonly LaneArray[]): Word[] {
  switch (form.kind) {
    case 'integer':
      return exactWords((row) => first[row]);
    case 'wide': {
      const biased = (row: number): bigint => BigInt(readWide(first[row], second[row], third[row])) + (1n << 127n);
      return [96n, 64n, 32n, 0n].map((shift) => (row) => Number(BigInt.asIntN(32, biased(row) >> shift)));
    }
    case 'interval':
      return [
        ...exactWords((row) => intervalDays(first[row], second[row], third[row])),
        ...exactWords((row) => intervalMicros(third[row])),
      ];
    default:
      return [(row) => floatWord(first[row], 1), (row) => floatWord(first[row], 0)];
  }
}

/** An integer lane whose values, less `origin` and times `direction`, fit in some bits. */
interface BitField {
  readonly lane: LaneArray;
  readonly nulls: LaneArray | undefined;
  readonly origin: number;
  readonly direction: number;
  readonly bits: number;
}

/** Several narrow keys in one word, so that one pass sorts by them all. */
function packedDigit(fields: readonly BitField[]): Digit {
  const word: Word = (row) => {
    let packed = 0;
    for (const { lane, nulls, origin, direction, bits } of fields)
      packed = (packed << bits) | (nulls?.[row] ? 0 : Math.imul(lane[row] - origin, direction));
    return packed;
  };
  return { kind: 'word', word, flip: 0 };
}

/** Sort keys as digits, the most significant first. */
export function digitsOf(keys: readonly SortColumn[], rowCount: number): Digit[] {
  const digits: Digit[] = [];
  let fields: BitField[] = [];
  let freeBits = 0;
  const add = (form: Form, lanes: readonly LaneArray[], downward: boolean, nulls?: LaneArray): void => {
    const flip = downward ? -1 : 0;
    if (form.kind === 'integer' && form.max - form.min < 2 ** 31) {
      const bits = 32 - Math.clz32(form.max - form.min);
      if (bits === 0) return;
      if (bits > freeBits) [fields, freeBits] = [[], 32];
      if (fields.length === 0) digits.push(packedDigit(fields));
      fields.push({
        lane: lanes[0],
        nulls,
        origin: downward ? form.max : form.min,
        direction: downward ? -1 : 1,
        bits,
      });
      freeBits -= bits;
      return;
    }
    freeBits = 0;
    // NULLs must tie, and a scan that translates codes leaves different values under them.
    const present = (word: Word): Word => (nulls ? (row) => (nulls[row] ? 0 : word(row)) : word);
    const [addresses, lengths] = lanes;
    if (form.kind === 'text') digits.push({ kind: 'text', addresses, lengthOf: present((row) => lengths[row]), flip });
    else for (const word of wordsOf(form, lanes)) digits.push({ kind: 'word', word: present(word), flip });
  };
  for (const { column, descending, nullsFirst } of keys) {
    const { layout, lanes } = viewColumn(column, rowCount);
    const nulls = layout.nullable ? lanes[lanes.length - 1] : undefined;
    if (nulls) add(FLAG, [nulls], nullsFirst);
    add(layout.form, lanes, descending, nulls);
  }
  return digits;
}

/** A text's word at a byte position, or past the longest text its length, which tells trailing zeros from padding. */
export function textWordAt(digit: Digit & { kind: 'text' }, at: number | undefined): Word {
  const { addresses, lengthOf } = digit;
  return at === undefined ? lengthOf : (row) => textWord(addresses[row], lengthOf(row), at) | 0;
}

export function compareRows(digits: readonly Digit[], left: number, right: number): number {
  for (const digit of digits) {
    const order =
      digit.kind === 'word'
        ? (digit.word(left) >>> 0) - (digit.word(right) >>> 0)
        : compareTexts(digit.addresses[left], digit.lengthOf(left), digit.addresses[right], digit.lengthOf(right));
    if (order !== 0) return digit.flip ? -order : order;
  }
  return 0;
}
