import { comparatorFor, type DataType, type Value, type WindowFrame } from '@planisphere/cascades';
import { Pages } from '../../memory/pages.js';
import { type StoredColumn, viewColumn } from '../../sources/relation.js';
import type { JobContext } from '../../threads/job.js';
import { type LaneColumn, valueReader, writeLanes } from '../../values/lanes.js';
import { TextWriter } from '../../values/text.js';
import type { SortColumn } from '../sort/sort-words.js';
import type { WindowArgument, WindowFunction, WindowInputs } from './definition.js';
import { excluding } from './exclusions.js';
import { type Edge, groupsEdge, rangeEdge, rowsEdge } from './frames.js';
import { nextPartition, Partitions } from './partitions.js';
import { windowDefinition } from './window-functions.js';

const FIRST_TEXT_PAGE_BYTES = 4096;

/** A constant, or a column without a dictionary, which could not pass between threads. */
export type InputSpec = { readonly type: DataType } & ({ readonly column: StoredColumn } | { readonly value: Value });

export type EdgeSpec =
  | { readonly unit: 'rows' | 'groups'; readonly distance: number }
  | { readonly unit: 'range'; readonly target: InputSpec };

export interface FunctionSpec {
  readonly name: string;
  readonly type: DataType;
  readonly args: readonly InputSpec[];
  readonly filter: InputSpec | undefined;
  readonly start: EdgeSpec;
  readonly end: EdgeSpec;
  readonly exclude: WindowFrame['exclude'];
  readonly output: StoredColumn;
}

export interface WindowTask {
  readonly rowCount: number;
  readonly partitionBy: readonly StoredColumn[];
  /** Empty if no function tells peers apart. */
  readonly orderBy: readonly SortColumn[];
  readonly functions: readonly FunctionSpec[];
  /** The task computes the partitions that start within these rows. */
  readonly from: number;
  readonly to: number;
}

function bindInput(input: InputSpec, rowCount: number): WindowArgument {
  const { type } = input;
  if ('value' in input) return { type, valueOf: () => input.value };
  const column = viewColumn(input.column, rowCount);
  return { type, column, valueOf: valueReader(column, type) };
}

function bindEdge(edge: EdgeSpec, { orderBy, rowCount }: WindowTask): Edge {
  if (edge.unit !== 'range') return (edge.unit === 'rows' ? rowsEdge : groupsEdge)(edge.distance);
  const [{ column, descending, nullsFirst }] = orderBy;
  const keyOf = bindInput({ column, type: edge.target.type }, rowCount).valueOf;
  const compare = comparatorFor(edge.target.type);
  return rangeEdge(bindInput(edge.target, rowCount).valueOf, (row, target) => {
    const key = keyOf(row);
    if (key === null) return nullsFirst ? -1 : 1;
    return descending ? compare(target, key) : compare(key, target);
  });
}

function writer({ layout, lanes }: LaneColumn, texts: TextWriter): (row: number, value: Value) => void {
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

function bindFunction(spec: FunctionSpec, task: WindowTask, texts: TextWriter, context: JobContext): WindowFunction {
  const { rowCount } = task;
  const filter = spec.filter && bindInput(spec.filter, rowCount);
  const output = viewColumn(spec.output, rowCount);
  const { reads, create } = windowDefinition(spec.name);
  const inputs: WindowInputs = {
    name: spec.name,
    type: spec.type,
    args: spec.args.map((argument) => bindInput(argument, rowCount)),
    passes: (row) => {
      // Each row of a batch may read a whole partition.
      if (row % 1024 === 0) context.checkCancelled();
      return !filter || filter.valueOf(row) === true;
    },
    output,
    write: writer(output, texts),
    spareRow: rowCount,
  };
  if (reads !== 'frame') return create(inputs);
  const compute = spec.exclude ? excluding(spec.exclude, inputs) : create(inputs);
  const [start, end] = [bindEdge(spec.start, task), bindEdge(spec.end, task)];
  return (batch) => {
    start(batch, 0, batch.frameStarts);
    end(batch, 1, batch.frameEnds);
    compute(batch);
  };
}

/** Computes window functions over rows that are sorted by partition and order. */
export function computeWindow(task: WindowTask, context: JobContext): void {
  const { rowCount, from, to } = task;
  const partitionBy = task.partitionBy.map((column) => viewColumn(column, rowCount));
  const orderBy = task.orderBy.map(({ column }) => viewColumn(column, rowCount));
  const start = nextPartition(partitionBy, from, to);
  if (start === to) return;
  const partitions = new Partitions(partitionBy, orderBy, start, nextPartition(partitionBy, to, rowCount), context);
  const texts = new TextWriter(new Pages(context, FIRST_TEXT_PAGE_BYTES));
  const functions = task.functions.map((spec) => bindFunction(spec, task, texts, context));
  while (partitions.advance()) {
    context.checkCancelled();
    for (const compute of functions) compute(partitions.batch);
  }
}
