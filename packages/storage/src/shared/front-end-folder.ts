import { resolve, sep } from 'node:path';
import { hasOwnerEnded, isAbandoned, newOwnedName } from '../files/owned-names.js';
import { isRemote, storeOf, writeWholeFile } from '../files/stores.js';
import { readWhole } from './documents.js';

const FRONT_ENDS = 'front-ends';
const LEASE = 'lease';
const REMOVED_AT_ONCE = 16;
export const RENEWAL_MS = 5000;
/** Far more than any two clocks differ by. */
const ABANDONED_AFTER_MS = 3_600_000;

export function folderOf(file: string): string {
  return file.slice(0, file.lastIndexOf('/'));
}

function ownerOf(folder: string): string {
  return folder.slice(folder.lastIndexOf('/') + 1);
}

/** When a folder's front end last renewed its lease, by its own clock. Undefined if it has closed or ended. */
export async function lastRenewal(folder: string): Promise<number | undefined> {
  const lease = hasOwnerEnded(ownerOf(folder)) ? undefined : await readWhole(`${folder}/${LEASE}`);
  return lease && Number(Buffer.from(lease).toString());
}

/** The part of the shared store that one front end writes to. It is swept away once that one stops renewing its lease. */
export class FrontEndFolder {
  private readonly parent: string;
  readonly location: string;

  constructor(store: string) {
    const root = isRemote(store) ? store : resolve(store).replaceAll(sep, '/');
    this.parent = `${root.replace(/\/+$/, '')}/${FRONT_ENDS}`;
    this.location = `${this.parent}/${newOwnedName()}`;
  }

  renew(): Promise<void> {
    return writeWholeFile(`${this.location}/${LEASE}`, Buffer.from(String(Date.now())));
  }

  /** False if another front end took this one for dead, or someone has emptied the store. */
  async isIntact(): Promise<boolean> {
    return (await lastRenewal(this.location)) !== undefined;
  }

  async remove(locations: readonly string[]): Promise<void> {
    const store = await storeOf(this.parent);
    for (let start = 0; start < locations.length; start += REMOVED_AT_ONCE)
      await Promise.all(locations.slice(start, start + REMOVED_AT_ONCE).map((name) => store.remove(name, this.parent)));
  }

  async clear(): Promise<void> {
    await this.remove(await this.list(this.location));
  }

  /** Removes what dead front ends have left. */
  async sweep(): Promise<void> {
    const files = await this.list(this.parent);
    for (const folder of new Set(files.map(folderOf))) {
      const owner = ownerOf(folder);
      if (folder === this.location || !isAbandoned(owner, await lastRenewal(folder), ABANDONED_AFTER_MS)) continue;
      await this.remove(files.filter((file) => folderOf(file) === folder));
    }
  }

  private async list(folder: string): Promise<string[]> {
    return (await (await storeOf(folder)).list(folder, 1)).map(({ name }) => name);
  }
}
