import type { ByteStream } from './byte-stream.js';
import { RunDecoder, runLengthOf } from './run-decoder.js';

// A 64-bit value is two words of an Int32Array, the low one first. Positions in such an array count words.

/** By their five-bit codes. */
const BIT_WIDTHS = [...Array.from({ length: 24 }, (_, code) => code + 1), 26, 28, 30, 32, 40, 48, 56, 64];
const [SHORT_REPEAT, DIRECT, PATCHED_BASE] = [0, 1, 2];
const MAX_VARINT_SHIFT = 63;

const operand = new Int32Array(2);

function add(words: Int32Array, to: number, from: number, low: number, high: number): void {
  const sum = (words[from] + low) | 0;
  words[to + 1] = words[from + 1] + high + (((words[from] & low) | ((words[from] | low) & ~sum)) >>> 31);
  words[to] = sum;
}

function negate(words: Int32Array, at: number): void {
  words[at + 1] = words[at] === 0 ? -words[at + 1] : ~words[at + 1];
  words[at] = -words[at];
}

function unzigzag(words: Int32Array, at: number, count: number): void {
  for (const end = at + 2 * count; at < end; at += 2) {
    const sign = -(words[at] & 1);
    words[at] = ((words[at] >>> 1) | (words[at + 1] << 31)) ^ sign;
    words[at + 1] = (words[at + 1] >>> 1) ^ sign;
  }
}

function readVarint(stream: ByteStream, words: Int32Array, at: number, isSigned: boolean): void {
  let { position } = stream;
  let low = 0;
  let high = 0;
  for (let shift = 0, byte = 0x80; byte >= 0x80; shift += 7) {
    if (shift > MAX_VARINT_SHIFT) throw new Error('an integer has more than 64 bits');
    byte = stream.bytes[position++];
    if (shift < 32) low |= (byte & 0x7f) << shift;
    if (shift >= 28) high |= shift === 28 ? (byte & 0x7f) >> 4 : (byte & 0x7f) << (shift - 32);
  }
  stream.advanceTo(position);
  words[at] = low;
  words[at + 1] = high;
  if (isSigned) unzigzag(words, at, 1);
}

/** From 1 to 32 bits, the highest first, which start `bit` bits after a byte. */
function bitsAt(view: DataView, byte: number, bit: number, width: number): number {
  const at = byte + (bit >> 3);
  return (((view.getInt32(at) << (bit & 7)) | (view.getUint8(at + 4) >> (8 - (bit & 7)))) >>> (32 - width)) | 0;
}

/** Reads values of up to 64 bits that are packed end to end. */
function unpack(stream: ByteStream, words: Int32Array, at: number, count: number, width: number): void {
  const { view, position } = stream;
  stream.advanceTo(position + ((count * width + 7) >> 3));
  const highBits = Math.max(0, width - 32);
  for (let bit = 0, end = at + 2 * count; at < end; at += 2, bit += width) {
    words[at] = bitsAt(view, position, bit + highBits, width - highBits);
    words[at + 1] = highBits === 0 ? 0 : bitsAt(view, position, bit, highBits);
  }
}

export class IntegerDecoderV1 extends RunDecoder {
  constructor(
    stream: ByteStream,
    private readonly isSigned: boolean,
  ) {
    super(stream, 2);
  }

  protected decodeRun(at: number): number {
    const { stream, output, isSigned } = this;
    const header = stream.bytes[stream.position];
    const count = runLengthOf(header);
    if (header >= 0x80) {
      stream.advanceTo(stream.position + 1);
      for (let i = 0; i < count; i++) readVarint(stream, output, at + 2 * i, isSigned);
      return count;
    }
    stream.advanceTo(stream.position + 2);
    const delta = stream.view.getInt8(stream.position - 1);
    readVarint(stream, output, at, isSigned);
    for (let to = at + 2; to < at + 2 * count; to += 2) add(output, to, to - 2, delta, delta >> 31);
    return count;
  }
}

export class IntegerDecoderV2 extends RunDecoder {
  private readonly patches = new Int32Array(64);

  constructor(
    stream: ByteStream,
    private readonly isSigned: boolean,
  ) {
    super(stream, 2);
  }

