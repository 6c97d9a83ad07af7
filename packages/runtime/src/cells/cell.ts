import type { Address } from '../memory/slabs.js';
import type { CellLoader } from '../sources/cell-loader.js';
import type { SplitTable } from '../sources/split-table.js';
import type { ColumnFile } from './column-file.js';

export const MAX_CELL_ROWS = 65_536;

/** An array of Int8, Int16, Int32 or Float64, by its bytes a value. */
export type Width = 1 | 2 | 4 | 8;

/** Values as in `NumberData`. Exact types take the narrowest width, and REAL and DOUBLE take 8. */
export interface NumberEncoding {
  readonly kind: 'numbers';
  readonly width: Width;
  readonly values: Address;
  /** Of the values that are not NULL: Infinity and -Infinity without any. With a NaN, -Infinity and Infinity. */
  readonly min: number;
  readonly max: number;
  /** Never descending, and without NULL or NaN. */
  readonly sorted: boolean;
}

/** Float64, as in `TripleData`. */
export interface TripleEncoding {
  readonly kind: 'triples';
  readonly values: Address;
}

/** Int32 offsets from `bytes`, one more than there are values. */
export interface TextEncoding {
  readonly kind: 'text';
  readonly offsets: Address;
  readonly bytes: Address;
}

/** At most 32,767 entries and at least one, distinct and in byte order. */
export interface DictionaryEncoding {
  readonly kind: 'dictionary';
  readonly width: 1 | 2;
  readonly codes: Address;
  readonly size: number;
  readonly entries: TextEncoding;
}

/** Each array starts on a 16-byte boundary. A NULL row holds zeros or no bytes. */
export type CellColumn = (NumberEncoding | TripleEncoding | TextEncoding | DictionaryEncoding) & {
  /** Bit `i & 7` of byte `i >> 3` is set when row `i` is not NULL. Absent when no row is. */
  readonly validity?: Address;
  /** Present if the arrays lie in a file and not in memory. The addresses are then all `NOT_LOADED`. */
  readonly file?: ColumnFile;
};

/** An immutable run of rows in shared memory. The descriptor is plain data, so threads can pass it. */
export interface Cell {
  readonly rowCount: number;
  readonly columns: readonly CellColumn[];
  /** The one block that holds all of its arrays, or `NOT_LOADED` if they all lie in files. */
  readonly block: Address;
  /** In a table with `PARTITION BY`, the name of the one user partition that its rows lie in. */
  readonly userPartition?: string | undefined;
}

/** A cell as one version of a table sees it. */
export interface TableCell {
  readonly cell: Cell;
  /** The ROW_ID of its first row. Row `i` has `firstRowId + i`. */
  readonly firstRowId: number;
  /** Laid out as `validity` is, and set for the rows that are not deleted. Absent when none is. */
  readonly live?: Address;
}

/** One version of a table. It is the same object for as long as its rows are the same. */
export interface TableData {
  /** The cells of each partition. A replicated table has one list, which all partitions read. */
  readonly partitions: readonly (readonly TableCell[])[];
}

/** Where scans find their rows. A pinned table stays in memory until it is unpinned. */
export interface TableSource {
  pin(table: string): Promise<TableData>;
  unpin(data: TableData): void;
  /** Needed if a pinned table has columns that lie in files. */
  readonly loader?: CellLoader | undefined;
  /** The table, if it lies outside memory. It is then never pinned. */
  splitTable?(table: string): SplitTable | undefined;
}
