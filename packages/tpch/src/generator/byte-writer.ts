import type { TextData } from '@planisphere/database';

const ZERO = 0x30;
const GROUP = 10_000;

/** The four digits of each number below `GROUP`, the first in the lowest byte. */
const DIGITS = Int32Array.from({ length: GROUP }, (_, value) =>
  [1, 10, 100, 1000].reduce((word, unit) => (word << 8) | (ZERO + (((value / unit) | 0) % 10)), 0),
);

/** `copy` moves this many bytes at a time, so its source needs as many to spare. */
export const COPY_STRIDE = 8;

/** Appends ASCII to a buffer, which the caller makes large enough. */
export class ByteWriter {
  length = 0;
  private readonly bytes: Uint8Array;
  private readonly view: DataView;

  constructor(capacity: number) {
    this.bytes = new Uint8Array(capacity + COPY_STRIDE);
    this.view = new DataView(this.bytes.buffer);
  }

  byte(value: number): void {
    this.bytes[this.length++] = value;
  }

  text(value: string): void {
    for (let index = 0; index < value.length; index++) this.byte(value.charCodeAt(index));
  }

  /** The last `width` digits of a non-negative 32-bit integer. */
  digits(value: number, width: number): void {
    const { bytes, length: start } = this;
    for (let index = start + width - 1, rest = value | 0; index >= start; index--) {
      const quotient = (rest / 10) | 0;
      bytes[index] = ZERO + rest - 10 * quotient;
      rest = quotient;
    }
    this.length += width;
  }

  /** A non-negative safe integer. */
  integer(value: number): void {
    if (value < GROUP) return this.lastDigits(value | 0, 1 + +(value > 9) + +(value > 99) + +(value > 999));
    const leading = Math.floor(value / GROUP);
    this.integer(leading);
    this.lastDigits((value - leading * GROUP) | 0, 4);
  }

  /** The last `width` of the four digits of a number below 10,000. */
  lastDigits(value: number, width: number): void {
    this.view.setInt32(this.length, DIGITS[value] >> (32 - 8 * width), true);
    this.length += width;
  }

  /** Eight ASCII bytes never spell a NaN, so moving them as a double keeps every bit. */
  copy(source: DataView, start: number, end: number): void {
    for (let from = start, to = this.length; from < end; from += COPY_STRIDE, to += COPY_STRIDE) {
      this.view.setFloat64(to, source.getFloat64(from, true), true);
    }
    this.length += end - start;
  }

  written(): Uint8Array {
    return this.bytes.subarray(0, this.length);
  }
}

/** A column of text whose rows are written one after the other, none longer than `maxLength`. */
export function writeTexts(
  rowCount: number,
  maxLength: number,
  writeRow: (writer: ByteWriter, row: number) => void,
): TextData {
  const writer = new ByteWriter(rowCount * maxLength);
  const offsets = new Int32Array(rowCount + 1);
  for (let row = 0; row < rowCount; row++) {
    writeRow(writer, row);
    offsets[row + 1] = writer.length;
  }
  return { kind: 'text', offsets, bytes: writer.written() };
}
