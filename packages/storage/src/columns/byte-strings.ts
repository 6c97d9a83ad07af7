import { isAscii, isUtf8 } from 'node:buffer';
import type { TextData } from '@planisphere/runtime';

/** Fails unless each value by itself is UTF-8. */
export function checkedText(text: TextData): TextData {
  const { offsets, bytes } = text;
  const end = offsets[offsets.length - 1];
  const used = bytes.subarray(offsets[0], end);
  if (isAscii(used)) return text;
  const splitsCharacter = offsets.some((offset) => offset < end && (bytes[offset] & 0xc0) === 0x80);
  if (splitsCharacter || !isUtf8(used)) throw new Error('a text value is not UTF-8');
  return text;
}

/** Raw bytes as a column of `BYTEA`, which holds each byte as the character of that number. */
export function byteaOf(raw: TextData): TextData {
  const used = raw.bytes.subarray(raw.offsets[0], raw.offsets[raw.offsets.length - 1]);
  if (isAscii(used)) return raw;
  const offsets = new Int32Array(raw.offsets.length);
  for (let row = 1, length = 0; row < offsets.length; row++) {
    for (let at = raw.offsets[row - 1]; at < raw.offsets[row]; at++) length += 1 + (raw.bytes[at] >> 7);
    offsets[row] = length;
  }
  return { kind: 'text', offsets, bytes: Buffer.from(Buffer.from(used).toString('latin1')) };
}
