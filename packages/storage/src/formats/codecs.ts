import { constants, inflateRawSync } from 'node:zlib';
import { bufferOf } from '@planisphere/runtime';
import { PbfReader } from 'pbf';

/** Expands a block that holds at most `maxBytes`. */
export type Decompressor = (block: Uint8Array, maxBytes: number) => Uint8Array;

const ZSTD_FLAGS_BYTE = 4;
/** The window that every Zstandard decoder is expected to allow. */
const ZSTD_USUAL_WINDOW = 2 ** 27;

function checkSize(bytes: number, maxBytes: number): number {
  if (!(bytes <= maxBytes)) throw new Error(`a compressed block claims ${bytes} bytes, of at most ${maxBytes}`);
  return bytes;
}

/** The decoder allocates what a frame's header asks for: its content size, or else its window. */
function checkZstdHeader(frame: Uint8Array, maxBytes: number): void {
  const flags = frame[ZSTD_FLAGS_BYTE];
  const hasWindow = (flags & 0x20) === 0;
  const sizeBytes = [hasWindow ? 0 : 1, 2, 4, 8][flags >> 6];
  const sizeAt = ZSTD_FLAGS_BYTE + 1 + Number(hasWindow) + [0, 1, 2, 4][flags & 3];
  checkSize(
    frame.subarray(sizeAt, sizeAt + sizeBytes).reduceRight((size, byte) => 256 * size + byte, 0),
    maxBytes,
  );
  if (hasWindow) checkSize(2 ** (10 + (frame[ZSTD_FLAGS_BYTE + 1] >> 3)), ZSTD_USUAL_WINDOW);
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
    const { decompress } = await import('fzstd');
    return (block, maxBytes) => {
      checkZstdHeader(block, maxBytes);
      return decompress(block);
    };
  },
} satisfies Record<string, () => Promise<Decompressor>>;
