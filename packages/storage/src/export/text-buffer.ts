import { viewOf } from '@planisphere/runtime';

const ZERO = 0x30;
const BILLION = 1e9;

/** `copy` moves this many bytes at a time, so its source needs as many to spare. */
export const COPY_STRIDE = 8;

/** Appends bytes to a buffer. Callers `reserve` room before they write. */
export class TextBuffer {
  length = 0;
  bytes: Uint8Array;
  view: DataView;

  constructor(capacity: number) {
    this.bytes = new Uint8Array(capacity + COPY_STRIDE);
    this.view = viewOf(this.bytes);
  }

  reserve(count: number): void {
    if (this.length + count + COPY_STRIDE <= this.bytes.length) return;
    const written = this.written();
    this.bytes = new Uint8Array(2 * this.length + count + COPY_STRIDE);
    this.bytes.set(written);
    this.view = viewOf(this.bytes);
  }

  byte(value: number): void {
    this.bytes[this.length++] = value;
  }

  append(source: Uint8Array): void {
    for (let index = 0; index < source.length; index++) this.bytes[this.length++] = source[index];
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

  /** A safe integer that is not negative, with zeros in front to make at least `minWidth` digits. */
  integer(value: number, minWidth = 1): void {
    if (value >= BILLION) {
      const low = value % BILLION;
      this.integer((value - low) / BILLION, minWidth - 9);
      return this.digits(low, 9);
    }
    let width = 1;
    for (let limit = 10; limit <= value; limit *= 10) width++;
    this.digits(value, width < minWidth ? minWidth : width);
  }

  copy(source: DataView, start: number, end: number): void {
    const { view } = this;
    for (let from = start, to = this.length; from < end; from += COPY_STRIDE, to += COPY_STRIDE) {
      view.setInt32(to, source.getInt32(from, true), true);
      view.setInt32(to + 4, source.getInt32(from + 4, true), true);
    }
    this.length += end - start;
  }

  written(): Uint8Array {
    return this.bytes.subarray(0, this.length);
  }
}
