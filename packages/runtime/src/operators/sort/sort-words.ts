import { type StoredColumn, viewColumn } from '../../sources/relation.js';
import { domainOf, type Form } from '../../values/form.js';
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
      return form.max - form.min < 2 ** 32 ? [(row) => (first[row] - form.min) | 0] : exactWords((row) => first[row]);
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

/** Sort keys as digits, the most significant first. */
export function digitsOf(keys: readonly SortColumn[], rowCount: number): Digit[] {
  return keys.flatMap(({ column, descending, nullsFirst }): Digit[] => {
    const { layout, lanes } = viewColumn(column, rowCount);
    const flags = layout.nullable ? lanes[lanes.length - 1] : undefined;
    // NULLs must tie, and a scan that translates codes or adds a base leaves different values under them.
    const present = (word: Word): Word => (flags ? (row) => (flags[row] ? 0 : word(row)) : word);
    const nulls: Digit[] = flags ? [{ kind: 'word', word: (row) => flags[row], flip: nullsFirst ? -1 : 0 }] : [];
    const flip = descending ? -1 : 0;
    if (layout.form.kind === 'text') {
      const [addresses, lengths] = lanes;
      return [...nulls, { kind: 'text', addresses, lengthOf: present((row) => lengths[row]), flip }];
    }
    return [
      ...nulls,
      ...wordsOf(layout.form, lanes).map((word): Digit => ({ kind: 'word', word: present(word), flip })),
    ];
  });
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
