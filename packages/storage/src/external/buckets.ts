import { nameKey, PlanisphereError, typeName } from '@planisphere/cascades';
import type { StoredFile } from '../files/file-store.js';
import { readRange, storeOf } from '../files/stores.js';
import type { FileColumn } from '../formats/file-format.js';
import type { FoundFiles } from './find-files.js';

export const MANIFEST_NAME = '_planisphere.json';
export const MANIFEST_VERSION = 1;
const BUCKET_NAME = /(?:^|\/)bucket-(\d+)-of-(\d+)\.[^/]*$/;

/** How `COPY ... TO` dealt a table's rows among its files. */
export interface Buckets {
  /** By position in the table. */
  readonly columns: readonly number[];
  readonly count: number;
  /** The bucket of each file. */
  readonly ofFile: readonly number[];
}

interface Manifest {
  readonly version?: number;
  readonly buckets?: { readonly columns: readonly string[]; readonly types: readonly string[]; readonly count: number };
}

async function readManifest(root: string): Promise<Manifest> {
  const file = await (await storeOf(root)).stat(`${root.replace(/\/$/, '')}/${MANIFEST_NAME}`);
  if (!file) return {};
  const bytes = await readRange(file, 0, file.size);
  try {
    return JSON.parse(new TextDecoder().decode(bytes)) ?? {};
  } catch {
    throw new PlanisphereError('BAD_FILE', `${file.name} is not valid JSON`);
  }
}

/** Integers of any width hash alike, and so do texts of any length. */
function hashedAs(typeText: string): string {
  return typeText
    .toLowerCase()
    .replace(/^(smallint|integer)$/, 'bigint')
    .replace(/^varchar.*/, 'text');
}

/** Undefined unless every file is a bucket, and the keys still have the types that were hashed. */
export async function bucketsOf(
  { kind, root }: FoundFiles,
  files: readonly StoredFile[],
  columns: readonly FileColumn[],
): Promise<Buckets | undefined> {
  const numbers = files.map(({ name }) => BUCKET_NAME.exec(name)?.slice(1).map(Number) ?? []);
  if (kind === 'file' || numbers.length === 0 || numbers.some(({ length }) => length === 0)) return undefined;
  const { version, buckets } = await readManifest(root);
  if (version !== MANIFEST_VERSION || !Array.isArray(buckets?.columns) || !Array.isArray(buckets.types))
    return undefined;
  const positions = buckets.columns.map((key, index) =>
    columns.findIndex(
      ({ name, type }) =>
        nameKey(name) === nameKey(String(key)) && hashedAs(typeName(type)) === hashedAs(String(buckets.types[index])),
    ),
  );
  if (positions.length === 0 || positions.includes(-1)) return undefined;
  if (numbers.some(([bucket, count]) => count !== buckets.count || bucket >= count)) return undefined;
  return { columns: positions, count: buckets.count, ofFile: numbers.map(([bucket]) => bucket) };
}
