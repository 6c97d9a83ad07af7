import { rmSync } from 'node:fs';
import { mkdir, readdir, rm, stat, statfs } from 'node:fs/promises';
import { join } from 'node:path';
import { PlanisphereError } from '@planisphere/cascades';
import { megabytes } from '@planisphere/runtime';
import { isAbandoned, newOwnedName } from '@planisphere/storage';

const PREFIX = 'planisphere-tasks-';
const OWNER_ONLY = 0o700;
const ABANDONED_AFTER_MS = 86_400_000;

export interface TemporaryOptions {
  /** Where the folder is made. */
  readonly tempFolder: string;
  /** The most bytes that it may hold. By default, half of the free space. */
  readonly tempLimit?: number | undefined;
}

const openFolders = new Set<string>();

/** `process.exit` and an uncaught error unwind no query. Threads may still be adding files meanwhile. */
function removeOpenFolders(): void {
  for (const path of openFolders) rmSync(path, { recursive: true, force: true, maxRetries: 3 });
}

function explain(error: unknown, place: string): unknown {
  if (error instanceof PlanisphereError || !(error instanceof Error) || !('code' in error)) return error;
  return new PlanisphereError('BAD_FILE', `cannot keep a query's rows in the tempFolder ${place}: ${error.message}`, {
    cause: error,
  });
}

/** Removes the folders of processes that were killed. Those that it may not remove, such as another user's, stay. */
export async function sweepTemporaryFolders(tempFolder: string): Promise<void> {
  const sweep = async (name: string): Promise<void> => {
    const path = join(tempFolder, name);
    if (isAbandoned(name.slice(PREFIX.length), (await stat(path)).mtimeMs, ABANDONED_AFTER_MS))
      await rm(path, { recursive: true, force: true });
  };
  const names = await readdir(tempFolder).catch(() => []);
  await Promise.allSettled(names.filter((name) => name.startsWith(PREFIX)).map(sweep));
}

/** A folder of one query, which only its owner may read. */
export class TemporaryFolder {
  private usedBytes = 0;

  private constructor(
    readonly path: string,
    private readonly parent: string,
    private readonly limit: number,
  ) {
    if (openFolders.size === 0) process.on('exit', removeOpenFolders);
    openFolders.add(path);
  }

  static async create({ tempFolder, tempLimit }: TemporaryOptions): Promise<TemporaryFolder> {
    try {
      await mkdir(tempFolder, { recursive: true });
      const { bavail, bsize } = await statfs(tempFolder);
      const path = join(tempFolder, PREFIX + newOwnedName());
      await mkdir(path, { mode: OWNER_ONLY });
      return new TemporaryFolder(path, tempFolder, tempLimit ?? (bavail * bsize) / 2);
    } catch (error) {
      throw explain(error, tempFolder);
    }
  }

  charge(bytes: number): void {
    this.usedBytes += bytes;
    if (this.usedBytes <= this.limit) return;
    const limit = `the tempLimit of ${megabytes(this.limit)}`;
    throw new PlanisphereError(
      'LIMIT_EXCEEDED',
      `the query's intermediate rows need more than ${limit} in ${this.parent}`,
    );
  }

  refund(bytes: number): void {
    this.usedBytes -= bytes;
  }

  /** Names the folder in an error of the file system. */
  explain(error: unknown): unknown {
    return explain(error, this.parent);
  }

  async remove(): Promise<void> {
    await rm(this.path, { recursive: true, force: true });
    openFolders.delete(this.path);
    if (openFolders.size === 0) process.off('exit', removeOpenFolders);
  }
}
