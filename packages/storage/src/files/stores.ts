import { PlanisphereError } from '@planisphere/cascades';
import type { ByteRange, CommitOptions, FileStore, StoredFile } from './file-store.js';
import { localStore } from './local-store.js';

const SCHEME = /^([a-z][a-z\d+.-]+):\/\//i;

export function isRemote(name: string): boolean {
  return SCHEME.test(name);
}

/** The store that holds a name. */
export async function storeOf(name: string): Promise<FileStore> {
  const scheme = SCHEME.exec(name)?.[1];
  if (scheme === undefined) return localStore;
  if (/^s3a?$/i.test(scheme)) return (await import('../s3/s3-store.js')).s3Store;
  throw new PlanisphereError('UNSUPPORTED', `${scheme}:// addresses are not supported; use a path or s3://`);
}

/** Ask for all ranges in one call, so that a remote store can merge them. A range outside the file is an error. */
export async function readRanges(file: StoredFile, ranges: readonly ByteRange[]): Promise<Uint8Array[]> {
  for (const { offset, length } of ranges) {
    if (Number.isInteger(offset + length) && offset >= 0 && length >= 0 && offset + length <= file.size) continue;
    const place = `${length} bytes at byte ${offset} lie outside its ${file.size} bytes`;
    throw new PlanisphereError('BAD_FILE', `${file.name} is truncated or corrupt: ${place}`);
  }
  return (await storeOf(file.path)).read(file, ranges);
}

export async function readRange(file: StoredFile, offset: number, length: number): Promise<Uint8Array> {
  return (await readRanges(file, [{ offset, length }]))[0];
}

/** Puts a file in place whole, or not at all. */
export async function writeWholeFile(name: string, bytes: Uint8Array, options?: CommitOptions): Promise<void> {
  const file = await (await storeOf(name)).create(name);
  try {
    await file.write(bytes);
    await file.commit(options);
  } catch (error) {
    await file.abort();
    throw error;
  }
}
