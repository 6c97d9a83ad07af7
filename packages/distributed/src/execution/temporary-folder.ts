import { mkdir, mkdtemp, rm, statfs } from 'node:fs/promises';
import { join } from 'node:path';
import { PlanisphereError } from '@planisphere/cascades';

export interface TemporaryOptions {
  /** Where the folder is made. */
  readonly tempFolder: string;
  /** The most bytes that it may hold. By default, half of the free space. */
  readonly tempLimit?: number | undefined;
}

function explain(error: unknown, place: string): unknown {
  if (error instanceof PlanisphereError || !(error instanceof Error) || !('code' in error)) return error;
  return new PlanisphereError('BAD_FILE', `cannot keep a query's rows in the tempFolder ${place}: ${error.message}`, {
    cause: error,
  });
}

/** A folder of one query, which only its owner may read. */
export class TemporaryFolder {
  private usedBytes = 0;

  private constructor(
    readonly path: string,
    private readonly parent: string,
    private readonly limit: number,
  ) {}

  static async create({ tempFolder, tempLimit }: TemporaryOptions): Promise<TemporaryFolder> {
    try {
      await mkdir(tempFolder, { recursive: true });
      const { bavail, bsize } = await statfs(tempFolder);
      const path = await mkdtemp(join(tempFolder, `planisphere-tasks-${process.pid}-`));
      return new TemporaryFolder(path, tempFolder, tempLimit ?? (bavail * bsize) / 2);
    } catch (error) {
      throw explain(error, tempFolder);
    }
  }

  charge(bytes: number): void {
    this.usedBytes += bytes;
    if (this.usedBytes <= this.limit) return;
    const limit = `the tempLimit of ${Math.ceil(this.limit / 2 ** 20)} MB`;
    throw new PlanisphereError(
      'LIMIT_EXCEEDED',
      `the query does not fit in memory, and needs more than ${limit} in ${this.parent}`,
    );
  }

  refund(bytes: number): void {
    this.usedBytes -= bytes;
  }

  /** Names the folder in an error of the file system. */
  explain(error: unknown): unknown {
    return explain(error, this.parent);
  }

  remove(): Promise<void> {
    return rm(this.path, { recursive: true, force: true });
  }
}
