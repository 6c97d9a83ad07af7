import { byteaToBytes, bytesToBytea } from '../../types/bytes.js';

// MD5 as RFC 1321 defines it. Browsers offer no synchronous digest, and none of this one.
const BLOCK_BYTES = 64;
const INITIAL_STATE = [0x67452301, 0xefcdab89, 0x98badcfe, 0x10325476];
const SINES = Int32Array.from({ length: 64 }, (_, step) => Math.floor(Math.abs(Math.sin(step + 1)) * 2 ** 32));

/** Each round of 16 steps mixes in its own way, and reads the block's words in its own order. */
const ROUNDS: readonly {
  mix(b: number, c: number, d: number): number;
  first: number;
  stride: number;
  rotations: readonly number[];
}[] = [
  { mix: (b, c, d) => (b & c) | (~b & d), first: 0, stride: 1, rotations: [7, 12, 17, 22] },
  { mix: (b, c, d) => (b & d) | (c & ~d), first: 1, stride: 5, rotations: [5, 9, 14, 20] },
  { mix: (b, c, d) => b ^ c ^ d, first: 5, stride: 3, rotations: [4, 11, 16, 23] },
  { mix: (b, c, d) => c ^ (b | ~d), first: 0, stride: 7, rotations: [6, 10, 15, 21] },
];

function paddedMessage(bytea: string): DataView {
  const bytes = byteaToBytes(`${bytea}\x80`.padEnd(Math.ceil((bytea.length + 9) / BLOCK_BYTES) * BLOCK_BYTES, '\0'));
  const message = new DataView(bytes.buffer);
  message.setBigUint64(bytes.length - 8, BigInt(bytea.length * 8), true);
  return message;
}

function digestBlock(state: readonly number[], message: DataView, offset: number): number[] {
  let [a, b, c, d] = state;
  for (let step = 0; step < SINES.length; step++) {
    const { mix, first, stride, rotations } = ROUNDS[step >> 4];
    const word = message.getInt32(offset + 4 * ((first + stride * step) & 15), true);
    const sum = (a + mix(b, c, d) + SINES[step] + word) | 0;
    const rotation = rotations[step & 3];
    a = d;
    d = c;
    c = b;
    b = (b + ((sum << rotation) | (sum >>> (32 - rotation)))) | 0;
  }
  return [a, b, c, d].map((word, i) => (word + state[i]) | 0);
}

/** The 16 bytes of the digest. */
export function md5(bytea: string): string {
  const message = paddedMessage(bytea);
  let state = INITIAL_STATE;
  for (let offset = 0; offset < message.byteLength; offset += BLOCK_BYTES) state = digestBlock(state, message, offset);
  state.forEach((word, i) => message.setInt32(4 * i, word, true));
  return bytesToBytea(new Uint8Array(message.buffer, 0, 16));
}
