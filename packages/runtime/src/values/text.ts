import { isAscii } from 'node:buffer';
import type { Pages } from '../memory/pages.js';
import { type Address, bytesAt, copy, copyBytes, offsetOf, slabAt } from '../memory/slabs.js';

/** Below this, a loop copies faster than a call into the engine does. */
const SHORT_TEXT_BYTES = 64;
/** The top bit of each of four bytes. */
export const NOT_ASCII = -0x7f7f7f80;

export function readText(address: Address, length: number): string {
  const start = offsetOf(address);
  return slabAt(address).bytes.toString('utf8', start, start + length);
}

/** The first byte from `from` at which two texts differ, or else `length`, which neither is shorter than. */
export function firstDifference(left: Address, right: Address, from: number, length: number): number {
  const leftData = slabAt(left).data;
  const rightData = slabAt(right).data;
  const leftStart = offsetOf(left);
  const rightStart = offsetOf(right);
  for (let at = from; at < length; at += 4) {
    const difference = leftData.getInt32(leftStart + at) ^ rightData.getInt32(rightStart + at);
    if (difference !== 0) return Math.min(length, at + (Math.clz32(difference) >> 3));
  }
  return length;
}

export function compareTexts(left: Address, leftLength: number, right: Address, rightLength: number): number {
  const shared = Math.min(leftLength, rightLength);
  const at = firstDifference(left, right, 0, shared);
  if (at === shared) return leftLength - rightLength;
  return slabAt(left).bytes[offsetOf(left) + at] - slabAt(right).bytes[offsetOf(right) + at];
}

export function equalTexts(left: Address, leftLength: number, right: Address, rightLength: number): boolean {
  if (leftLength !== rightLength) return false;
  // Rows that a join has multiplied point at the same bytes, which then need not be fetched.
  if (left === right) return true;
  if (leftLength < 4) return textWord(left, leftLength, 0) === textWord(right, rightLength, 0);
  const leftData = slabAt(left).data;
  const rightData = slabAt(right).data;
  const leftStart = offsetOf(left);
  const rightStart = offsetOf(right);
  // The last word may overlap the one before it, which saves a loop over the odd bytes.
  for (let at = leftLength - 4; at > 0; at -= 4) {
    if (leftData.getInt32(leftStart + at, true) !== rightData.getInt32(rightStart + at, true)) return false;
  }
  return leftData.getInt32(leftStart, true) === rightData.getInt32(rightStart, true);
}

/** The four bytes from `at` as an unsigned number that sorts as they do, with zeros past the end. */
export function textWord(address: Address, length: number, at: number): number {
  const remaining = length - at;
  if (remaining <= 0) return 0;
  const word = slabAt(address).data.getInt32(offsetOf(address) + at);
  return (remaining >= 4 ? word : word & ~(-1 >>> (8 * remaining))) >>> 0;
}

/** The last word may overlap the one before it, which saves a loop over the odd bytes. */
function isAsciiText(address: Address, length: number): boolean {
  const { data } = slabAt(address);
  const start = offsetOf(address);
  if (length < 4) return length === 0 || (data.getInt32(start, true) & NOT_ASCII & ~(-1 << (8 * length))) === 0;
  let seen = data.getInt32(start + length - 4, true);
  for (let at = 0; at < length - 4; at += 4) seen |= data.getInt32(start + at, true);
  return (seen & NOT_ASCII) === 0;
}

export function countCharacters(address: Address, length: number): number {
  if (isAsciiText(address, length)) return length;
  const { bytes } = slabAt(address);
  const end = offsetOf(address) + length;
  let characters = length;
  for (let at = offsetOf(address); at < end; at++) characters -= +((bytes[at] & 0xc0) === 0x80);
  return characters;
}

/** The number of bytes in the first `characters` characters. */
export function bytesOfCharacters(address: Address, length: number, characters: number): number {
  if (characters >= length) return length;
  if (isAsciiText(address, characters)) return characters;
  const { bytes } = slabAt(address);
  const start = offsetOf(address);
  let seen = 0;
  for (let at = 0; at < length; at++) {
    if ((bytes[start + at] & 0xc0) !== 0x80 && seen++ === characters) return at;
  }
  return length;
}

/** The first place from `from` that holds a byte, or `end`. It tests four bytes at a time. */
export function findByte(data: DataView, from: number, end: number, byte: number): number {
  const spread = Math.imul(byte, 0x01010101);
  for (let at = from; at < end; at += 4) {
    const difference = data.getInt32(at, true) ^ spread;
    const zeros = (difference - 0x01010101) & ~difference & NOT_ASCII;
    if (zeros !== 0) return Math.min(end, at + ((31 - Math.clz32(zeros & -zeros)) >> 3));
  }
  return end;
}

