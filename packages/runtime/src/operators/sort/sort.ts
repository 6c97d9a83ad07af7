import { type Column, INTEGER, type SortKey } from '@planisphere/cascades';
import type { KernelBuilder } from '../../codegen/kernel-builder.js';
import type { Operand } from '../../codegen/operand.js';
import type { Query } from '../../execution/query.js';
import type { Arena } from '../../memory/arena.js';
import type { Address } from '../../memory/slabs.js';
import { collect } from '../../pipeline/collect.js';
import { Pipeline } from '../../pipeline/pipeline.js';
import { columnFinder, columnsById, type Relation } from '../../sources/relation.js';
import { sliceOf, sourceOfRelations } from '../../sources/source.js';
import { RANGE_FIELDS } from './radix-sort.js';
import { sortColumn, type SortColumn } from './sort-words.js';

const MAX_THRESHOLD_ROWS = 2 ** 16;
const TASKS_A_THREAD = 4;

/** Which rows of an order are wanted. */
export interface Slice {
  readonly offset: number;
  readonly count: number | null;
}

export const ALL_ROWS: Slice = { offset: 0, count: null };
export const endOf = ({ offset, count }: Slice): number => (count === null ? Infinity : offset + count);

function sortColumns(relation: Relation, columns: readonly Column[], orderBy: readonly SortKey[]): SortColumn[] {
  const storedOf = columnFinder(relation, columns);
  return orderBy.map(({ column, descending, nullsFirst }) => sortColumn(storedOf(column), descending, nullsFirst));
}

/** Ranges in groups of about `rows` rows each, and their rows in all. */
function groupRanges(ranges: readonly number[], rows: number): { groups: number[][]; total: number } {
  const groups: number[][] = [];
  let total = 0;
  for (let at = 0; at < ranges.length; at += RANGE_FIELDS) {
    if (total >= groups.length * rows) groups.push([]);
    groups[groups.length - 1].push(...ranges.slice(at, at + RANGE_FIELDS));
    total += ranges[at + 1] - ranges[at];
  }
  return { groups, total };
}

/** The rows' numbers in order. One thread splits them into independent ranges, and all threads sort those. */
async function sortRows(
  query: Query,
  memory: Arena,
  keys: readonly SortColumn[],
  rowCount: number,
  limit: number,
): Promise<Address> {
  const scratch = query.newArena();
  const arrays = [memory, scratch, scratch, scratch].map((arena) => arena.allocate(4 * rowCount + 4));
  const share =
    query.threads > 1 && !query.isSmall(rowCount) ? Math.ceil(rowCount / (TASKS_A_THREAD * query.threads)) : 0;
  const task = { keys, rowCount, arrays, limit, handOver: 0 };
  const [ranges] = await query.run('sortRanges', [{ ...task, handOver: share }], rowCount);
  const { groups, total } = groupRanges(ranges, share);
  if (groups.length > 0)
    await query.run(
      'sortRanges',
      groups.map((group) => ({ ...task, ranges: group })),
      total,
    );
  query.release(scratch);
  return arrays[0];
}

/** A pipeline over a relation's rows in a given order. Columns are fetched through it as they are needed. */
function inOrder(
  query: Query,
  relation: Relation,
  columns: readonly Column[],
  order: Address,
  memory: Arena,
  slice: Slice,
): Pipeline {
  const { rowCount } = relation;
  const row = query.ids.column('row', INTEGER);
  const layout = { form: { kind: 'integer', lane: 'int32', min: 0, max: rowCount }, nullable: false } as const;
  const rows = { rowCount, columns: [{ layout, lanes: [order] }], memory };
  const pipeline = new Pipeline(
    sourceOfRelations([sliceOf(rows, slice.offset, Math.min(rowCount, endOf(slice)))], [row]),
    query.uploads,
  );
  if (relation.memory) pipeline.memory.push(relation.memory);
  const [rowVector] = pipeline.vectorsOf(row).vectors;
  for (const [id, column] of columnsById(relation, columns)) pipeline.columns.addStored(id, column, rowVector);
  return pipeline;
}

/** A number that never descends as the operand ascends. */
function roughValue(kernel: KernelBuilder, { form, code, length }: Operand): string {
  switch (form.kind) {
    case 'text':
      return `textWord(${code}, ${length}, 0) * 65536 + (textWord(${code}, ${length}, 4) >>> 16)`;
    case 'wide':
      return `Number(${code})`;
    case 'float':
      return `(${code} === ${code} ? ${code} : Infinity)`;
    case 'interval':
      return kernel.number('same', 0);
    default:
      return code;
  }
}

