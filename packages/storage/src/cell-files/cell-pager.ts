import {
  type Address,
  type Arena,
  type Cell,
  type CellColumn,
  type ColumnFile,
  isFiled,
  type MemoryPool,
  rowCountOf,
  startOfColumn,
  type TableCell,
} from '@planisphere/runtime';
import { type CachedCells, CellCache } from '../external/cell-cache.js';
import type { JobRunner } from '../jobs/job-runner.js';
import { loadedBytesOf, loadColumns } from './read-cell-file.js';

/** Columns of cells by their positions, or all of them. */
export type Positions = readonly number[] | undefined;

interface Loaded extends CachedCells {
  readonly column: CellColumn;
}

const pagers = new WeakMap<MemoryPool, CellPager>();

function filesOf({ columns }: Cell, positions: Positions): ColumnFile[] {
  const files: ColumnFile[] = [];
  for (const position of positions ?? columns.keys()) {
    const file = columns[position]?.file;
    if (file && !files.includes(file)) files.push(file);
  }
  return files;
}

/** Keeps the columns of cell files in memory while they are in use, and after that until the memory is needed. */
export class CellPager {
  private readonly cache: CellCache;
  private readonly loaded = new Map<ColumnFile, Loaded>();

  private constructor(private readonly memory: MemoryPool) {
    this.cache = new CellCache(memory, Infinity);
  }

  static of(memory: MemoryPool): CellPager {
    const pager = pagers.get(memory) ?? new CellPager(memory);
    pagers.set(memory, pager);
    return pager;
  }

  has(cells: readonly TableCell[], positions: Positions): boolean {
    return cells.every(({ cell }) => filesOf(cell, positions).every((file) => this.loaded.has(file)));
  }

  /** Whether holding the columns would leave enough memory to work on them. */
  hasRoomFor(cells: readonly TableCell[], positions: Positions): boolean {
    const unpinned = cells
      .flatMap(({ cell }) => filesOf(cell, positions))
      .filter((file) => !this.loaded.get(file)?.pins);
    const bytes = unpinned.reduce((sum, file) => sum + loadedBytesOf(file), 0);
    return bytes === 0 || (this.cache.hasRoomFor(bytes) && this.cache.pinnedBytes + bytes <= this.memory.limit / 2);
  }

  /** Copies of the cells with the columns in memory, where they stay until `arena` is released. */
  async hold<Stored extends TableCell>(
    cells: readonly Stored[],
    positions: Positions,
    arena: Arena,
    jobs: JobRunner,
  ): Promise<Stored[]> {
    const missing = cells
      .map(({ cell }) => ({ rowCount: cell.rowCount, files: filesOf(cell, positions) }))
      .filter(({ files }) => files.length > 0);
    this.pin(
      missing.flatMap(({ files }) => files),
      arena,
    );
    for (const cell of missing) cell.files = cell.files.filter((file) => !this.loaded.has(file));
    await this.load(
      missing.filter(({ files }) => files.length > 0),
      arena,
      jobs,
    );
    return cells.map((stored) => this.withLoaded(stored, positions));
  }

  /** As `hold`, for just the columns that are in memory already. */
  holdCached<Stored extends TableCell>(cells: readonly Stored[], positions: Positions, arena: Arena): Stored[] {
    this.pin(
      cells.flatMap(({ cell }) => filesOf(cell, positions)),
      arena,
    );
    return cells.map((stored) => this.withLoaded(stored, positions));
  }

  /** Takes over the block of a cell that was just written to these files, so that it need not be read back. */
  adopt({ columns }: Cell, files: readonly ColumnFile[]): void {
    const blocks = columns.map(startOfColumn);
    this.memory.split(blocks);
    const added = files.map((file, index) => this.add(file, columns[index], blocks[index]));
    for (const loaded of added) this.cache.pin(loaded);
    this.cache.unpin(added);
  }

  /** Frees the columns of files that are gone. */
  forget(paths: ReadonlySet<string>): void {
    for (const [{ path }, loaded] of this.loaded) if (paths.has(path)) this.cache.drop(loaded);
  }

  private add(file: ColumnFile, column: CellColumn, block: Address): Loaded {
    const onEvict = (): void => void this.loaded.delete(file);
    const loaded = { column, cells: [{ block }], bytes: loadedBytesOf(file), pins: 0, onEvict };
    this.loaded.set(file, loaded);
    return loaded;
  }

  private pin(files: readonly ColumnFile[], arena: Arena): void {
    const pinned = files.flatMap((file) => this.loaded.get(file) ?? []);
    for (const cached of pinned) this.cache.pin(cached);
    arena.defer(() => this.cache.unpin(pinned));
  }

  private async load(
    cells: readonly { rowCount: number; files: ColumnFile[] }[],
    arena: Arena,
    jobs: JobRunner,
  ): Promise<void> {
    if (cells.length === 0) return;
    await jobs.withScratch(async (blocks) => {
      const tasks = cells.map(({ files }) =>
        files.map((file) => ({ file, block: blocks.allocate(loadedBytesOf(file)) })),
      );
      const columns = (await jobs.run(loadColumns, tasks, rowCountOf(cells) * cells[0].files.length)).flat();
      const loads = tasks.flat();
      loads.forEach(({ file, block }, index) => {
        // Another statement may have loaded it meanwhile.
        if (this.loaded.has(file)) return;
        blocks.keep(block);
        this.add(file, columns[index], block);
      });
      this.pin(
        loads.map(({ file }) => file),
        arena,
      );
    });
  }

  private withLoaded<Stored extends TableCell>(stored: Stored, positions: Positions): Stored {
    if (!isFiled(stored.cell, positions)) return stored;
    const columns = [...stored.cell.columns];
    for (const position of positions ?? columns.keys()) {
      const file = columns[position]?.file;
      if (file) columns[position] = this.loaded.get(file)?.column ?? columns[position];
    }
    return { ...stored, cell: { ...stored.cell, columns } };
  }
}
