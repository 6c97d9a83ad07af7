import { type StoredColumn, viewColumn, withoutDictionary } from '../../sources/relation.js';
import { FLAG, type Form, type IntegerForm } from '../../values/form.js';
import { intervalDays, intervalMicros } from '../../values/interval.js';
import type { LaneArray } from '../../values/lanes.js';
import { firstDifference, textWord } from '../../values/text.js';
import { readWide } from '../../values/wide.js';

export interface SortColumn {
  readonly column: StoredColumn;
  readonly descending: boolean;
  readonly nullsFirst: boolean;
}

/** A place within a digit. Every digit starts at 0, and a text goes on through its bytes and then its length. */
export const DIGIT_END = -1;
const TEXT_LENGTH = -2;

/**
 * A part of a sort key. It writes a word for each of some rows of the order, and gives the place to read for the rows
 * that tie. Words sort as signed numbers.
 */
export type Digit = (rows: Int32Array, words: Int32Array, start: number, end: number, place: number) => number;

const SIGN = 1 << 31;

export function sortColumn(column: StoredColumn, descending = false, nullsFirst = false): SortColumn {
  return { column: withoutDictionary(column), descending, nullsFirst };
}

/** Some bits of an integer's distance from `origin`. */
interface BitField {
  readonly lane: LaneArray;
  readonly nulls: LaneArray | undefined;
  readonly origin: number;
  /** A power of two that drops the bits left for later words. */
  readonly scale: number;
  /** Where in the word the lowest bit goes. */
  readonly to: number;
}

function addField(
  field: BitField,
  rows: Int32Array,
  words: Int32Array,
  start: number,
  end: number,
  keep: number,
): void {
  const { lane, nulls, origin, scale, to } = field;
  for (let at = start; at < end; at++) {
    const row = rows[at];
    const bits = nulls !== undefined && nulls[row] ? 0 : (Math.abs(lane[row] - origin) * scale) << to;
    words[at] = (((words[at] ^ SIGN) & keep) | bits) ^ SIGN;
  }
}

/** Several narrow keys in one word, so that one pass sorts by them all. Bits that pass the word's top are lost. */
function packedDigit(fields: readonly BitField[]): Digit {
  return (rows, words, start, end) => {
    for (let field = 0; field < fields.length; field++) addField(fields[field], rows, words, start, end, field && -1);
    return DIGIT_END;
  };
}

/** The high or low half of a double. Both zeros tie, and NaN is the largest. */
function floatDigit(lane: LaneArray, half: 0 | 1, flip: number): Digit {
  const halves = new Int32Array(lane.buffer, lane.byteOffset, 2 * lane.length);
  return (rows, words, start, end) => {
    for (let at = start; at < end; at++) {
      const row = rows[at];
      const value = lane[row];
      const bits = halves[2 * row + half];
      const word = value > 0 ? bits ^ (half << 31) : value < 0 ? ~bits : value === 0 ? half << 31 : -1;
      words[at] = word ^ SIGN ^ flip;
    }
    return DIGIT_END;
  };
}

/** The first byte from `place` on at which some rows' texts are not all alike. `lengths` goes by place in the order. */
function endOfSharedBytes(
  addresses: LaneArray,
  rows: Int32Array,
  lengths: Int32Array,
  start: number,
  end: number,
  place: number,
): number {
  const first = addresses[rows[start]];
  let shared = lengths[start];
  for (let at = start + 1; at < end && shared > place; at++)
    shared = firstDifference(first, addresses[rows[at]], place, Math.min(shared, lengths[at]));
  return Math.max(shared, place);
}