/**
 * Drops the rows whose first key is beaten by `count` rows that the same thread has seen. A whole batch is seen first,
 * from its end: the latest rows of a growing table are often wanted, and each of them beats all before it.
 */
function dropBeatenRows(pipeline: Pipeline, { column, descending, nullsFirst }: SortKey, count: number): void {
  const [ranks, bound] = [pipeline.vector('float64'), pipeline.vector('float64')];
  const { kernel, read } = pipeline.scope('rankRows');
  const threshold = kernel.bind('threshold', { kind: 'threshold', count });
  kernel.block('for (let i = count - 1; i >= 0; i--)', () => {
    const key = read(column);
    const present = `${descending ? '0 - ' : ''}(${roughValue(kernel, key)})`;
    const rank = kernel.constant(
      'rank',
      key.isNull ? `${key.isNull} ? ${nullsFirst ? '-' : ''}Infinity : ${present}` : present,
    );
    kernel.line(`${kernel.element(ranks)} = ${rank};`);
    kernel.line(`if (${rank} < ${threshold}.bound) ${threshold}.offer(${rank});`);
  });
  kernel.line(`${kernel.element(bound, '0')} = ${threshold}.bound;`);
  pipeline.addAction({ kind: 'compute', kernel: kernel.finish() });
  pipeline.select('dropBeaten', (scope) => `+(${scope.kernel.element(ranks)} <= ${scope.kernel.element(bound, '0')})`);
}

/** The same by whole texts, which often start alike. */
function dropBeatenTexts(pipeline: Pipeline, { column, descending, nullsFirst }: SortKey, count: number): void {
  const kept = pipeline.vector('int32');
  const { kernel, read } = pipeline.scope('rankTexts');
  const threshold = kernel.bind('threshold', { kind: 'textThreshold', count, sign: descending ? -1 : 1 });
  kernel.block('for (let i = count - 1; i >= 0; i--)', () => {
    const { code, length, isNull } = read(column);
    const ifNull = isNull ? `${isNull} ? ${nullsFirst ? '1' : `${threshold}.hasRoom()`} : ` : '';
    kernel.line(`${kernel.element(kept)} = ${ifNull}${threshold}.offer(${code}, ${length});`);
  });
  pipeline.addAction({ kind: 'compute', kernel: kernel.finish() });
  pipeline.select('dropBeaten', (scope) => scope.kernel.element(kept));
}

/** Drops most rows that are not among the first `limit`. Any number may stay, as when they tie on this key. */
export function dropBeaten(pipeline: Pipeline, firstKey: SortKey, limit: number): void {
  if (limit === 0 || limit > MAX_THRESHOLD_ROWS || limit >= pipeline.rowBound) return;
  const { form } = pipeline.columns.layoutOf(firstKey.column.id);
  (form.kind === 'text' && !form.transient ? dropBeatenTexts : dropBeatenRows)(pipeline, firstKey, limit);
}

/** Runs a pipeline, and starts another over a slice of its rows in order. The keys are among the columns. */
export async function applySort(
  query: Query,
  pipeline: Pipeline,
  columns: readonly Column[],
  orderBy: readonly SortKey[],
  slice = ALL_ROWS,
): Promise<Pipeline> {
  if (orderBy.length === 0) return applyLimit(query, pipeline, columns, slice);
  const limit = endOf(slice);
  dropBeaten(pipeline, orderBy[0], limit);
  const relation = await collect(query, pipeline, columns);
  const storedOf = columnFinder(relation, columns);
  // The sort is stable, so a last key by which the rows arrive needs no work.
  const needed = orderBy.findLastIndex(({ column, descending }) => descending || !storedOf(column).sorted) + 1;
  if (needed === 0) return readSlice(query, relation, columns, slice);
  const keys = sortColumns(relation, columns, orderBy.slice(0, needed));
  const memory = query.newArena();
  const order = await sortRows(query, memory, keys, relation.rowCount, limit);
  return inOrder(query, relation, columns, order, memory, slice);
}

async function applyLimit(
  query: Query,
  pipeline: Pipeline,
  columns: readonly Column[],
  slice: Slice,
): Promise<Pipeline> {
  return readSlice(query, await collect(query, pipeline, columns, { limit: endOf(slice) }), columns, slice);
}

function readSlice(query: Query, relation: Relation, columns: readonly Column[], slice: Slice): Pipeline {
  const rows = sliceOf(relation, slice.offset, Math.min(relation.rowCount, endOf(slice)));
  return new Pipeline(sourceOfRelations([rows], columns), query.uploads);
}
