import type { DataType } from '@planisphere/cascades';
import type { TableCell } from '@planisphere/runtime';
import { hashRows } from '../tables/row-hashes.js';
import { lastAtMost, presentRows } from '../tables/stored-cell.js';

/** A key's columns in some cells of one table. */
export interface KeyedCells {
  readonly cells: readonly TableCell[];
  readonly columns: readonly number[];
}

/** Finds the rows of some cells by the hash of their key. Rows that are deleted or have a NULL key are left out. */
export class KeyIndex {
  /** Rows are numbered from 1 through all the cells, and 0 ends a chain. */
  private readonly firstNumbers: number[] = [];
  private readonly heads: Int32Array;
  /** For each row: its hash, and the next row of its chain. */
  private readonly links: Int32Array;

  /** `allocate` gives arrays of zeros. */
  constructor({ cells, columns }: KeyedCells, types: readonly DataType[], allocate: (length: number) => Int32Array) {
    let nextNumber = 1;
    for (const { cell } of cells) {
      this.firstNumbers.push(nextNumber);
      nextNumber += cell.rowCount;
    }
    const heads = (this.heads = allocate(2 ** Math.ceil(Math.log2(nextNumber))));
    const links = (this.links = allocate(2 * nextNumber));
    cells.forEach((stored, index) => {
      const [hashes, rows] = [hashRows(stored.cell, columns, types), presentRows(stored, columns)];
      const first = this.firstNumbers[index];
      for (let i = 0; i < rows.length; i++) {
        const hash = hashes[rows[i]];
        const number = first + rows[i];
        const bucket = hash & (heads.length - 1);
        links[2 * number] = hash;
        links[2 * number + 1] = heads[bucket];
        heads[bucket] = number;
      }
    });
  }

  /** Whether `accept` takes any row with this hash. It gets the cell's position among the index's cells. */
  some(hash: number, accept: (cell: number, row: number) => boolean): boolean {
    const { heads, links, firstNumbers } = this;
    for (let number = heads[hash & (heads.length - 1)]; number !== 0; number = links[2 * number + 1]) {
      if (links[2 * number] !== hash) continue;
      const cell = lastAtMost(firstNumbers, number);
      if (accept(cell, number - firstNumbers[cell])) return true;
    }
    return false;
  }
}
