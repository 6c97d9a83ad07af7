import { closeSync, fstatSync, openSync, readSync, type Stats, statSync } from 'node:fs';
import { mkdir, open, readdir, realpath, rename, rm, rmdir } from 'node:fs/promises';
import { basename, dirname, join, resolve } from 'node:path';
import { CHANGED_WHILE_READ, onFile } from './file-errors.js';
import type { ByteRange, FileStore, NewFile, StoredFile } from './file-store.js';

function versionOf({ ino, size, mtimeMs, ctimeMs }: Stats): string {
  return `${ino}:${size}:${mtimeMs}:${ctimeMs}`;
}

function storedFile(name: string, stats: Stats): StoredFile {
  return { name, path: resolve(name), size: stats.size, version: versionOf(stats) };
}

async function listFolder(folder: string, depth: number): Promise<StoredFile[]> {
  const files: StoredFile[][] = [];
  for (const entry of await readdir(folder)) {
    const name = folder.endsWith('/') ? folder + entry : `${folder}/${entry}`;
    const stats = statSync(name, { throwIfNoEntry: false });
    if (stats?.isFile()) files.push([storedFile(name, stats)]);
    else if (stats?.isDirectory() && depth > 0) files.push(await listFolder(name, depth - 1));
  }
  return files.flat();
}

function readRange(descriptor: number, { offset, length, into }: ByteRange): Uint8Array {
  const bytes = into ?? Buffer.allocUnsafeSlow(length);
  if (readSync(descriptor, bytes, 0, length, offset) < length)
    throw new Error(`it ends before byte ${offset + length}`);
  return bytes;
}

/** Readers are workers with nothing else to do, so a blocking call costs less than a trip to the thread pool. */
function readRanges(file: StoredFile, ranges: readonly ByteRange[]): Uint8Array[] {
  const descriptor = openSync(file.path, 'r');
  try {
    if (file.version && versionOf(fstatSync(descriptor)) !== file.version) throw new Error(CHANGED_WHILE_READ);
    return ranges.map((range) => readRange(descriptor, range));
  } finally {
    closeSync(descriptor);
  }
}

/** Removes a file, and the folders between it and `root` that are then empty. */
async function removeFile(name: string, root = dirname(name)): Promise<void> {
  await rm(name, { force: true });
  const top = resolve(root);
  // A folder that still holds something refuses.
  for (let folder = resolve(dirname(name)); folder.length > top.length; folder = dirname(folder))
    await rmdir(folder).catch(() => {});
}

async function createFile(name: string): Promise<NewFile> {
  const firstMade = await mkdir(resolve(dirname(name)), { recursive: true });
  const old = statSync(name, { throwIfNoEntry: false });
  // A link stays, and the file behind it is replaced.
  const target = old ? await realpath(name) : name;
  const draft = join(dirname(target), `.${basename(name).slice(0, 64)}.${crypto.randomUUID()}.tmp`);
  const handle = await open(draft, 'wx', old?.mode);
  return {
    write: (bytes) => onFile('write', name, () => handle.writeFile(bytes)),
    commit: (options) =>
      onFile('write', name, async () => {
        if (options?.isSynced) await handle.sync();
        await handle.close();
        await rename(draft, target);
      }),
    abort: async () => {
      await handle.close();
      await removeFile(draft, firstMade && dirname(firstMade));
    },
  };
}

function syncEntry(name: string, flags: 'r' | 'r+'): Promise<void> {
  return onFile('write', name, async () => {
    const handle = await open(name, flags);
    await handle.sync().finally(() => handle.close());
  });
}

/** Makes the names in a folder last. Windows cannot open a folder, and does so by itself. */
export async function syncFolder(folder: string): Promise<void> {
  if (process.platform !== 'win32') await syncEntry(folder, 'r');
}

async function syncFiles(names: readonly string[]): Promise<void> {
  for (const name of names) await syncEntry(name, 'r+');
  for (const folder of new Set(names.map((name) => dirname(name)))) await syncFolder(folder);
}

/** The machine's own files. Relative names start at the working directory. */
export const localStore: FileStore = {
  stat: (name) =>
    onFile('read', name, async () => {
      const stats = statSync(name, { throwIfNoEntry: false });
      if (!stats || stats.isDirectory()) return undefined;
      if (!stats.isFile()) throw new Error('it is not a regular file');
      return storedFile(name, stats);
    }),
  list: (folder, depth = Infinity) =>
    onFile('read', folder, async () =>
      statSync(folder, { throwIfNoEntry: false })?.isDirectory() ? listFolder(folder, depth) : [],
    ),
  read: (file, ranges) => onFile('read', file.name, async () => readRanges(file, ranges)),
  create: (name) => onFile('write', name, () => createFile(name)),
  sync: syncFiles,
  remove: (name, root) => onFile('write', name, () => removeFile(name, root)),
};
