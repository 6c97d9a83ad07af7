import type { Pages } from '../memory/pages.js';
import { type Address, offsetOf, slabAt } from '../memory/slabs.js';

/** Below this, a loop copies faster than a call into the engine does. */
const SHORT_TEXT_BYTES = 64;

export function readText(address: Address, length: number): string {
  const start = offsetOf(address);
  return slabAt(address).bytes.toString('utf8', start, start + length);
}

/** Compares the first `length` bytes of two texts, four at a time. */
function compareBytes(left: Address, right: Address, length: number): number {
  const leftData = slabAt(left).data;
  const rightData = slabAt(right).data;
  const leftStart = offsetOf(left);
  const rightStart = offsetOf(right);
  let at = 0;
  while (at + 4 <= length && leftData.getInt32(leftStart + at, true) === rightData.getInt32(rightStart + at, true)) at += 4;
  for (; at < length; at++) {
    const difference = leftData.getUint8(leftStart + at) - rightData.getUint8(rightStart + at);
    if (difference !== 0) return difference;
  }
  return 0;
}

export function compareTexts(left: Address, leftLength: number, right: Address, rightLength: number): number {
  return compareBytes(left, right, Math.min(leftLength, rightLength)) || leftLength - rightLength;
}

export function equalTexts(left: Address, leftLength: number, right: Address, rightLength: number): boolean {
  return leftLength === rightLength && (left === right || compareBytes(left, right, leftLength) === 0);
}

/** The four bytes from `at` as an unsigned number that sorts as they do, with zeros past the end. */
export function textWord(address: Address, length: number, at: number): number {
  const remaining = length - at;
  if (remaining <= 0) return 0;
  const word = slabAt(address).data.getInt32(offsetOf(address) + at);
  return (remaining >= 4 ? word : word & ~(-1 >>> (8 * remaining))) >>> 0;
}

export function countCharacters(address: Address, length: number): number {
  const { bytes } = slabAt(address);
  const start = offsetOf(address);
  let characters = 0;
  for (let at = start; at < start + length; at++) characters += +((bytes[at] & 0xc0) !== 0x80);
  return characters;
}

/** The number of bytes in the first `characters` characters. */
export function bytesOfCharacters(address: Address, length: number, characters: number): number {
  const { bytes } = slabAt(address);
  const start = offsetOf(address);
  let seen = 0;
  for (let at = 0; at < length; at++) {
    if ((bytes[start + at] & 0xc0) !== 0x80 && seen++ === characters) return at;
  }
  return length;
}

export function copyText(address: Address, length: number, target: Uint8Array, at: number): void {
  const { bytes } = slabAt(address);
  const start = offsetOf(address);
  if (length > SHORT_TEXT_BYTES) target.set(bytes.subarray(start, start + length), at);
  else for (let i = 0; i < length; i++) target[at + i] = bytes[start + i];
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
      for (; ascii < text.length && text.charCodeAt(ascii) < 0x80; ascii++) bytes[start + ascii] = text.charCodeAt(ascii);
    }
    this.length = ascii === text.length ? ascii : bytes.write(text, start, room);
    this.pages.giveBack(room - this.length);
    return address;
  }

  copy(source: Address, length: number): Address {
    const address = this.pages.allocateUnaligned(length);
    copyText(source, length, slabAt(address).bytes, offsetOf(address));
    return address;
  }
}
