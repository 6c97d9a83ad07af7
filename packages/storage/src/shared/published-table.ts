import { randomUUID } from 'node:crypto';
import { bitmapAt, type CellColumn, type ColumnFile, Slots, type TableCell } from '@planisphere/runtime';
import { writeCellFile } from '../cell-files/write-cell-file.js';
import { ExternalTable } from '../external/external-table.js';
import type { JobRunner } from '../jobs/job-runner.js';
import type { TableVersion } from '../tables/table-version.js';
import { type DocumentReference, writeDocument } from './documents.js';
import type { FrontEndFolder } from './front-end-folder.js';
import type { ManifestCell, TableManifest } from './manifest.js';

export type Version = TableVersion | ExternalTable;

/** One version of a table in the shared store. */
export interface Edition {
  readonly manifest: DocumentReference;
  /** The files that it needs. */
  readonly paths: ReadonlySet<string>;
  /** The queries that read it. */
  users: number;
  usedAt: number;
}

function pathsOf(manifest: TableManifest): string[] {
  if (manifest.kind === 'files') return [];
  return manifest.partitions.flat().flatMap(({ columns }) => columns.map(({ path }) => path));
}

/** The versions of one table that are in the shared store. They share the file of every column that they have in common. */
export class PublishedTable {
  /** From the least to the most recently used. */
  private readonly editions = new Map<Version, Edition>();
  private readonly written = new WeakMap<CellColumn, ColumnFile>();
  /** Every file that is whole. */
  private readonly files = new Set<string>();
  /** Files that may exist, and that nothing needs. */
  private readonly garbage = new Set<string>();
  /** Writing and removing take turns. */
  private readonly turns = new Slots(1);

  constructor(private readonly folder: FrontEndFolder) {}

  get isEmpty(): boolean {
    return this.editions.size === 0 && this.garbage.size === 0 && this.turns.isIdle;
  }

  /** Writes the version unless it is there. The caller is one of its `users` from then on. */
  async use(version: Version, jobs: JobRunner, signal: AbortSignal | undefined): Promise<Edition> {
    const enter = (edition: Edition): Edition => {
      this.editions.delete(version);
      this.editions.set(version, edition);
      edition.users++;
      return edition;
    };
    const known = this.editions.get(version);
    if (known) return enter(known);
    return this.turns.run(async () => enter(this.editions.get(version) ?? (await this.write(version, jobs))), signal);
  }

  /** Removes the editions that no query reads and that are not worth keeping, and the files that only they needed. */
  async collect(isWorthKeeping: (version: Version, edition: Edition, isLatest: boolean) => boolean): Promise<void> {
    if (!this.turns.isIdle) return;
    const latest = [...this.editions.keys()].at(-1);
    const obsolete = [...this.editions].filter(
      ([version, edition]) => edition.users === 0 && !isWorthKeeping(version, edition, version === latest),
    );
    for (const [version] of obsolete) this.editions.delete(version);
    const kept = [...this.editions.values()];
    for (const path of obsolete.flatMap(([, { paths }]) => [...paths])) {
      if (!kept.some(({ paths }) => paths.has(path)) && this.files.delete(path)) this.garbage.add(path);
    }
    await this.turns.run(async () => {
      await this.folder.remove([...this.garbage]);
      this.garbage.clear();
    });
  }

  private newFile(ending: string): string {
    const path = `${this.folder.location}/${randomUUID()}.${ending}`;
    this.garbage.add(path);
    return path;
  }

  private async write(version: Version, jobs: JobRunner): Promise<Edition> {
    const content: TableManifest =
      version instanceof ExternalTable
        ? { kind: 'files', recipe: version.recipe }
        : { kind: 'cells', partitions: await this.writeCells(version, jobs) };
    const manifest = await writeDocument(this.newFile('table'), content);
    const paths = new Set([manifest.location, ...pathsOf(content)]);
    for (const path of paths) if (this.garbage.delete(path)) this.files.add(path);
    return { manifest, paths, users: 0, usedAt: performance.now() };
  }

  /** A durable database's committed columns stay where they lie. */
  private fileOf(column: CellColumn): ColumnFile | undefined {
    const written = this.written.get(column);
    return column.file ?? (written && this.files.has(written.path) ? written : undefined);
  }

  private async writeCells({ partitions }: TableVersion, jobs: JobRunner): Promise<ManifestCell[][]> {
    const tasks = partitions
      .flat()
      .map(({ cell }) => ({ ...cell, columns: cell.columns.filter((column) => !this.fileOf(column)) }))
      .filter(({ columns }) => columns.length > 0)
      .map((cell) => ({ cell, path: this.newFile('arrow') }));
    const values = tasks.reduce((sum, { cell }) => sum + cell.rowCount * cell.columns.length, 0);
    (await jobs.run(writeCellFile, tasks, values)).forEach((files, task) => {
      files.forEach((file, index) => this.written.set(tasks[task].cell.columns[index], file));
    });
    const describe = ({ cell: { rowCount, columns, userPartition }, firstRowId, live }: TableCell): ManifestCell => ({
      rowCount,
      firstRowId,
      userPartition,
      columns: columns.flatMap((column) => column.file ?? this.written.get(column) ?? []),
      live: bitmapAt(live, rowCount)?.slice(),
    });
    return partitions.map((cells) => cells.map(describe));
  }
}
