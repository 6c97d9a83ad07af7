import type { CellColumn, TableCell } from '@planisphere/runtime';
import type { CachedColumn } from './cell-cache.js';
import type { FileSplit } from './external-table.js';
import { cellSizeOf, type LoadedColumn } from './read-split.js';

const MAX_KEPT_LISTS = 32;

interface SplitCells {
  readonly cells: readonly TableCell[];
  /** The `columns` of each cell. */
  readonly slots: readonly CellColumn[][];
  /** By position in the table. */
  readonly columns: (CachedColumn | undefined)[];
}

/** The columns of one external table that are in the cache, and those that have been streamed before. */
export class TableCells {
  private readonly splits = new Map<FileSplit, SplitCells>();
  private readonly streamed = new Map<FileSplit, Set<number>>();
  /** The runtime keeps what it works out about a list of cells for as long as it is the same list. */
  private readonly lists = new Map<string, readonly TableCell[]>();

  constructor(private readonly cellRows: number) {}

  column(split: FileSplit, position: number): CachedColumn | undefined {
    return this.splits.get(split)?.columns[position];
  }

  wasStreamed(split: FileSplit, position: number): boolean {
    return this.streamed.get(split)?.has(position) ?? false;
  }

  noteStreamed(split: FileSplit, positions: readonly number[]): void {
    this.streamed.set(split, new Set([...(this.streamed.get(split) ?? []), ...positions]));
  }

  add(split: FileSplit, position: number, loaded: LoadedColumn): CachedColumn {
    const { slots, columns } = this.stateOf(split);
    slots.forEach((slot, index) => (slot[position] = loaded.cells[index].columns[0]));
    const onEvict = (): void => {
      columns[position] = undefined;
      for (const slot of slots) delete slot[position];
      this.lists.clear();
    };
    return (columns[position] = { ...loaded, pins: 0, onEvict });
  }

  /** Each has the columns that are in the cache, and holes for the others. */
  cellsOf(splits: readonly FileSplit[]): readonly TableCell[] {
    const key = splits.map(({ index }) => index).join();
    const cells = this.lists.get(key) ?? splits.flatMap((split) => this.stateOf(split).cells);
    if (this.lists.size >= MAX_KEPT_LISTS) this.lists.clear();
    this.lists.set(key, cells);
    return cells;
  }

  private stateOf(split: FileSplit): SplitCells {
    const known = this.splits.get(split);
    if (known) return known;
    const size = cellSizeOf(split.rowCount, this.cellRows);
    const slots = Array.from({ length: Math.ceil(split.rowCount / size) }, (): CellColumn[] => []);
    const cells = slots.map((columns, index) => {
      const cell = { rowCount: Math.min(size, split.rowCount - index * size), columns, block: 0 };
      return { cell, firstRowId: 0 };
    });
    const state = { cells, slots, columns: [] };
    this.splits.set(split, state);
    return state;
  }
}
