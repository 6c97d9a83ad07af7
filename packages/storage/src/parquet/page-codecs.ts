import { brotliDecompressSync, gunzipSync } from 'node:zlib';
import { PlanisphereError } from '@planisphere/cascades';
import { viewOf } from '@planisphere/runtime';
import type { CompressionCodec } from 'hyparquet';
import { CODECS, type Decompressor } from '../formats/codecs.js';

const MIN_CHUNK_BYTES = 64;

/** Hadoop puts the expanded and the stored length before each block. Older writers of this codec put nothing. */
function hadoopLz4(expand: Decompressor): Decompressor {
  return (page, size) => {
    const [view, blocks] = [viewOf(page), [] as [Uint8Array, number][]];
    let [at, total] = [0, 0];
    while (at + 8 <= page.length && total <= size) {
      const [expanded, stored] = [view.getUint32(at), view.getUint32(at + 4)];
      blocks.push([page.subarray(at + 8, at + 8 + stored), expanded]);
      [at, total] = [at + 8 + stored, total + expanded];
    }
    if (at !== page.length || total !== size) return expand(page, size);
    return Buffer.concat(blocks.map(([block, expanded]) => expand(block, expanded)));
  };
}

function zlibOptions(size: number): { maxOutputLength: number; chunkSize: number } {
  return { maxOutputLength: size, chunkSize: size + MIN_CHUNK_BYTES };
}

const LOADERS: Partial<Record<CompressionCodec, () => Promise<Decompressor>>> = {
  UNCOMPRESSED: async () => (page) => page,
  SNAPPY: CODECS.snappy,
  GZIP: async () => (page, size) => gunzipSync(page, zlibOptions(size)),
  BROTLI: async () => (page, size) => brotliDecompressSync(page, zlibOptions(size)),
  ZSTD: CODECS.zstd,
  LZ4: async () => hadoopLz4(await CODECS.lz4Block()),
  LZ4_RAW: CODECS.lz4Block,
};

const loaded = new Map<CompressionCodec, Decompressor>();

export async function decompressorOf(codec: CompressionCodec): Promise<Decompressor> {
  const decompressor = loaded.get(codec) ?? (await LOADERS[codec]?.());
  if (!decompressor) throw new PlanisphereError('UNSUPPORTED', `the compression ${codec} is not supported`);
  loaded.set(codec, decompressor);
  return decompressor;
}