  protected decodeRun(at: number): number {
    const header = this.nextByte();
    const kind = header >> 6;
    if (kind === SHORT_REPEAT) return this.shortRepeat(at, (header & 7) + 3, 8 * ((header >> 3) + 1));
    const widthCode = (header >> 1) & 31;
    const count = (((header & 1) << 8) | this.nextByte()) + 1;
    if (kind === DIRECT) this.direct(at, count, BIT_WIDTHS[widthCode]);
    else if (kind === PATCHED_BASE) this.patchedBase(at, count, BIT_WIDTHS[widthCode]);
    else this.delta(at, count, widthCode === 0 ? 0 : BIT_WIDTHS[widthCode]);
    return count;
  }

  private nextByte(): number {
    this.stream.advanceTo(this.stream.position + 1);
    return this.stream.bytes[this.stream.position - 1];
  }

  private direct(at: number, count: number, width: number): void {
    unpack(this.stream, this.output, at, count, width);
    if (this.isSigned) unzigzag(this.output, at, count);
  }

  private shortRepeat(at: number, count: number, width: number): number {
    this.direct(at, 1, width);
    for (let to = at + 2; to < at + 2 * count; to++) this.output[to] = this.output[to - 2];
    return count;
  }

  /** A first value and a first step. Later steps go the same way, and with no width they are the same step. */
  private delta(at: number, count: number, width: number): void {
    const { stream, output } = this;
    const end = at + 2 * count;
    readVarint(stream, output, at, this.isSigned);
    readVarint(stream, operand, 0, true);
    const low = operand[0];
    const high = operand[1];
    for (let to = at + 2; to < (width === 0 ? end : at + 4); to += 2) add(output, to, to - 2, low, high);
    if (width === 0) return;
    if (count < 2) throw new Error('a run of steps has one value');
    unpack(stream, output, at + 4, count - 2, width);
    for (let to = at + 4; to < end; to += 2) {
      if (high < 0) negate(output, to);
      add(output, to, to - 2, output[to], output[to + 1]);
    }
  }

  /** Offsets from a base, the largest of which have their upper bits in a list of patches. */
  private patchedBase(at: number, count: number, width: number): void {
    const { stream, output } = this;
    const [sizes, listSizes] = [this.nextByte(), this.nextByte()];
    const signBit = 8 * ((sizes >> 5) + 1) - 1;
    unpack(stream, operand, 0, 1, signBit + 1);
    const sign = operand[signBit >> 5] & (1 << signBit);
    operand[signBit >> 5] ^= sign;
    if (sign !== 0) negate(operand, 0);
    unpack(stream, output, at, count, width);
    this.applyPatches(at, count, width, BIT_WIDTHS[sizes & 31], listSizes);
    for (let to = at; to < at + 2 * count; to += 2) add(output, to, to, operand[0], operand[1]);
  }

  private applyPatches(at: number, count: number, width: number, patchWidth: number, listSizes: number): void {
    const { output, patches } = this;
    const [gapWidth, patchCount] = [(listSizes >> 5) + 1, listSizes & 31];
    const entryWidth = BIT_WIDTHS.find((usual) => usual >= gapWidth + patchWidth);
    if (entryWidth === undefined || width === 64) throw new Error('a patch has more than 64 bits');
    unpack(this.stream, patches, 0, patchCount, entryWidth);
    for (let entry = 0, row = 0; entry < 2 * patchCount; entry += 2) {
      let [low, high] = [patches[entry], patches[entry + 1]];
      row += patchWidth < 32 ? (low >>> patchWidth) | (high << (32 - patchWidth)) : high >>> (patchWidth - 32);
      if (row < 0 || row >= count) throw new Error('a patch lies outside its run');
      if (patchWidth < 32) [low, high] = [low & ((1 << patchWidth) - 1), 0];
      else high &= (1 << (patchWidth - 32)) - 1;
      if (width < 32) output[at + 2 * row] |= low << width;
      output[at + 2 * row + 1] |= width < 32 ? (high << width) | (low >>> (32 - width)) : low << (width - 32);
    }
  }
}
