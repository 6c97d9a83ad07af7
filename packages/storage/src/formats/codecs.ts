import { constants, inflateRawSync } from 'node:zlib';
import { bufferOf } from '@planisphere/runtime';
import { PbfReader } from 'pbf';

/** Expands a block that holds at most `maxBytes`. */
export type Decompressor = (block: Uint8Array, maxBytes: number) => Uint8Array;

/** At best, four bytes stand for a block of 128 KB. */
const MAX_ZSTD_RATIO = 2 ** 15;
/** The decoder's memory ends at 2 GB. */
const MAX_ZSTD_BYTES = 2 ** 30;

function checkSize(bytes: number, maxBytes: number): number {
  if (!(bytes <= maxBytes)) throw new Error(`a compressed block claims ${bytes} bytes, of at most ${maxBytes}`);
  return bytes;
}

/** Each loads its library when it is first asked for. */
export const CODECS = {
  deflate: async () => (block, maxBytes) =>
    inflateRawSync(block, {
      maxOutputLength: maxBytes,
      chunkSize: Math.max(constants.Z_MIN_CHUNK, Math.min(maxBytes, 16 * block.length)),
    }),
  snappy: async () => {
    const { snappyUncompressor } = await import('hysnappy');
    const expand = snappyUncompressor();
    return (block, maxBytes) => expand(block, checkSize(new PbfReader(block).readVarint(), maxBytes));
  },
  lz4Block: async () => {
    const { uncompressSync } = await import('lz4-napi');
    return (block, maxBytes) => uncompressSync(Buffer.concat([new Uint8Array(Uint32Array.of(maxBytes).buffer), block]));
  },
  lz4Frame: async () => {
    const { decompressFrameSync } = await import('lz4-napi');
    return (block) => decompressFrameSync(bufferOf(block));
  },
  zstd: async () => {
    const { default: zstd } = await import('@foxglove/wasm-zstd');
    await zstd.isLoaded;
    return (block, maxBytes) =>
      zstd.decompress(block, Math.min(maxBytes, MAX_ZSTD_RATIO * block.length, MAX_ZSTD_BYTES));
  },
} satisfies Record<string, () => Promise<Decompressor>>;
