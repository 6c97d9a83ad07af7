import { statSync } from 'node:fs';
import { access, constants, mkdir, readdir, readFile, rm } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import { PlanisphereError } from '@planisphere/cascades';
import { onFile } from '../files/file-errors.js';
import { syncFolder } from '../files/local-store.js';
import { isRemote, writeWholeFile } from '../files/stores.js';
import { CATALOG } from './load-durable.js';

export const FORMAT_VERSION = 1;

const [MARKER, CELLS] = ['planisphere.json', 'cells'];
/** What a creation that was cut short leaves. */
const UNFINISHED = /^(catalog\.mdb(-lock)?|\.planisphere\.json\..*\.tmp)$/;
/** What systems put in an empty volume or folder. */
const SYSTEM_ENTRIES = ['lost+found', '.DS_Store'];

function parseMarker(text: string): { format?: unknown; version?: unknown } {
  try {
    return JSON.parse(text) ?? {};
  } catch {
    return {};
  }
}

/** The files of a durable database. Its marker is written last, so a folder that has one is complete. */
export class DatabaseFolder {
  readonly catalog: string;
  readonly cells: string;
  private readonly marker: string;

  constructor(readonly name: string) {
    if (isRemote(name)) {
      throw new PlanisphereError(
        'INVALID_ARGUMENT',
        `a database's path is a local folder, and ${name} is not; only its cells can be on S3`,
      );
    }
    if (name === ':memory:')
      throw new PlanisphereError('INVALID_ARGUMENT', 'for a database in memory give no path, instead of :memory:');
    [this.marker, this.catalog, this.cells] = [MARKER, CATALOG, CELLS].map((entry) => resolve(name, entry));
  }

  /** False if there is room for a new database. It throws if the folder holds anything else, and changes nothing. */
  async holdsDatabase(): Promise<boolean> {
    const entries = await this.entries();
    if (!entries.includes(MARKER)) {
      if (entries.every((entry) => UNFINISHED.test(entry))) return false;
      throw this.refusal(`it is not empty, and has no ${MARKER}`);
    }
    const version = await this.readVersion();
    if (version > FORMAT_VERSION) {
      const versions = `has format version ${version}, and this Planisphere reads up to ${FORMAT_VERSION}`;
      throw new PlanisphereError('UNSUPPORTED', `the database in ${this.name} ${versions}; upgrade it`);
    }
    if (!statSync(this.catalog, { throwIfNoEntry: false })?.size) {
      throw new PlanisphereError('BAD_FILE', `the database in ${this.name} is damaged: ${CATALOG} is missing or empty`);
    }
    // Even a reader takes locks, and records its session.
    await onFile('write', this.name, () => access(this.catalog, constants.W_OK));
    return true;
  }

  async isVacant(): Promise<boolean> {
    return (await this.entries()).length === 0;
  }

  /** Removes a database that could not be finished. */
  async clear(): Promise<void> {
    for (const path of [this.marker, this.catalog, `${this.catalog}-lock`, this.cells])
      await rm(path, { recursive: true, force: true });
  }

  /** Marks it as a database, once the catalog is on disk. */
  async seal(): Promise<void> {
    await syncFolder(this.name);
    const marker = { format: 'planisphere', version: FORMAT_VERSION };
    await writeWholeFile(this.marker, Buffer.from(`${JSON.stringify(marker)}\n`), { isSynced: true });
    await syncFolder(this.name);
  }

  private entries(): Promise<string[]> {
    return onFile('read', this.name, async () => {
      const stats = statSync(this.name, { throwIfNoEntry: false });
      if (stats && !stats.isDirectory())
        throw new PlanisphereError('BAD_FILE', `${this.name} is a file, and a database is a folder`);
      return stats ? (await readdir(this.name)).filter((entry) => !SYSTEM_ENTRIES.includes(entry)) : [];
    });
  }

  private async readVersion(): Promise<number> {
    const text = await onFile('read', join(this.name, MARKER), () => readFile(this.marker, 'utf8'));
    const { format, version } = parseMarker(text);
    if (format === 'planisphere' && typeof version === 'number' && version >= 1) return version;
    throw this.refusal(`its ${MARKER} names no format version`);
  }

  private refusal(reason: string): PlanisphereError {
    return new PlanisphereError('BAD_FILE', `${this.name} is not a Planisphere database: ${reason}`);
  }
}

/** Makes a folder and those above it, so that they would outlast a loss of power. */
export function makeFolder(name: string): Promise<void> {
  return onFile('write', name, async () => {
    const firstMade = await mkdir(resolve(name), { recursive: true });
    if (firstMade === undefined) return;
    for (let made = resolve(name); made.length >= firstMade.length; made = dirname(made))
      await syncFolder(dirname(made));
  });
}
