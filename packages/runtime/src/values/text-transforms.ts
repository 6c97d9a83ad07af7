import { type Address, offsetOf, slabAt } from '../memory/slabs.js';
import {
  bytesOfCharacters,
  copyWords,
  countCharacters,
  findByte,
  moveText,
  NOT_ASCII,
  type TextWriter,
} from './text.js';

/*
 * Text functions on UTF-8 bytes. Those that make a text give its address and leave its length in the writer, or give
 * UNUSUAL for the function's definition to take over.
 */

export const UNUSUAL = -1;
/** The definitions decide whether a longer result is allowed. */
export const MAX_USUAL_BYTES = 2 ** 20;
const SPACE = 0x20;

/** Flips the case of the 26 letters from `first`, four at a time, in a text that is all ASCII. */
export function changeCase(writer: TextWriter, address: Address, length: number, first: number): Address {
  const result = writer.reserve(length + 3);
  writer.shorten(length);
  const source = slabAt(address).data;
  const from = offsetOf(address);
  const target = slabAt(result).data;
  const to = offsetOf(result);
  // Adding these sets the top bit of each byte from the first letter on, and of each past the last.
  const fromFirst = Math.imul(0x80 - first, 0x01010101);
  const pastLast = Math.imul(0x80 - first - 26, 0x01010101);
  let seen = 0;
  for (let at = 0; at < length; at += 4) {
    const word = source.getInt32(from + at, true) & (-1 >>> (8 * Math.max(0, at + 4 - length)));
    seen |= word;
    target.setInt32(to + at, word ^ (((word + fromFirst) & ~(word + pastLast) & NOT_ASCII) >>> 2), true);
  }
  return (seen & NOT_ASCII) === 0 ? result : UNUSUAL;
}

/** In a chain such as `a || b || c`, the left side was just written and is not copied again. */
export function concatenate(
  writer: TextWriter,
  left: Address,
  leftLength: number,
  right: Address,
  rightLength: number,
): Address {
  if (leftLength + rightLength > MAX_USUAL_BYTES) return UNUSUAL;
  let result = left;
  if (!writer.extend(left, leftLength, rightLength)) {
    result = writer.reserve(leftLength + rightLength);
    moveText(left, result, leftLength);
  }
  moveText(right, result + leftLength, rightLength);
  return result;
}

/** The first place from `from` at which a term that is not empty starts, or -1. */
function findTerm(
  data: DataView,
  from: number,
  end: number,
  term: DataView,
  first: number,
  termLength: number,
): number {
  const byte = term.getUint8(first);
  const limit = end - termLength + 1;
  for (let at = findByte(data, from, limit, byte); at < limit; at = findByte(data, at + 1, limit, byte)) {
    let matched = 1;
    while (matched < termLength && data.getUint8(at + matched) === term.getUint8(first + matched)) matched++;
    if (matched === termLength) return at;
  }
  return -1;
}

/** The number of bytes before a term that is not empty, or -1. */
function findText(address: Address, length: number, term: Address, termLength: number): number {
  const start = offsetOf(address);
  const at = findTerm(slabAt(address).data, start, start + length, slabAt(term).data, offsetOf(term), termLength);
  return at < 0 ? at : at - start;
}

/** In characters from 1, or 0. */
export function positionOf(address: Address, length: number, term: Address, termLength: number): number {
  const at = termLength === 0 ? 0 : findText(address, length, term, termLength);
  return at < 0 ? 0 : countCharacters(address, at) + 1;
}

/** The number of bytes up to the end of the `count`th delimiter, or all of them. */
export function bytesOfFields(
  address: Address,
  length: number,
  delimiter: Address,
  size: number,
  count: number,
): number {
  let skipped = 0;
  for (let field = 0; field < count; field++) {
    const at = findText(address + skipped, length - skipped, delimiter, size);
    if (at < 0) return length;
    skipped += at + size;
  }
  return skipped;
}

export function bytesBefore(address: Address, length: number, delimiter: Address, size: number): number {
  const at = findText(address, length, delimiter, size);
  return at < 0 ? length : at;
}

export function replaceText(
  writer: TextWriter,
  address: Address,
  length: number,
  term: Address,
  termLength: number,
  other: Address,
  otherLength: number,
): Address {
  const room = otherLength > termLength ? length * otherLength : length;
  if (termLength === 0 || room > MAX_USUAL_BYTES) return UNUSUAL;
  const result = writer.reserve(room);
  const source = slabAt(address).data;
  const target = slabAt(result).data;
  const end = offsetOf(address) + length;
  let written = offsetOf(result);
  for (let read = offsetOf(address); read < end;) {
    const at = findTerm(source, read, end, slabAt(term).data, offsetOf(term), termLength);
    const kept = (at < 0 ? end : at) - read;
    copyWords(source, read, target, written, kept);
    written += kept;
    if (at < 0) break;
    copyWords(slabAt(other).data, offsetOf(other), target, written, otherLength);
    written += otherLength;
    read = at + termLength;
  }
  writer.shorten(written - offsetOf(result));
  return result;
}

/** Fills a text to a number of characters with one ASCII character, or cuts it to them. */
export function padText(
  writer: TextWriter,
  address: Address,
  length: number,
  characters: number,
  fill: number,
  isLeft: boolean,
): Address {
  const kept = bytesOfCharacters(address, length, characters);
  const missing = characters - countCharacters(address, kept);
  const result = writer.reserve(kept + missing);
  const { bytes } = slabAt(result);
  const start = offsetOf(result) + (isLeft ? 0 : kept);
  for (let at = start; at < start + missing; at++) bytes[at] = fill;
  moveText(address, result + (isLeft ? missing : 0), kept);
  return result;
}

export function leadingSpaces(address: Address, length: number): number {
  const { bytes } = slabAt(address);
  const start = offsetOf(address);
  let spaces = 0;
  while (spaces < length && bytes[start + spaces] === SPACE) spaces++;
  return spaces;
}

export function trailingSpaces(address: Address, length: number): number {
  const { bytes } = slabAt(address);
  const last = offsetOf(address) + length - 1;
  let spaces = 0;
  while (spaces < length && bytes[last - spaces] === SPACE) spaces++;
  return spaces;
}
