import { randomUUID } from 'node:crypto';
import { link, mkdir, readFile, rm, writeFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { PlanisphereError } from '@planisphere/cascades';
import { newSecret } from '../exchange/secret.js';

const SECRET_VARIABLE = 'PLANISPHERE_CLUSTER_SECRET';

/** A path in the folder where this user's cluster files are kept. */
export function inHome(...names: string[]): string {
  return join(process.env.PLANISPHERE_HOME || join(homedir(), '.planisphere'), ...names);
}

/** The shared store of a database in memory that names none. */
export function homeStore(): string {
  return inHome('store');
}

export function readIfPresent(path: string): Promise<string | undefined> {
  return readFile(path, 'utf8').catch((error: NodeJS.ErrnoException) => {
    if (error.code === 'ENOENT') return undefined;
    throw error;
  });
}

/** Makes a file that only its owner can read. It appears whole, and of several that race to make it the first wins. */
export async function createPrivateFile(path: string, text: string): Promise<void> {
  await mkdir(dirname(path), { recursive: true, mode: 0o700 });
  const draft = `${path}.${randomUUID()}`;
  try {
    await writeFile(draft, text, { mode: 0o600 });
    await link(draft, path);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'EEXIST') throw error;
  } finally {
    await rm(draft, { force: true });
  }
}

export async function findSecret(given: string | undefined): Promise<string> {
  const secret = given ?? (process.env[SECRET_VARIABLE] || (await readIfPresent(inHome('secret'))));
  if (secret !== undefined) return secret;
  throw new PlanisphereError(
    'INVALID_ARGUMENT',
    `a cluster needs a secret that its front ends and workers share: set ${SECRET_VARIABLE}, or put it in ` +
      `${inHome('secret')}, as "planisphere cluster up" does`,
  );
}

/** Leaves a secret for `findSecret` to find, and says where. */
export async function provideSecret(): Promise<string> {
  if (process.env[SECRET_VARIABLE]) return SECRET_VARIABLE;
  await createPrivateFile(inHome('secret'), `${newSecret()}\n`);
  return inHome('secret');
}
