import { PlanisphereError } from '@planisphere/cascades';
import { MAX_CELL_ROWS, type RowBatch, sliceBatch } from '@planisphere/runtime';
import type * as Arrow from 'apache-arrow';
import type { FileColumn } from '../formats/file-format.js';
import { columnOfArray } from './array-column.js';

/** An apache-arrow Table or RecordBatch, an object with an array for each column, or an object for each row. */
export type RowSource =
  Arrow.Table | Arrow.RecordBatch | Readonly<Record<string, ArrayLike<unknown>>> | readonly object[];

export interface ProgramRows {
  readonly columns: readonly FileColumn[];
  readonly batches: readonly RowBatch[];
}

function invalid(message: string): PlanisphereError {
  return new PlanisphereError('INVALID_ARGUMENT', message);
}

/** By its shape, since it may come from another copy of the library. */
function isArrow(source: object): source is Arrow.Table | Arrow.RecordBatch {
  return 'getChildAt' in source && typeof source.getChildAt === 'function' && 'schema' in source;
}

async function rowsOfArrow(source: Arrow.Table | Arrow.RecordBatch): Promise<ProgramRows> {
  const { fromArrowData, typeOfArrow } = await import('../arrow/from-arrow.js');
  const { fields } = source.schema;
  const convert = (data: Arrow.Data, position: number): RowBatch['columns'][number] => {
    try {
      return fromArrowData(data);
    } catch (error) {
      throw invalid(`column "${fields[position].name}": ${error instanceof Error ? error.message : String(error)}`);
    }
  };
  const batches = ('batches' in source ? source.batches : [source]).filter(({ numRows }) => numRows > 0);
  return {
    columns: fields.map(({ name, type }) => ({ name, type: typeOfArrow(type) })),
    batches: batches.map(({ numRows, data }) => ({ rowCount: numRows, columns: data.children.map(convert) })),
  };
}

function rowsOfArrays(arrays: readonly (readonly [string, unknown])[]): ProgramRows {
  const parts = arrays.map(([name, values]) => ({ name, ...columnOfArray(name, values) }));
  const [first] = parts;
  const odd = parts.find(({ rowCount }) => rowCount !== first.rowCount);
  if (odd) throw invalid(`column "${odd.name}" has ${odd.rowCount} values, and "${first.name}" has ${first.rowCount}`);
  return {
    columns: parts.map(({ name, type }) => ({ name, type })),
    batches: [{ rowCount: first?.rowCount ?? 0, columns: parts.map(({ data }) => data) }],
  };
}

/** A key that some rows lack is NULL in them. */
function transposed(rows: readonly unknown[]): [string, unknown[]][] {
  const arrays = new Map<string, unknown[]>();
  for (const [index, row] of rows.entries()) {
    if (typeof row !== 'object' || row === null || Array.isArray(row)) throw invalid(`row ${index} is not an object`);
    for (const key of Object.keys(row)) {
      let values = arrays.get(key);
      if (!values) arrays.set(key, (values = new Array<unknown>(rows.length)));
      values[index] = Reflect.get(row, key);
    }
  }
  return [...arrays];
}

function inCells(batch: RowBatch): RowBatch[] {
  const starts = Array.from({ length: Math.ceil(batch.rowCount / MAX_CELL_ROWS) }, (_, cell) => cell * MAX_CELL_ROWS);
  return starts.map((start) => sliceBatch(batch, start, Math.min(batch.rowCount, start + MAX_CELL_ROWS)));
}

/** The columns and rows of data that a program holds. They may share its memory. */
export async function programRows(source: RowSource): Promise<ProgramRows> {
  if (typeof source !== 'object' || source === null || ArrayBuffer.isView(source)) {
    throw invalid('the source must be an Arrow table, an object of arrays, or an array of objects');
  }
  const { columns, batches } = isArrow(source)
    ? await rowsOfArrow(source)
    : rowsOfArrays(Array.isArray(source) ? transposed(source) : Object.entries(source));
  if (columns.length === 0) throw invalid('the source has no columns');
  return { columns, batches: batches.flatMap(inCells) };
}
