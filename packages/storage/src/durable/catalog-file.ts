import { randomUUID } from 'node:crypto';
import { resolve } from 'node:path';
import { PlanisphereError } from '@planisphere/cascades';
import { isRemote, storeOf } from '../files/stores.js';
import { pathIn } from './cell-record.js';
import { type DatabaseFolder, makeFolder } from './database-folder.js';
import { KEYS } from './keys.js';
import { Records } from './records.js';
import type { HeadRecord } from './snapshot-records.js';

/** What is fixed when a database is made. */
export interface DatabaseRecord {
  readonly id: string;
  /** Where its cells are, if not in its own folder. They are in a folder there that its id names. */
  readonly cellStore?: string | undefined;
}

/** What a new database gets. An existing one must have what is given. */
export interface Layout {
  readonly partitions?: number | undefined;
  /** For a new database without `partitions`. */
  readonly defaultPartitions?: number | undefined;
  readonly cellStore?: string | undefined;
}

export interface OpenCatalog {
  readonly records: Records;
  /** The folder of cells. */
  readonly location: string;
}

function normalized(cellStore: string | undefined): string | undefined {
  return cellStore && (isRemote(cellStore) ? cellStore.replace(/\/+$/, '') : resolve(cellStore));
}

function locationOf(folder: DatabaseFolder, { id, cellStore }: DatabaseRecord): string {
  return cellStore === undefined ? folder.cells : pathIn(cellStore, id);
}

function checkLayout(records: Records, { name }: DatabaseFolder, wanted: Layout): void {
  const { partitions } = records.get<HeadRecord>(KEYS.head).value;
  if (wanted.partitions !== undefined && wanted.partitions !== partitions) {
    throw new PlanisphereError(
      'INVALID_ARGUMENT',
      `the database in ${name} has ${partitions} partition${partitions === 1 ? '' : 's'}, not ${wanted.partitions}; ` +
        `open it without that option, and run ALTER DATABASE SET PARTITIONS = ${wanted.partitions}`,
    );
  }
  const { cellStore } = records.get<DatabaseRecord>(KEYS.database).value;
  if (wanted.cellStore !== undefined && normalized(wanted.cellStore) !== cellStore) {
    const place = cellStore ?? 'its own folder';
    throw new PlanisphereError(
      'INVALID_ARGUMENT',
      `the database in ${name} keeps its cells in ${place}; open it without cellStore`,
    );
  }
}

/** Opens a folder's catalog. With `creates`, it first makes a database in a folder that is empty or absent. */
export async function openCatalog(folder: DatabaseFolder, layout: Layout, creates: boolean): Promise<OpenCatalog> {
  const exists = await folder.holdsDatabase();
  if (!exists && !creates) throw new PlanisphereError('BAD_FILE', `there is no database in ${folder.name}`);
  const fresh: DatabaseRecord = { id: randomUUID(), cellStore: normalized(layout.cellStore) };
  if (!exists) {
    // A store that cannot be reached must not become the database's for good.
    if (fresh.cellStore) await (await storeOf(fresh.cellStore)).list(locationOf(folder, fresh), 0);
    await makeFolder(folder.name);
  }
  const records = new Records(folder.catalog);
  try {
    if (!exists) {
      const head: HeadRecord = { partitions: layout.partitions ?? layout.defaultPartitions ?? 1 };
      // Of two processes that make it at once, the second writes nothing.
      await records.write(
        [
          [KEYS.database, { value: fresh }],
          [KEYS.head, { value: head }],
        ],
        1,
        { key: KEYS.database, stamp: undefined },
      );
      await folder.seal();
    }
    records.renew();
    checkLayout(records, folder, layout);
    const location = locationOf(folder, records.get<DatabaseRecord>(KEYS.database).value);
    if (!isRemote(location)) await makeFolder(location);
    return { records, location };
  } catch (error) {
    await records.close();
    throw error;
  }
}
