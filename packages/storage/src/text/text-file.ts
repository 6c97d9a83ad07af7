import { pipeline, Readable } from 'node:stream';
import { createGunzip } from 'node:zlib';
import { PlanisphereError } from '@planisphere/cascades';
import { Ascii } from './ascii.js';
import type { StoredFile } from '../files/file-store.js';
import { readRange } from '../files/stores.js';
import { type TextWindow, windowOf } from './text-window.js';

const PIECE_BYTES = 2 ** 20;
const GZIP_MARK = '1f8b';
const ENCODINGS_BY_MARK: Readonly<Record<string, string | undefined>> = { fffe: 'utf-16le', feff: 'utf-16be' };

/** A file, and how its bytes become UTF-8. Offsets count the bytes of that text. */
export interface TextFile {
  readonly stored: StoredFile;
  readonly isGzipped: boolean;
  readonly encoding: string;
}

export type ReadBytes = (offset: number, length: number) => Promise<Uint8Array>;

function markOf(bytes: Uint8Array): string {
  return Buffer.from(bytes.subarray(0, 2)).toString('hex');
}

export async function openTextFile(stored: StoredFile, encoding: string): Promise<TextFile> {
  const mark = stored.size < 2 ? '' : markOf(await readRange(stored, 0, 2));
  return { stored, isGzipped: mark === GZIP_MARK, encoding: ENCODINGS_BY_MARK[mark] ?? encoding };
}

/** Whether the text is the file's own bytes. Other text can only be read from its start. */
export function isSeekable({ isGzipped, encoding }: TextFile): boolean {
  return !isGzipped && encoding === 'utf-8';
}

async function* storedPieces({ size }: StoredFile, read: ReadBytes): AsyncGenerator<Uint8Array> {
  for (let at = 0; at < size; at += PIECE_BYTES) yield await read(at, Math.min(PIECE_BYTES, size - at));
}

async function* inflated({ name }: StoredFile, pieces: AsyncIterable<Uint8Array>): AsyncGenerator<Uint8Array> {
  const gunzip = createGunzip({ chunkSize: PIECE_BYTES });
  try {
    // A failure of either stream ends the iteration with that error, so the callback has nothing to do.
    yield* pipeline(Readable.from(pieces, { highWaterMark: 1 }), gunzip, () => {});
  } catch (error) {
    if (error instanceof PlanisphereError || !(error instanceof Error)) throw error;
    const place = `near byte ${gunzip.bytesWritten}`;
    throw new PlanisphereError(
      'BAD_FILE',
      `${name}, ${place}: the gzip data is truncated or corrupt (${error.message})`,
    );
  }
}

async function* asUtf8({ stored, encoding }: TextFile, pieces: AsyncIterable<Uint8Array>): AsyncGenerator<Uint8Array> {
  let decoder: TextDecoder | undefined;
  let offset = 0;
  const recode = (from: TextDecoder, piece?: Uint8Array): Uint8Array => {
    try {
      return Buffer.from(from.decode(piece, { stream: piece !== undefined }));
    } catch {
      const cause = `the text is not valid ${from.encoding}; give the file's encoding as ENCODING`;
      throw new PlanisphereError('BAD_FILE', `${stored.name}, after byte ${offset}: ${cause}`);
    }
  };
  for await (const piece of pieces) {
    decoder ??= new TextDecoder(ENCODINGS_BY_MARK[markOf(piece)] ?? encoding, { fatal: true });
    yield decoder.encoding === 'utf-8' ? piece : recode(decoder, piece);
    offset += piece.length;
  }
  if (decoder) yield recode(decoder);
}

/** Gives windows of a file's text, in the order of their offsets. Each is valid until the next is asked for. */
export class TextReader {
  private readonly pieces: AsyncGenerator<Uint8Array> | undefined;
  /** The pieces from `heldStart` to `heldEnd`, which the next window may need. */
  private readonly held: Uint8Array[] = [];
  private heldStart = 0;
  private heldEnd = 0;
  private last: TextWindow | undefined;

  constructor(
    private readonly file: TextFile,
    private readonly read: ReadBytes = (offset, length) => readRange(file.stored, offset, length),
  ) {
    if (isSeekable(file)) return;
    const pieces = storedPieces(file.stored, read);
    this.pieces = asUtf8(file, file.isGzipped ? inflated(file.stored, pieces) : pieces);
  }

  async window(offset: number, wanted: number): Promise<TextWindow> {
    if (this.pieces) return this.streamedWindow(this.pieces, offset, offset + wanted);
    const { size } = this.file.stored;
    const length = Math.min(wanted, size - offset);
    const parts = length > 0 ? [await this.read(offset, length)] : [];
    return (this.last = windowOf(parts, offset, offset + length === size, this.last));
  }

  async close(): Promise<void> {
    await this.pieces?.return(undefined);
  }

  private async streamedWindow(pieces: AsyncGenerator<Uint8Array>, offset: number, end: number): Promise<TextWindow> {
    const { held } = this;
    while (held.length > 0 && this.heldStart + held[0].length <= offset) this.heldStart += held.splice(0, 1)[0].length;
    while (this.heldEnd <= end) {
      const { done, value } = await pieces.next();
      if (done) break;
      held.push(value);
      this.heldEnd += value.length;
    }
    let at = this.heldStart;
    const parts = held.map((piece) => {
      const part = piece.subarray(Math.max(0, offset - at), Math.max(0, end - at));
      at += piece.length;
      return part;
    });
    return (this.last = windowOf(parts, offset, this.heldEnd <= end, this.last));
  }
}

export async function readWindow(file: TextFile, offset: number, wanted: number): Promise<TextWindow> {
  const reader = new TextReader(file);
  try {
    return await reader.window(offset, wanted);
  } finally {
    await reader.close();
  }
}

/** The line that holds a byte, counted from 1, and where that line starts. */
export async function lineAt(file: TextFile, offset: number): Promise<{ line: number; lineStart: number }> {
  const reader = new TextReader(file);
  let [line, lineStart] = [1, 0];
  try {
    for (let start = 0; start < offset; start += PIECE_BYTES) {
      const end = Math.min(PIECE_BYTES, offset - start);
      const { bytes, length } = await reader.window(start, end + 1);
      for (let at = 0; at < end; at++) {
        if (
          bytes[at] !== Ascii.LineFeed &&
          (bytes[at] !== Ascii.Return || (at + 1 < length && bytes[at + 1] === Ascii.LineFeed))
        )
          continue;
        line++;
        lineStart = start + at + 1;
      }
      await new Promise(setImmediate);
    }
  } finally {
    await reader.close();
  }
  return { line, lineStart };
}