/** Four bytes at a time, after those that the rows share. Last comes the length, which tells trailing zeros from padding. */
function textDigit([addresses, lengths]: readonly LaneArray[], flip: number): Digit {
  return (rows, words, start, end, place) => {
    let longest = 0;
    let unlike = 0;
    // A loop of its own and without branches, so that the processor overlaps its cache misses.
    for (let at = start, first = lengths[rows[start]]; at < end; at++) {
      const length = (words[at] = lengths[rows[at]]);
      unlike |= length ^ first;
      longest += (length - longest) & ((longest - length) >> 31);
    }
    const from = place === TEXT_LENGTH ? longest : endOfSharedBytes(addresses, rows, words, start, end, place);
    if (from >= longest) {
      for (let at = start; at < end; at++) words[at] ^= flip;
      return DIGIT_END;
    }
    for (let at = start; at < end; at++) words[at] = textWord(addresses[rows[at]], words[at], from) ^ SIGN ^ flip;
    return longest > from + 4 ? from + 4 : unlike === 0 ? DIGIT_END : TEXT_LENGTH;
  };
}

/** Gives a row's 32 bits, which sort as an unsigned number. */
type Word = (row: number) => number;

function computedDigit(word: Word, flip: number): Digit {
  return (rows, words, start, end) => {
    for (let at = start; at < end; at++) words[at] = word(rows[at]) ^ SIGN ^ flip;
    return DIGIT_END;
  };
}

function exactWords(value: (row: number) => number): Word[] {
  return [(row) => Math.floor(value(row) / 2 ** 32) ^ SIGN, (row) => value(row) | 0];
}

/** For the rare forms. */
function wordsOf(form: Form, [first, second, third]: readonly LaneArray[]): Word[] {
  if (form.kind === 'integer') return exactWords((row) => first[row]);
  if (form.kind === 'interval')
    return [
      ...exactWords((row) => intervalDays(first[row], second[row], third[row])),
      ...exactWords((row) => intervalMicros(third[row])),
    ];
  const biased = (row: number): bigint => BigInt(readWide(first[row], second[row], third[row])) + (1n << 127n);
  return [96n, 64n, 32n, 0n].map((shift) => (row) => Number(BigInt.asIntN(32, biased(row) >> shift)));
}

function bitLength(value: number): number {
  return value < 2 ** 32 ? 32 - Math.clz32(value) : 64 - Math.clz32(value / 2 ** 32);
}

/** Lays keys one after another. Integers are cut to the bits of their range, and run on from word to word. */
class DigitList {
  readonly digits: Digit[] = [];
  private fields: BitField[] = [];
  private freeBits = 0;

  add(form: Form, lanes: readonly LaneArray[], downward: boolean, nulls?: LaneArray): void {
    if (form.kind === 'integer' && Number.isSafeInteger(form.max - form.min))
      return this.pack(form, lanes[0], downward, nulls);
    const flip = downward ? -1 : 0;
    this.freeBits = 0;
    if (form.kind === 'text') this.digits.push(textDigit(lanes, flip));
    else if (form.kind === 'float') this.digits.push(floatDigit(lanes[0], 1, flip), floatDigit(lanes[0], 0, flip));
    else this.digits.push(...wordsOf(form, lanes).map((word) => computedDigit(word, flip)));
  }

  private pack({ min, max }: IntegerForm, lane: LaneArray, downward: boolean, nulls: LaneArray | undefined): void {
    for (let bits = bitLength(max - min); bits > 0;) {
      if (this.freeBits === 0) {
        [this.fields, this.freeBits] = [[], 32];
        this.digits.push(packedDigit(this.fields));
      }
      const taken = Math.min(bits, this.freeBits);
      bits -= taken;
      this.freeBits -= taken;
      this.fields.push({ lane, nulls, origin: downward ? max : min, scale: 2 ** -bits, to: this.freeBits });
    }
  }
}

/** Sort keys as digits, the most significant first. */
export function digitsOf(keys: readonly SortColumn[], rowCount: number): Digit[] {
  const list = new DigitList();
  for (const { column, descending, nullsFirst } of keys) {
    const { layout, lanes } = viewColumn(column, rowCount);
    const nulls = layout.nullable ? lanes[lanes.length - 1] : undefined;
    if (nulls) list.add(FLAG, [nulls], nullsFirst);
    list.add(layout.form, lanes, descending, nulls);
  }
  return list.digits;
}
