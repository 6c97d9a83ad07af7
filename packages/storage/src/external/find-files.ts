import { sep } from 'node:path';
import { PlanisphereError } from '@planisphere/cascades';
import type { StoredFile } from '../files/file-store.js';
import { storeOf } from '../files/stores.js';
import { formatNameOf } from '../formats/formats.js';

const WILDCARD = /[*?[{]/;

/** What a path in SQL stands for. */
export interface FoundFiles {
  readonly kind: 'file' | 'folder' | 'glob';
  /** The folder, or the part of a glob that has no wildcard. */
  readonly root: string;
  /** Sorted by name. */
  readonly files: readonly StoredFile[];
}

/** Writers leave markers, checksums and unfinished work under such names. `_key=value` is a partition. */
function isHidden(relativeName: string): boolean {
  return relativeName.split('/').some((part) => /^(\.|_(?!.*=))|_\$folder\$$/.test(part));
}

function beneath(root: string, { name }: StoredFile): string {
  return name.slice(root.length).replace(/^\//, '');
}

function sorted(files: StoredFile[]): StoredFile[] {
  return files.sort((a, b) => (a.name < b.name ? -1 : 1));
}

/** Beside files of a known format, a `.txt` file is taken for a note about them. */
function withoutNotes(files: StoredFile[]): StoredFile[] {
  const others = files.filter(({ name }) => !/\.txt$/i.test(name));
  return others.some(({ name }) => formatNameOf(name)) ? others : files;
}

async function matchGlob(glob: string): Promise<FoundFiles> {
  const cut = glob.lastIndexOf('/', glob.search(WILDCARD)) + 1;
  const [root, pattern] = [glob.slice(0, cut) || './', glob.slice(cut)];
  const { default: picomatch } = await import('picomatch');
  // Parentheses and bars are ordinary in file names, but picomatch would read them as a regular expression's.
  const matches = picomatch(pattern.replace(/[()|]/g, '\\$&'), { dot: true, nonegate: true, noextglob: true });
  const depth = pattern.includes('**') ? Infinity : pattern.split('/').length - 1;
  const wantsHidden = isHidden(pattern);
  const files = (await (await storeOf(root)).list(root, depth))
    .filter((file) => matches(beneath(root, file)) && (wantsHidden || !isHidden(beneath(root, file))))
    .map((file) => (cut > 0 ? file : { ...file, name: beneath(root, file) }));
  return { kind: 'glob', root, files: sorted(files) };
}

/** A name that exists is taken as it is, whatever characters it has. */
export async function findFiles(written: string): Promise<FoundFiles> {
  if (written === '') throw new PlanisphereError('BAD_FILE', 'the path of a file is empty');
  const path = written.replaceAll(sep, '/');
  const store = await storeOf(path);
  const file = await store.stat(path);
  if (file) return { kind: 'file', root: path, files: [file] };
  const inside = await store.list(path);
  if (inside.length === 0 && WILDCARD.test(path)) return matchGlob(path);
  return {
    kind: 'folder',
    root: path,
    files: sorted(withoutNotes(inside.filter((file) => !isHidden(beneath(path, file))))),
  };
}
