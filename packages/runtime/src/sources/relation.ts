import type { Column, ColumnId } from '@planisphere/cascades';
import type { Arena } from '../memory/arena.js';
import { Pages } from '../memory/pages.js';
import { type Address, float64At, int32At } from '../memory/slabs.js';
import { domainOf, laneBytes, lanesOf, type LaneType, type Layout } from '../values/form.js';
import type { LaneArray, LaneColumn } from '../values/lanes.js';

/** Each lane is one array, with a spare row after the last that reads as NULL, for outer joins to point at. */
export interface StoredColumn {
  readonly layout: Layout;
  readonly lanes: readonly Address[];
  /** Never descending, and without NULL. */
  readonly sorted?: boolean;
}

/** An intermediate result in shared memory. Its text points into the tables and the query's own memory. */
export interface Relation {
  readonly rowCount: number;
  readonly columns: readonly StoredColumn[];
  /** The first row of each partition, and last the row count, if the rows were partitioned. */
  readonly boundaries?: readonly number[];
  /** Present when the reader should release it after use. */
  readonly memory?: Arena;
}

export function laneAt(type: LaneType, address: Address, length: number): LaneArray {
  return type === 'int32' ? int32At(address, length) : float64At(address, length);
}

/** This thread's views of a column, with its spare row. */
export function viewColumn({ layout, lanes }: StoredColumn, rowCount: number): LaneColumn {
  return { layout, lanes: lanesOf(layout).map((type, lane) => laneAt(type, lanes[lane], rowCount + 1)) };
}

/** A dictionary does not pass between threads, and its codes compare as plain integers. */
export function withoutDictionary({ layout: { form, nullable }, lanes }: StoredColumn): StoredColumn {
  return { layout: { form: domainOf(form) ?? form, nullable }, lanes };
}

/** Room for columns, with their spare rows written. */
export function allocateColumns(memory: Arena, layouts: readonly Layout[], rowCount: number): StoredColumn[] {
  const pages = new Pages(memory, Math.min(2 ** 16, 32 * layouts.length * (rowCount + 2)));
  return layouts.map((layout) => {
    const types = lanesOf(layout);
    const lanes = types.map((type, lane) => {
      const bytes = laneBytes(type) * (rowCount + 1);
      const address = (bytes > 2 ** 12 ? memory : pages).allocate(bytes);
      laneAt(type, address, rowCount + 1)[rowCount] = layout.nullable && lane === types.length - 1 ? 1 : 0;
      return address;
    });
    return { layout, lanes };
  });
}

export function storeColumns(memory: Arena, columns: readonly LaneColumn[], rowCount: number): Relation {
  const stored = allocateColumns(
    memory,
    columns.map(({ layout }) => layout),
    rowCount,
  );
  stored.forEach((column, index) => {
    viewColumn(column, rowCount).lanes.forEach((lane, position) => lane.set(columns[index].lanes[position]));
  });
  return { rowCount, columns: stored, memory };
}

/** The relation without its memory, for a reader that is not the last. */
export function borrowed(relation: Relation): Relation {
  return { ...relation, memory: undefined };
}

/** Names a relation's first columns. */
export function columnsById(relation: Relation, columns: readonly Column[]): Map<ColumnId, StoredColumn> {
  return new Map(columns.map((column, position) => [column.id, relation.columns[position]]));
}

/** Finds a relation's column, given the columns that name its first ones. */
export function columnFinder(relation: Relation, columns: readonly Column[]): (column: Column) => StoredColumn {
  return ({ id }) => relation.columns[columns.findIndex((column) => column.id === id)];
}
