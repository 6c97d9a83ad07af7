import type { ByteStream } from './byte-stream.js';

/** A run of integers has at most 512 values, and one of booleans 1,040. */
const MAX_RUN_ELEMENTS = 1040;
/** 512 values of 8 bytes, with a header and 31 patches. */
const MAX_RUN_BYTES = 4608;
const MIN_REPEAT = 3;

/** Gives any number of values from a stream of runs. Its buffer grows with what the stream holds, not with what is asked. */
export abstract class RunDecoder {
  protected output = new Int32Array(2 * MAX_RUN_ELEMENTS);
  private filled = 0;
  private given = 0;

  constructor(
    protected readonly stream: ByteStream,
    private readonly width: number,
  ) {}

  /** `width` elements for each value. The next call overwrites them. */
  next(count: number): Int32Array {
    this.output.copyWithin(0, this.given, this.filled);
    this.filled -= this.given;
    this.given = this.width * count;
    while (this.filled < this.given) {
      if (this.filled + MAX_RUN_ELEMENTS > this.output.length) {
        const smaller = this.output;
        this.output = new Int32Array(4 * smaller.length);
        this.output.set(smaller);
      }
      this.stream.prepare(MAX_RUN_BYTES);
      this.filled += this.width * this.decodeRun(this.filled);
    }
    return this.output.subarray(0, this.given);
  }

  /** Writes one run from `output[at]`, and gives the number of its values. */
  protected abstract decodeRun(at: number): number;
}

/** In byte runs and version 1 of integer runs, a header below 128 repeats a value, and any other counts literals. */
export function runLengthOf(header: number): number {
  return header < 0x80 ? header + MIN_REPEAT : 0x100 - header;
}

/** Signed bytes. */
export class ByteDecoder extends RunDecoder {
  constructor(stream: ByteStream) {
    super(stream, 1);
  }

  protected decodeRun(at: number): number {
    const { bytes, position } = this.stream;
    const [count, step] = [runLengthOf(bytes[position]), bytes[position] >> 7];
    this.stream.advanceTo(position + 1 + (step ? count : 1));
    for (let i = 0; i < count; i++) this.output[at + i] = (bytes[position + 1 + step * i] << 24) >> 24;
    return count;
  }
}

/** Bits, which are stored as byte runs with the highest bit first. */
export class BooleanDecoder extends ByteDecoder {
  protected override decodeRun(at: number): number {
    const [count, output] = [8 * super.decodeRun(at), this.output];
    for (let bit = count - 1; bit >= 0; bit--) output[at + bit] = (output[at + (bit >> 3)] >> (7 - (bit & 7))) & 1;
    return count;
  }
}
