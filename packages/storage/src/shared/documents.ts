import { createHash } from 'node:crypto';
import { deserialize, serialize } from 'node:v8';
import { PlanisphereError } from '@planisphere/cascades';
import { fileError } from '../files/file-errors.js';
import { readRange, storeOf, writeWholeFile } from '../files/stores.js';

const VERSION = 1;

/** Names a file and vouches for it: whoever trusts the reference can trust what is read through it. */
export interface DocumentReference {
  readonly location: string;
  readonly digest: string;
}

function digestOf(bytes: Uint8Array): string {
  return createHash('sha256').update(bytes).digest('base64url');
}

/** Undefined if there is no such file. */
export async function readWhole(location: string): Promise<Uint8Array | undefined> {
  const file = await (await storeOf(location)).stat(location);
  return file && readRange(file, 0, file.size);
}

/** Takes whatever threads can pass to each other, such as bigints and infinities, which JSON cannot. */
export async function writeDocument(location: string, content: unknown): Promise<DocumentReference> {
  const bytes = serialize({ version: VERSION, content });
  await writeWholeFile(location, bytes);
  return { location, digest: digestOf(bytes) };
}

export async function readDocument({ location, digest }: DocumentReference): Promise<unknown> {
  const bytes = await readWhole(location);
  if (!bytes)
    throw fileError('read', location, 'it is not there; every worker must see the shared store under the same name');
  if (digestOf(bytes) !== digest) throw new PlanisphereError('BAD_FILE', `${location} is not as it was written`);
  const { version, content } = deserialize(bytes);
  if (version === VERSION) return content;
  throw new PlanisphereError('UNSUPPORTED', `${location} has format version ${version}, and not ${VERSION}`);
}
