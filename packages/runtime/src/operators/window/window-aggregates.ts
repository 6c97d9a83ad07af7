import {
  addIntegers,
  comparatorFor,
  type DataType,
  implementAggregate,
  type Integer,
  isFloatType,
  rangeCheck,
  type Value,
} from '@planisphere/cascades';
import type { LaneArray, LaneColumn } from '../../values/lanes.js';
import { compareTexts } from '../../values/text.js';
import type { WindowArgument, WindowDefinition, WindowFunction, WindowInputs } from './definition.js';
import { slidingFold } from './frames.js';
import { type Batch, BATCH_ROWS } from './partitions.js';

const NO_ROW = -1;

function nullsOf(column: LaneColumn | undefined): LaneArray | undefined {
  return column?.layout.nullable ? column.lanes.at(-1) : undefined;
}

/** Counts each frame's values that are not NULL, by moving the ends of the frame before it. */
class FrameCounter {
  readonly counts = new Int32Array(BATCH_ROWS);
  private start = 0;
  private end = 0;
  private missing = 0;

  constructor(private readonly nulls: LaneArray | undefined) {}

  measure({ count, frameStarts, frameEnds }: Batch): void {
    const { nulls, counts } = this;
    for (let i = 0; i < count; i++) counts[i] = Math.max(0, frameEnds[i] - frameStarts[i]);
    if (nulls === undefined) return;
    let { start, end, missing } = this;
    for (let i = 0; i < count; i++) {
      if (counts[i] === 0) continue;
      if (frameStarts[i] < start || frameStarts[i] >= end || frameEnds[i] < end) {
        start = end = frameStarts[i];
        missing = 0;
      }
      while (start < frameStarts[i]) missing -= nulls[start++];
      while (end < frameEnds[i]) missing += nulls[end++];
      counts[i] -= missing;
    }
    Object.assign(this, { start, end, missing });
  }
}

/** `slidingFold` for sums that a double holds, with no call and no boxed number for each row. A NULL's value is 0. */
class FrameAdder {
  private suffixes = new Float64Array(BATCH_ROWS);
  private front = 0;
  private split = 0;
  private last = 0;
  private back = 0;

  constructor(private readonly values: LaneArray) {}

  add({ first, count, frameStarts, frameEnds }: Batch, sums: LaneArray): void {
    const { values } = this;
    let { front, split, last, back } = this;
    for (let i = 0; i < count; i++) {
      const start = frameStarts[i];
      const end = Math.max(start, frameEnds[i]);
      if (start < front || start > split || end < last) {
        front = start;
        split = last = Math.max(start, Math.min(last, end));
        back = 0;
        this.addSuffixes(start, split);
      }
      while (last < end) back += values[last++];
      sums[first + i] = start < split ? this.suffixes[split - 1 - start] + back : back;
    }
    Object.assign(this, { front, split, last, back });
  }

  private addSuffixes(start: number, end: number): void {
    if (end - start > this.suffixes.length) this.suffixes = new Float64Array(2 * (end - start));
    const { suffixes, values } = this;
    for (let row = end - 1, sum = 0; row >= start; row--) suffixes[end - 1 - row] = sum += values[row];
  }
}

function count({ args: [argument], output }: WindowInputs): WindowFunction {
  const counter = new FrameCounter(nullsOf(argument?.column));
  const [results] = output.lanes;
  return (batch) => {
    counter.measure(batch);
    for (let i = 0; i < batch.count; i++) results[batch.first + i] = counter.counts[i];
  };
}

/** Computes a value for each frame that differs from the one before. */
function eachFrame({ write }: WindowInputs, compute: (start: number, end: number) => Value): WindowFunction {
  let [start, end] = [NO_ROW, NO_ROW];
  let result: Value = null;
  return ({ first, count, frameStarts, frameEnds }) => {
    for (let i = 0; i < count; i++) {
      if (frameStarts[i] !== start || frameEnds[i] !== end)
        result = compute((start = frameStarts[i]), (end = frameEnds[i]));
      write(first + i, result);
    }
  };
}