export function copyText(address: Address, length: number, target: Uint8Array, at: number): void {
  const { bytes } = slabAt(address);
  const start = offsetOf(address);
  if (length > SHORT_TEXT_BYTES)
    return copyBytes(bytesAt(address, length), Buffer.from(target.buffer), target.byteOffset + at);
  for (let i = 0; i < length; i++) target[at + i] = bytes[start + i];
}

/** Copies four bytes at a time, to a place that does not overlap the source. */
export function copyWords(source: DataView, from: number, target: DataView, to: number, length: number): void {
  if (length < 4) {
    for (let at = 0; at < length; at++) target.setUint8(to + at, source.getUint8(from + at));
    return;
  }
  for (let at = 0; at < length - 4; at += 4) target.setInt32(to + at, source.getInt32(from + at, true), true);
  target.setInt32(to + length - 4, source.getInt32(from + length - 4, true), true);
}

export function moveText(from: Address, to: Address, length: number): void {
  if (length > 4 * SHORT_TEXT_BYTES) copy(from, to, length);
  else copyWords(slabAt(from).data, offsetOf(from), slabAt(to).data, offsetOf(to), length);
}

/** Puts text into shared memory. */
export class TextWriter {
  /** Of the text that `write` wrote last. */
  length = 0;

  constructor(readonly pages: Pages) {}

  write(text: string): Address {
    const room = text.length > SHORT_TEXT_BYTES ? Buffer.byteLength(text) : 3 * text.length;
    const address = this.pages.allocateUnaligned(room);
    const { bytes } = slabAt(address);
    const start = offsetOf(address);
    let ascii = 0;
    if (text.length <= SHORT_TEXT_BYTES) {
      for (; ascii < text.length && text.charCodeAt(ascii) < 0x80; ascii++)
        bytes[start + ascii] = text.charCodeAt(ascii);
    }
    this.length = ascii === text.length ? ascii : bytes.write(text, start, room);
    this.pages.giveBack(room - this.length);
    return address;
  }

  /** Room for a text that the caller writes. */
  reserve(length: number): Address {
    this.length = length;
    return this.pages.allocateUnaligned(length);
  }

  /** Makes the latest text longer, if it is the given one and there is room after it. */
  extend(address: Address, length: number, extra: number): boolean {
    if (length === 0 || !this.pages.canExtend(address + length, extra)) return false;
    this.pages.allocateUnaligned(extra);
    this.length = length + extra;
    return true;
  }

  /** Cuts the latest text short. */
  shorten(length: number): void {
    this.pages.giveBack(this.length - length);
    this.length = length;
  }

  copy(source: Address, length: number): Address {
    const address = this.reserve(length);
    moveText(source, address, length);
    return address;
  }
}

const WINDOW_BYTES = 4096;
const MAX_WINDOW_GAP = 128;

/**
 * Makes JavaScript strings of one batch's texts. A call into the decoder costs more than a short text does, so when
 * the texts follow one another, as a scan's do, a stretch of ASCII is decoded at once and sliced.
 */
export class TextReader {
  private window = '';
  private windowStart = 0;
  private previousEnd = 0;
  /** No window is tried before this address, after one that was not ASCII. */
  private retryFrom = 0;

  /** The next batch may have other bytes in the same place. */
  forget(): void {
    this.window = '';
    this.retryFrom = 0;
  }

  read(address: Address, length: number): string {
    const gap = address - this.previousEnd;
    this.previousEnd = address + length;
    if (!this.covers(address, length) && gap >= 0 && gap <= MAX_WINDOW_GAP && address >= this.retryFrom)
      this.decodeFrom(address);
    if (!this.covers(address, length)) return readText(address, length);
    const start = (address - this.windowStart) | 0;
    return this.window.slice(start, start + length);
  }

  private covers(address: Address, length: number): boolean {
    return address >= this.windowStart && address + length <= this.windowStart + this.window.length;
  }

  private decodeFrom(address: Address): void {
    const stretch = slabAt(address).bytes.subarray(offsetOf(address), offsetOf(address) + WINDOW_BYTES);
    this.window = isAscii(stretch) ? stretch.toString('latin1') : '';
    this.windowStart = address;
    this.retryFrom = address + (this.window === '' ? WINDOW_BYTES : 0);
  }
}
