import { closeSync, openSync, readSync, writeFileSync } from 'node:fs';
import { setImmediate } from 'node:timers/promises';
import { crc32 } from 'node:zlib';
import { type Part, STREAM_WINDOW_BYTES } from './protocol.js';

// These files are local and were just written, so a blocking call on one chunk costs less than a trip to the thread pool.

const CHUNK_BYTES = STREAM_WINDOW_BYTES / 4;

/** A part on this machine. One of no bytes has no file. */
export interface PartFile extends Part {
  readonly path: string;
}

/** Lets the event loop turn between chunks. It ends early if the file is short. */
export async function* readPart({ path, bytes }: Omit<PartFile, 'checksum'>): AsyncIterable<Buffer> {
  if (bytes === 0) return;
  const descriptor = openSync(path, 'r');
  try {
    for (let offset = 0; offset < bytes; offset += CHUNK_BYTES) {
      if (offset > 0) await setImmediate();
      const chunk = Buffer.allocUnsafe(Math.min(CHUNK_BYTES, bytes - offset));
      yield chunk.subarray(0, readSync(descriptor, chunk));
    }
  } finally {
    closeSync(descriptor);
  }
}

export async function describePart(path: string, bytes: number): Promise<PartFile> {
  let checksum = 0;
  for await (const chunk of readPart({ path, bytes })) checksum = crc32(chunk, checksum);
  return { path, bytes, checksum };
}

/** Makes the part's file. Says what is wrong with the content, if anything. */
export async function writePart(
  { path, bytes, checksum }: PartFile,
  content: AsyncIterable<Buffer> | Iterable<Buffer>,
): Promise<string | undefined> {
  const descriptor = openSync(path, 'wx');
  let [received, sum] = [0, 0];
  try {
    for await (const chunk of content) {
      received += chunk.length;
      if (received > bytes) return `a part is longer than its ${bytes} bytes`;
      sum = crc32(chunk, sum);
      writeFileSync(descriptor, chunk);
    }
  } finally {
    closeSync(descriptor);
  }
  if (received < bytes) return `a part ended after ${received} of its ${bytes} bytes`;
  return sum === checksum ? undefined : 'a part is damaged';
}
