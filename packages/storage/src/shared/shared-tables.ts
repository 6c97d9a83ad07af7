import { PlanisphereError } from '@planisphere/cascades';
import {
  Arena,
  bytesAt,
  type ColumnFile,
  filedCell,
  MAX_CELL_ROWS,
  type Runtime,
  type TableCell,
  type TableData,
  type TableSource,
} from '@planisphere/runtime';
import { cellLoader } from '../cell-files/cell-loader.js';
import { type CachedCells, CellCache } from '../external/cell-cache.js';
import { ExternalTable } from '../external/external-table.js';
import { newTableState, TableReader, type TableState } from '../external/table-reader.js';
import { JobRunner } from '../jobs/job-runner.js';
import { type DocumentReference, readDocument } from './documents.js';
import { MANIFEST, type ManifestCell, type TableManifest } from './manifest.js';
import type { Manifests } from './query-document.js';

const MAX_OPEN_TABLES = 256;

/** A manifest that has been read. Its own blocks are its delete bitmaps. */
interface OpenTable extends CachedCells {
  readonly rows: TableData | TableState;
}

/** Gives equal descriptions one object for as long as it is cached, so that a table's next version finds it warm. */
class ColumnFiles {
  private readonly known = new Map<string, WeakRef<ColumnFile>>();
  private readonly collected = new FinalizationRegistry<string>((key) => {
    if (!this.known.get(key)?.deref()) this.known.delete(key);
  });

  intern(file: ColumnFile): ColumnFile {
    const key = `${file.path} ${file.arrays[1][0]} ${file.checksum}`;
    const known = this.known.get(key)?.deref();
    if (known) return known;
    this.known.set(key, new WeakRef(file));
    this.collected.register(file, key);
    return file;
  }
}

/** A worker's view of the tables that front ends publish. It holds only caches, which give way when memory is needed. */
export class SharedTables {
  private readonly cache: CellCache;
  private readonly columnFiles = new ColumnFiles();
  /** By their manifests' digests, from the least to the most recently used. */
  private readonly opened = new Map<string, OpenTable>();
  private readonly reading = new Map<string, Promise<TableManifest>>();

  constructor(
    private readonly runtime: Runtime,
    private readonly fileAccess: boolean,
  ) {
    this.cache = new CellCache(runtime.memory, Infinity);
  }

  /** Lends the tables to `work`. Their columns are loaded as scans ask for them. */
  async using<Result>(
    manifests: Manifests,
    signal: AbortSignal,
    work: (tables: TableSource) => Promise<Result>,
  ): Promise<Result> {
    const { runtime, cache } = this;
    const { inlineWork } = runtime;
    const jobs = new JobRunner(runtime, new Arena(runtime.memory), inlineWork, signal);
    const [stored, external] = [new Map<string, TableData>(), new Map<string, TableReader>()];
    const pinned: OpenTable[] = [];
    try {
      for (const [name, manifest] of manifests) {
        const { rows } = await this.pin(manifest, pinned);
        if ('partitions' in rows) stored.set(name, rows);
        else external.set(name, new TableReader(rows, cache, jobs, { cellRows: MAX_CELL_ROWS, sampleRows: 0 }));
      }
      const pin = async (name: string): Promise<TableData> => {
        const table = stored.get(name);
        if (table) return table;
        throw new PlanisphereError('UNKNOWN_TABLE', `table "${name}" was not published`);
      };
      return await work({ pin, unpin: () => {}, loader: cellLoader, splitTable: (name) => external.get(name) });
    } finally {
      for (const reader of external.values()) reader.close();
      cache.unpin(pinned);
      jobs.arena.release();
      for (const table of this.opened.values()) if (this.opened.size > MAX_OPEN_TABLES) cache.drop(table);
    }
  }

  private async pin(reference: DocumentReference, pinned: OpenTable[]): Promise<OpenTable> {
    const { digest } = reference;
    let table = this.opened.get(digest);
    if (!table) {
      const manifest = await this.read(reference);
      table = this.opened.get(digest) ?? this.open(manifest, () => this.opened.delete(digest));
    }
    this.opened.delete(digest);
    this.opened.set(digest, table);
    this.cache.pin(table);
    pinned.push(table);
    return table;
  }

  /** Tasks that start together share one read. */
  private read(reference: DocumentReference): Promise<TableManifest> {
    const { digest, location } = reference;
    const readManifest = async (): Promise<TableManifest> => {
      const { data } = MANIFEST.safeParse(await readDocument(reference));
      if (data) return data;
      throw new PlanisphereError('INVALID_ARGUMENT', `${location} is not a valid manifest of a table`);
    };
    const manifest = this.reading.get(digest) ?? readManifest().finally(() => this.reading.delete(digest));
    this.reading.set(digest, manifest);
    return manifest;
  }

  private open(manifest: TableManifest, onEvict: () => void): OpenTable {
    const table = { cells: [] as { block: number }[], bytes: 0, pins: 0, onEvict };
    if (manifest.kind === 'files') {
      if (!this.fileAccess)
        throw new PlanisphereError('NOT_ALLOWED', 'this worker was started without access to files');
      return { ...table, rows: newTableState(new ExternalTable(manifest.recipe), MAX_CELL_ROWS) };
    }
    const arena = new Arena(this.runtime.memory);
    const upload = (bitmap: Uint8Array): number => {
      const block = arena.allocate(bitmap.length);
      bytesAt(block, bitmap.length).set(bitmap);
      table.cells.push({ block });
      table.bytes += bitmap.length;
      return block;
    };
    const cellOf = ({ rowCount, columns, userPartition, firstRowId, live }: ManifestCell): TableCell => ({
      cell: filedCell(
        rowCount,
        columns.map((file) => this.columnFiles.intern(file)),
        userPartition,
      ),
      firstRowId,
      live: live && upload(live),
    });
    try {
      const rows = { partitions: manifest.partitions.map((cells) => cells.map(cellOf)) };
      for (const { block } of table.cells) arena.keep(block);
      return { ...table, rows };
    } finally {
      arena.release();
    }
  }
}