/** Adds two values of a sum that is not of intervals. Either may be NULL. */
export function addValues(type: DataType): (a: Value, b: Value) => Value {
  const isNumber = (value: Value): value is Integer => typeof value === 'number' || typeof value === 'bigint';
  const add = isFloatType(type) ? (a: Integer, b: Integer): Integer => Number(a) + Number(b) : addIntegers;
  return (a, b) => (isNumber(a) && isNumber(b) ? add(a, b) : (a ?? b));
}

export function checkedTotal(total: Value, type: DataType): Value {
  return typeof total === 'bigint' ? rangeCheck(type)(total) : total;
}

function wideSum(inputs: WindowInputs): WindowFunction {
  const { args, type } = inputs;
  const fold = slidingFold(args[0].valueOf, addValues(type), null);
  return eachFrame(inputs, (start, end) => checkedTotal(fold(start, end), type));
}

function sum(inputs: WindowInputs): WindowFunction {
  const [{ column }] = inputs.args;
  const { layout, lanes } = inputs.output;
  if (layout.form.kind === 'interval') return byDefinition(inputs);
  if (layout.form.kind === 'wide' || !column) return wideSum(inputs);
  const [adder, counter] = [new FrameAdder(column.lanes[0]), new FrameCounter(nullsOf(column))];
  const [sums, nulls] = lanes;
  return (batch) => {
    adder.add(batch, sums);
    counter.measure(batch);
    for (let i = 0; i < batch.count; i++) nulls[batch.first + i] = +(counter.counts[i] === 0);
  };
}

function rowComparator({ column, type, valueOf }: WindowArgument): (a: number, b: number) => number {
  const [values, lengths] = column?.lanes ?? [];
  switch (column?.layout.form.kind) {
    case 'integer':
      return (a, b) => +(values[a] > values[b]) - +(values[a] < values[b]);
    case 'text':
      return (a, b) => compareTexts(values[a], lengths[a], values[b], lengths[b]);
    default: {
      const compare = comparatorFor(type);
      return (a, b) => compare(valueOf(a) ?? 0, valueOf(b) ?? 0);
    }
  }
}

/** The fold that chooses the row of `min`, `max` or `any_value`. */
export function chooserOf({ name, args: [argument], spareRow }: WindowInputs): Parameters<typeof slidingFold<number>> {
  const [compare, nulls] = [rowComparator(argument), nullsOf(argument.column)];
  const sign = name === 'min' ? 1 : name === 'max' ? -1 : 0;
  return [
    (row) => (nulls?.[row] ? spareRow : row),
    (a, b) => (b === spareRow || (a !== spareRow && sign * compare(a, b) <= 0) ? a : b),
    spareRow,
  ];
}

function extreme(inputs: WindowInputs): WindowFunction {
  const [best, [rows]] = [slidingFold(...chooserOf(inputs)), inputs.output.lanes];
  return ({ first, count, frameStarts, frameEnds }) => {
    for (let i = 0; i < count; i++) rows[first + i] = best(frameStarts[i], frameEnds[i]);
  };
}

/** Starts an aggregate's definition, which is then given the numbers of rows. */
export function accumulatorOf({
  name,
  type,
  args,
  passes,
}: WindowInputs): () => { add(row: number): void; result(): Value } {
  const create = implementAggregate(
    name,
    args.map((argument) => argument.type),
    type,
  );
  return () => {
    const accumulator = create();
    return {
      add: (row) => void (passes(row) && accumulator.add(...args.map(({ valueOf }) => valueOf(row)))),
      result: () => accumulator.result(),
    };
  };
}

/** Any other aggregate. It starts again whenever the frame's start moves. */
export function byDefinition(inputs: WindowInputs): WindowFunction {
  const create = accumulatorOf(inputs);
  let accumulator = create();
  let [first, last] = [0, 0];
  return eachFrame(inputs, (start, frameEnd) => {
    const end = Math.max(start, frameEnd);
    if (start !== first || end < last) [accumulator, first, last] = [create(), start, start];
    while (last < end) accumulator.add(last++);
    return accumulator.result();
  });
}

/** These skip NULLs, and are given their filter as part of their argument. */
export const WINDOW_AGGREGATES = new Map<string, WindowDefinition>([
  ['count', { output: 'count', reads: 'frame', create: count }],
  ['sum', { output: 'value', reads: 'frame', create: sum }],
  ...['min', 'max', 'any_value'].map((name) => [name, { output: 'row', reads: 'frame', create: extreme }] as const),
]);
