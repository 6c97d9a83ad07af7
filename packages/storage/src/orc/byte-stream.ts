import { PlanisphereError } from '@planisphere/cascades';
import { viewOf } from '@planisphere/runtime';
import { CODECS, type Decompressor } from '../formats/codecs.js';

const CHUNK_HEADER_BYTES = 3;
const PLAIN_CHUNK_BYTES = 2 ** 18;
/** Lets a decoder read a whole word at the last byte. */
const SLACK_BYTES = 16;

const CODEC_BY_KIND: Partial<Record<string, () => Promise<Decompressor>>> = {
  zlib: CODECS.deflate,
  snappy: CODECS.snappy,
  lz4: CODECS.lz4Block,
  zstd: CODECS.zstd,
};

export interface Compression {
  readonly kind: string;
  readonly blockSize: number;
}

export type StreamOpener = (stored: Uint8Array) => ByteStream;

function* plainChunks(stored: Uint8Array): Generator<Uint8Array, void> {
  for (let at = 0; at < stored.length; at += PLAIN_CHUNK_BYTES) yield stored.subarray(at, at + PLAIN_CHUNK_BYTES);
}

function* expandedChunks(stored: Uint8Array, expand: Decompressor, blockSize: number): Generator<Uint8Array, void> {
  for (let at = 0; at < stored.length;) {
    const header = stored[at] | (stored[at + 1] << 8) | (stored[at + 2] << 16);
    const start = at + CHUNK_HEADER_BYTES;
    at = start + (header >> 1);
    if (at > stored.length) throw new Error('a compressed chunk runs past its stream');
    const isOriginal = (header & 1) === 1;
    yield isOriginal ? stored.subarray(start, at) : expand(stored.subarray(start, at), blockSize);
  }
}

export async function streamOpener({ kind, blockSize }: Compression): Promise<StreamOpener> {
  if (kind === 'none') return (stored) => new ByteStream(plainChunks(stored));
  const expand = await CODEC_BY_KIND[kind]?.();
  if (expand) return (stored) => new ByteStream(expandedChunks(stored, expand, blockSize));
  const supported = Object.keys(CODEC_BY_KIND).join(', ');
  throw new PlanisphereError('UNSUPPORTED', `its ${kind} compression is not supported; ${supported} are`);
}

/**
 * A window on a stream, which is expanded a chunk at a time. A decoder calls `prepare`, reads `bytes` without checks,
 * and then calls `advanceTo`, which fails if it has read past the end.
 */
export class ByteStream {
  bytes = new Uint8Array(SLACK_BYTES);
  view = viewOf(this.bytes);
  position = 0;
  private end = 0;

  constructor(private readonly chunks: Iterator<Uint8Array, void>) {}

  /** Brings this many bytes into the window, or all that are left. */
  prepare(count: number): void {
    while (this.end - this.position < count) {
      const { done, value } = this.chunks.next();
      if (done) return;
      this.append(value);
    }
  }

  advanceTo(position: number): void {
    if (position > this.end) throw new Error('a stream ends before its last value');
    this.position = position;
  }

  /** The next bytes, on memory of their own. */
  take(count: number): Uint8Array {
    this.prepare(count);
    this.advanceTo(this.position + count);
    return this.bytes.slice(this.position - count, this.position);
  }

  takeAll(): Uint8Array {
    this.prepare(Infinity);
    return this.take(this.end - this.position);
  }

  private append(chunk: Uint8Array): void {
    if (this.end + chunk.length + SLACK_BYTES > this.bytes.length) {
      const unread = this.bytes.subarray(this.position, this.end);
      const needed = 2 * unread.length + chunk.length + SLACK_BYTES;
      if (needed > this.bytes.length) this.view = viewOf((this.bytes = new Uint8Array(needed)));
      this.bytes.set(unread);
      [this.position, this.end] = [0, unread.length];
    }
    this.bytes.set(chunk, this.end);
    this.end += chunk.length;
  }
}
