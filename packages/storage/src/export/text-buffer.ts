const ZERO = 0x30;
const BILLION = 1e9;

/** Spare bytes at the end, so that the text can be read a word at a time. */
export const SLACK_BYTES = 8;

/** Appends bytes to a buffer. Callers `reserve` room before they write. */
export class TextBuffer {
  length = 0;
  bytes: Uint8Array;

  constructor(capacity: number) {
    this.bytes = new Uint8Array(capacity + SLACK_BYTES);
  }

  reserve(count: number): void {
    if (this.length + count + SLACK_BYTES <= this.bytes.length) return;
    const written = this.bytes.subarray(0, this.length);
    this.bytes = new Uint8Array(2 * this.length + count + SLACK_BYTES);
    this.bytes.set(written);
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
}
