import { type Address, offsetOf, slabAt } from '../memory/slabs.js';
import { copyText, countCharacters, type TextWriter } from './text.js';

/*
 * Text functions on UTF-8 bytes. Those that make a text give its address and leave its length in the writer, or give
 * UNUSUAL for the function's definition to take over.
 */

export const UNUSUAL = -1;
/** The definitions decide whether a longer result is allowed. */
const MAX_USUAL_BYTES = 2 ** 20;
const [SPACE, MINUS, ZERO] = [0x20, 0x2d, 0x30];

/** Flips the case of the 26 letters from `first`, in a text that is all ASCII. */
export function changeCase(writer: TextWriter, address: Address, length: number, first: number): Address {
  const result = writer.reserve(length);
  const source = slabAt(address).bytes;
  const from = offsetOf(address);
  const target = slabAt(result).bytes;
  const to = offsetOf(result);
  let seen = 0;
  for (let i = 0; i < length; i++) {
    const byte = source[from + i];
    seen |= byte;
    target[to + i] = byte ^ (+((byte - first) >>> 0 < 26) << 5);
  }
  return seen < 0x80 ? result : UNUSUAL;
}

export function concatenate(
  writer: TextWriter,
  left: Address,
  leftLength: number,
  right: Address,
  rightLength: number,
): Address {
  if (leftLength + rightLength > MAX_USUAL_BYTES) return UNUSUAL;
  const result = writer.reserve(leftLength + rightLength);
  const { bytes } = slabAt(result);
  copyText(left, leftLength, bytes, offsetOf(result));
  copyText(right, rightLength, bytes, offsetOf(result) + leftLength);
  return result;
}

/** The byte at which a term first starts from `from` on, or -1. */
function findText(address: Address, length: number, term: Address, termLength: number, from: number): number {
  const bytes = slabAt(address).bytes;
  const start = offsetOf(address);
  const wanted = slabAt(term).bytes;
  const first = offsetOf(term);
  for (let at = from; at <= length - termLength; at++) {
    let matched = 0;
    while (matched < termLength && bytes[start + at + matched] === wanted[first + matched]) matched++;
    if (matched === termLength) return at;
  }
  return -1;
}

/** In characters from 1, or 0. */
export function positionOf(address: Address, length: number, term: Address, termLength: number): number {
  const at = findText(address, length, term, termLength, 0);
  return at < 0 ? 0 : countCharacters(address, at) + 1;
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
  const room = length + Math.floor(length / termLength) * Math.max(0, otherLength - termLength);
  if (termLength === 0 || room > MAX_USUAL_BYTES) return UNUSUAL;
  const result = writer.reserve(room);
  const { bytes } = slabAt(result);
  let read = 0;
  let written = offsetOf(result);
  for (
    let at = findText(address, length, term, termLength, 0);
    at >= 0;
    at = findText(address, length, term, termLength, read)
  ) {
    copyText(address + read, at - read, bytes, written);
    copyText(other, otherLength, bytes, written + at - read);
    written += at - read + otherLength;
    read = at + termLength;
  }
  copyText(address + read, length - read, bytes, written);
  writer.shorten(written + length - read - offsetOf(result));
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

export function integerText(writer: TextWriter, value: number): Address {
  const magnitude = Math.abs(value);
  if (magnitude >= 2 ** 31) return writer.write(String(value));
  let length = value < 0 ? 2 : 1;
  for (let limit = 10; limit <= magnitude; limit *= 10) length++;
  const result = writer.reserve(length);
  const { bytes } = slabAt(result);
  const start = offsetOf(result);
  for (let at = start + length - 1, rest = magnitude | 0; at >= start; at--, rest = (rest / 10) | 0)
    bytes[at] = ZERO + (rest % 10);
  if (value < 0) bytes[start] = MINUS;
  return result;
}
