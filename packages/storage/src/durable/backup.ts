import { randomUUID } from 'node:crypto';
import { PlanisphereError } from '@planisphere/cascades';
import { checkSignal, type ColumnFile } from '@planisphere/runtime';
import { verifyColumn } from '../cell-files/read-cell-file.js';
import { syncFolder } from '../files/local-store.js';
import { readRange, storeOf, writeWholeFile } from '../files/stores.js';
import { type DatabaseRecord, type OpenCatalog, openCatalog } from './catalog-file.js';
import { type CellRecord, fileNameOf, located, pathIn } from './cell-record.js';
import { DatabaseFolder, makeFolder } from './database-folder.js';
import { KEYS } from './keys.js';
import { Records } from './records.js';
import { Session } from './sessions.js';

/** What a backup copied. */
export interface BackupSummary {
  readonly files: number;
  /** Of those files, which leaves out the catalog. */
  readonly bytes: number;
}

/** The columns that a catalog has in each file, by its path. */
function columnsByFile(records: Records, location: string): Map<string, ColumnFile[]> {
  const byFile = new Map<string, ColumnFile[]>();
  for (const { key } of records.list(KEYS.cells)) {
    for (const column of records.get<CellRecord>(key).value.columns) {
      const file = column && located(column, location);
      if (file) byFile.set(file.path, [...(byFile.get(file.path) ?? []), file]);
    }
  }
  return byFile;
}

/** Gives its size. A backup of a damaged cell would be no backup, so it is checked on the way. */
async function copyCell(path: string, columns: readonly ColumnFile[], target: DatabaseFolder): Promise<number> {
  const file = await (await storeOf(path)).stat(path);
  if (!file) throw new PlanisphereError('BAD_FILE', `cell ${path} is missing`);
  const bytes = await readRange(file, 0, file.size);
  for (const column of columns) {
    verifyColumn(
      column,
      column.arrays.map(([offset, length]) => bytes.subarray(offset, offset + length)),
    );
  }
  await writeWholeFile(pathIn(target.cells, fileNameOf(path)), bytes, { isSynced: true });
  return bytes.length;
}

async function copyDatabase(
  { records, location }: OpenCatalog,
  target: DatabaseFolder,
  signal?: AbortSignal,
): Promise<BackupSummary> {
  // With this folder and no marker, a copy that is cut short is refused as no database.
  await makeFolder(target.cells);
  const copy = new Records(target.catalog);
  try {
    records.renew();
    await records.copyTo(copy, ([kind]) => kind !== KEYS.sessions[0]);
    await copy.write([[KEYS.database, { value: { id: randomUUID() } satisfies DatabaseRecord }]], 1);
    const files = columnsByFile(copy, location);
    let bytes = 0;
    for (const [path, columns] of files) {
      checkSignal(signal);
      bytes += await copyCell(path, columns, target);
    }
    await syncFolder(target.cells);
    checkSignal(signal);
    await target.seal();
    return { files: files.size, bytes };
  } finally {
    await copy.close();
  }
}

/** Copies the newest commit of a database, which may be in use, to a folder that is empty or absent. */
export async function backUp(path: string, targetPath: string, signal?: AbortSignal): Promise<BackupSummary> {
  const target = new DatabaseFolder(targetPath);
  if (!(await target.isVacant())) {
    throw new PlanisphereError('BAD_FILE', `cannot back up to ${targetPath}: it is not an empty folder`);
  }
  const source = await openCatalog(new DatabaseFolder(path), {}, false);
  let session: Session | undefined;
  try {
    session = await Session.start(source.records);
    return await copyDatabase(source, target, signal);
  } catch (error) {
    await target.clear();
    throw error;
  } finally {
    await session?.end().catch(() => {});
    await source.records.close();
  }
}
