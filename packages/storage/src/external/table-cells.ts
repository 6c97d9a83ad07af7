import type { CellColumn, TableCell } from '@planisphere/runtime';
import type { CachedCells } from './cell-cache.js';
import type { FileSplit } from './external-table.js';
import { cellSizeOf, type LoadedColumn } from './read-split.js';

interface SplitCells {
  readonly cells: readonly TableCell[];
  /** The `columns` of each cell. */
  readonly slots: readonly CellColumn[][];
  /** By position in the table. */
  readonly columns: (CachedCells | undefined)[];
}

/** The columns of one external table that are in the cache, and those that have been streamed before. */
export class TableCells {
  private readonly splits = new Map<FileSplit, SplitCells>();
  private readonly streamed = new Map<FileSplit, Set<number>>();

  constructor(private readonly cellRows: number) {}

  column(split: FileSplit, position: number): CachedCells | undefined {
    return this.splits.get(split)?.columns[position];
  }

  wasStreamed(split: FileSplit, position: number): boolean {
    return this.streamed.get(split)?.has(position) ?? false;
  }

  noteStreamed(split: FileSplit, positions: readonly number[]): void {
    this.streamed.set(split, new Set([...(this.streamed.get(split) ?? []), ...positions]));
  }

  add(split: FileSplit, position: number, loaded: LoadedColumn): CachedCells {
    const { slots, columns } = this.stateOf(split);
    slots.forEach((slot, index) => (slot[position] = loaded.cells[index].columns[0]));
    const onEvict = (): void => {
      columns[position] = undefined;
      for (const slot of slots) delete slot[position];
    };
    return (columns[position] = { ...loaded, pins: 0, onEvict });
  }

  /** Each has the columns that are in the cache, and holes for the others. */
  cellsOf(splits: readonly FileSplit[]): readonly TableCell[] {
    return splits.flatMap((split) => this.stateOf(split).cells);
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
