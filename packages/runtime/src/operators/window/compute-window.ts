import { BOOLEAN, comparatorFor, type DataType, type Value } from '@planisphere/cascades';
import { Pages } from '../../memory/pages.js';
import { type StoredColumn, viewColumn } from '../../sources/relation.js';
import type { JobContext } from '../../threads/job.js';
import { valueReader, writeLanes } from '../../values/lanes.js';
import { TextWriter } from '../../values/text.js';
import { compareRows, type Digit, digitsOf, type SortColumn } from '../sort/sort-words.js';
import { type Edge, edgeOf, type Partition } from './frames.js';
import { type Position, windowDefinition } from './window-functions.js';

const FIRST_TEXT_PAGE_BYTES = 4096;

/** A column without a dictionary, which could not pass between threads. */
export interface TypedColumn {
  readonly column: StoredColumn;
  readonly type: DataType;
}

export type EdgeSpec =
  | { readonly unit: 'rows' | 'groups'; readonly distance: number }
  | { readonly unit: 'range'; readonly target: TypedColumn };

export interface FunctionSpec {
  readonly name: string;
  readonly type: DataType;
  readonly args: readonly TypedColumn[];
  readonly filter: StoredColumn | undefined;
  readonly start: EdgeSpec;
  readonly end: EdgeSpec;
  readonly output: StoredColumn;
}

export interface WindowTask {
  readonly rowCount: number;
  readonly partitionBy: readonly SortColumn[];
  readonly orderBy: readonly SortColumn[];
  readonly functions: readonly FunctionSpec[];
  /** The task computes the partitions that start within these rows. */
  readonly from: number;
  readonly to: number;
}

function reader({ column, type }: TypedColumn, rowCount: number): (row: number) => Value {
  return valueReader(viewColumn(column, rowCount), type);
}

function bindEdge(edge: EdgeSpec, { orderBy, rowCount }: WindowTask): Edge {
  if (edge.unit !== 'range') return edge;
  const [{ column, descending, nullsFirst }] = orderBy;
  const keyOf = reader({ column, type: edge.target.type }, rowCount);
  const compare = comparatorFor(edge.target.type);
  return {
    unit: 'range',
    target: reader(edge.target, rowCount),
    compare: (row, target) => {
      const key = keyOf(row);
      if (key === null) return nullsFirst ? -1 : 1;
      return descending ? compare(target, key) : compare(key, target);
    },
  };
}

function writer(output: StoredColumn, rowCount: number, texts: TextWriter): (row: number, value: Value) => void {
  const { layout, lanes } = viewColumn(output, rowCount);
  const nulls = layout.nullable ? lanes[lanes.length - 1] : undefined;
  const isOneLane = layout.form.kind === 'integer' || layout.form.kind === 'float';
  let [lastText, address, length] = ['', 0, 0];
  return (row, value) => {
    if (typeof value === 'number' && isOneLane) lanes[0][row] = value;
    else if (value === null) for (const lane of lanes) lane[row] = 0;
    else if (typeof value !== 'string') writeLanes(layout.form, lanes, row, value);
    else {
      if (value !== lastText) [lastText, address, length] = [value, texts.write(value), texts.length];
      lanes[0][row] = address;
      lanes[1][row] = length;
    }
    if (nulls) nulls[row] = value === null ? 1 : 0;
  };
}

function bindFunction(
  spec: FunctionSpec,
  task: WindowTask,
  texts: TextWriter,
  context: JobContext,
): (partition: Partition) => void {
  const { rowCount } = task;
  const filter = spec.filter && reader({ column: spec.filter, type: BOOLEAN }, rowCount);
  const { output, reads, create } = windowDefinition(spec.name);
  const compute = create({
    ...spec,
    argumentTypes: spec.args.map(({ type }) => type),
    args: spec.args.map((argument) => reader(argument, rowCount)),
    passes: filter ? (row) => filter(row) === true : () => true,
  });
  const [start, end, write] = [
    bindEdge(spec.start, task),
    bindEdge(spec.end, task),
    writer(spec.output, rowCount, texts),
  ];
  const none = output === 'row' ? rowCount : null;
  const position: Position = {
    partition: { start: 0, end: 0, groupStarts: [] },
    row: 0,
    group: 0,
    frameStart: -1,
    frameEnd: -1,
  };
  const isFixed = [spec.start, spec.end].every((edge) => edge.unit === 'rows' && Math.abs(edge.distance) >= rowCount);
  let result: Value = null;
  return (partition) => {
    position.partition = partition;
    position.group = 0;
    for (let row = partition.start; row < partition.end; row++) {
      if (row % 1024 === 0) context.checkCancelled();
      if (row === partition.groupStarts[position.group + 1]) position.group++;
      position.row = row;
      const hasMoved = reads !== 'row' && (!isFixed || row === partition.start) && moveFrame(position, start, end);
      if (hasMoved || reads) result = compute(position) ?? none;
      write(row, result);
    }
  };
}

/** Sets the frame of the position's row, and says whether it differs from the one before. */
function moveFrame(position: Position, start: Edge, end: Edge): boolean {
  const { partition, row, group, frameStart, frameEnd } = position;
  position.frameStart = edgeOf(start, 0, partition, row, group);
  position.frameEnd = edgeOf(end, 1, partition, row, group);
  return position.frameStart !== frameStart || position.frameEnd !== frameEnd;
}

/** The first row after `start` that differs from the row before it. */
function endOfTies(digits: readonly Digit[], start: number, limit: number): number {
  if (digits.length === 0) return limit;
  let end = start + 1;
  while (end < limit && compareRows(digits, end - 1, end) === 0) end++;
  return end;
}

/** Computes window functions over rows that are sorted by partition and order. */
export function computeWindow(task: WindowTask, context: JobContext): void {
  const { rowCount, from, to } = task;
  const [partitionDigits, orderDigits] = [digitsOf(task.partitionBy, rowCount), digitsOf(task.orderBy, rowCount)];
  const texts = new TextWriter(new Pages(context, FIRST_TEXT_PAGE_BYTES));
  const functions = task.functions.map((spec) => bindFunction(spec, task, texts, context));
  for (let start = from === 0 ? 0 : endOfTies(partitionDigits, from - 1, to); start < to;) {
    const end = endOfTies(partitionDigits, start, rowCount);
    const groupStarts = [start];
    for (let row = start; row < end;) groupStarts.push((row = endOfTies(orderDigits, row, end)));
    for (const compute of functions) compute({ start, end, groupStarts });
    start = end;
  }
}
