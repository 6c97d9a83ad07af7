import { isUtf8 } from 'node:buffer';
import { viewOf } from '@planisphere/runtime';
import { Ascii } from './ascii.js';
import { malformed } from './fault.js';

/** Lets words be read at the last bytes. */
const PADDING = 8;
const BYTE_ORDER_MARK = Buffer.from('\ufeff');

/** A private copy of some of a file's text. A line feed that is not in the file follows, so a scan needs no other bound. */
export interface TextWindow {
  readonly bytes: Buffer;
  readonly view: DataView;
  /** Where in the text it starts. */
  readonly offset: number;
  readonly length: number;
  readonly endsFile: boolean;
}

/** It takes over the memory of `spent`, if that is large enough. */
export function windowOf(
  parts: readonly Uint8Array[],
  offset: number,
  endsFile: boolean,
  spent?: TextWindow,
): TextWindow {
  const length = parts.reduce((sum, part) => sum + part.length, 0);
  const size = length + PADDING;
  const memory = spent && spent.bytes.buffer.byteLength >= size ? spent.bytes : Buffer.allocUnsafeSlow(size);
  const bytes = Buffer.from(memory.buffer, 0, size).fill(Ascii.LineFeed, length);
  let at = 0;
  for (const part of parts) {
    bytes.set(part, at);
    at += part.length;
  }
  return { bytes, view: viewOf(bytes), offset, length, endsFile };
}

/** A copy of the window's first bytes. */
export function firstBytes({ bytes, offset, length, endsFile }: TextWindow, most = length): TextWindow {
  return windowOf([bytes.subarray(0, Math.min(most, length))], offset, endsFile && length <= most);
}

export function afterByteOrderMark({ bytes }: TextWindow): number {
  return bytes.subarray(0, BYTE_ORDER_MARK.length).equals(BYTE_ORDER_MARK) ? BYTE_ORDER_MARK.length : 0;
}

/** The position after the first line break at or after `at`, or the window's length. */
export function nextLine({ bytes, length }: TextWindow, at: number): number {
  let end = at;
  while (bytes[end] !== Ascii.LineFeed && bytes[end] !== Ascii.Return) end++;
  return Math.min(length, bytes[end] === Ascii.Return && bytes[end + 1] === Ascii.LineFeed ? end + 2 : end + 1);
}

export function checkUtf8(window: TextWindow, start: number, end: number): void {
  const { bytes, offset } = window;
  if (isUtf8(bytes.subarray(start, end))) return;
  let line = start;
  while (isUtf8(bytes.subarray(line, nextLine(window, line)))) line = nextLine(window, line);
  const advice = "give the file's encoding, such as ENCODING 'windows-1252'";
  throw malformed(`the text is not valid UTF-8; ${advice}`, offset + line);
}
