import {
  addIntegers,
  comparatorFor,
  type DataType,
  implementAggregate,
  type Integer,
  integerRange,
  outOfRange,
  PlanisphereError,
  type Value,
} from '@planisphere/cascades';
import { type Partition, slidingFold } from './frames.js';

/** Where a function is being computed. One object is moved from row to row. */
export interface Position {
  partition: Partition;
  row: number;
  /** Of peers, within the partition. */
  group: number;
  frameStart: number;
  frameEnd: number;
}

export interface WindowInputs {
  readonly name: string;
  readonly type: DataType;
  readonly argumentTypes: readonly DataType[];
  readonly args: readonly ((row: number) => Value)[];
  readonly passes: (row: number) => boolean;
}

export type WindowFunction = (position: Position) => Value;

/** What a function gives: a count of rows, the number of the row whose first argument is the result, or a value. */
export type WindowOutput = 'count' | 'row' | 'value';

interface Definition {
  readonly output: WindowOutput;
  /** What the result depends on, besides the rows. By default the frame alone. */
  readonly reads?: 'row' | 'both';
  readonly create: (inputs: WindowInputs) => WindowFunction;
}

const sizeOf = ({ start, end }: Partition): number => end - start;
const rankOf = ({ partition, group }: Position): number => partition.groupStarts[group] - partition.start + 1;
const within = (row: number, start: number, end: number): number | null => (row >= start && row < end ? row : null);

function positive(name: string, value: Value): number {
  if (Number(value) > 0) return Number(value);
  throw new PlanisphereError('INVALID_ARGUMENT', `The argument of ${name} must be greater than zero`);
}

function ntile({ args: [bucketsOf] }: WindowInputs): WindowFunction {
  return ({ partition, row }) => {
    if (bucketsOf(partition.start) === null) return null;
    const buckets = positive('ntile', bucketsOf(partition.start));
    const [size, larger, index] = [
      Math.floor(sizeOf(partition) / buckets),
      sizeOf(partition) % buckets,
      row - partition.start,
    ];
    return 1 + Math.floor(index < larger * (size + 1) ? index / (size + 1) : (index - larger) / size);
  };
}

function shifted(direction: number): Definition['create'] {
  return ({ args: [, distanceOf] }) =>
    ({ partition, row }) => {
      const distance = distanceOf(row);
      return distance === null ? null : within(row + direction * Number(distance), partition.start, partition.end);
    };
}

function nthValue({ args: [, placeOf] }: WindowInputs): WindowFunction {
  return ({ row, frameStart, frameEnd }) =>
    placeOf(row) === null ? null : within(frameStart + positive('nth_value', placeOf(row)) - 1, frameStart, frameEnd);
}

function overFrame<Item extends Value>(
  itemOf: (row: number) => Item,
  combine: (a: Item, b: Item) => Item,
  empty: Item,
): WindowFunction {
  const fold = slidingFold(itemOf, combine, empty);
  return ({ frameStart, frameEnd }) => fold(frameStart, frameEnd);
}

/** Combines two items that may be NULL. */
function skippingNull<Item>(combine: (a: Item, b: Item) => Item): (a: Item | null, b: Item | null) => Item | null {
  return (a, b) => (a === null || b === null ? (a ?? b) : combine(a, b));
}

function count({ args: [valueOf], passes }: WindowInputs): WindowFunction {
  return overFrame<number>(
    (row) => Number(passes(row) && valueOf?.(row) !== null),
    (a, b) => a + b,
    0,
  );
}

function extreme(sign: number): Definition['create'] {
  return ({ args: [valueOf], argumentTypes: [type], passes }) => {
    const compare = comparatorFor(type);
    const better = (a: number, b: number): number => (sign * compare(valueOf(a) ?? 0, valueOf(b) ?? 0) <= 0 ? a : b);
    return overFrame((row) => (passes(row) && valueOf(row) !== null ? row : null), skippingNull(better), null);
  };
}

function sum(inputs: WindowInputs): WindowFunction {
  const {
    args: [valueOf],
    type,
    passes,
  } = inputs;
  if (type.kind === 'interval') return byDefinition(inputs);
  const itemOf = (row: number): Integer | null => {
    const value = passes(row) ? valueOf(row) : null;
    return typeof value === 'number' || typeof value === 'bigint' ? value : null;
  };
  const add = type.kind === 'double' ? (a: Integer, b: Integer): Integer => Number(a) + Number(b) : addIntegers;
  const total = overFrame(itemOf, skippingNull(add), null);
  const [least, greatest] = integerRange(type);
  return (position) => {
    const value = total(position);
    if (typeof value === 'bigint' && (value < least || value > greatest)) throw outOfRange(type);
    return value;
  };
}

/** Any other aggregate. It starts again whenever the frame's start moves. */
function byDefinition({ name, type, argumentTypes, args, passes }: WindowInputs): WindowFunction {
  const create = implementAggregate(name, argumentTypes, type);
  let accumulator = create();
  let [first, last] = [0, 0];
  return ({ frameStart, frameEnd }) => {
    const end = Math.max(frameStart, frameEnd);
    if (frameStart !== first || end < last) [accumulator, first, last] = [create(), frameStart, frameStart];
    for (; last < end; last++) if (passes(last)) accumulator.add(...args.map((valueOf) => valueOf(last)));
    return accumulator.result();
  };
}

const ranking = (output: WindowOutput, compute: WindowFunction): Definition => ({
  output,
  reads: 'row',
  create: () => compute,
});
const picking = (compute: WindowFunction): Definition => ({ output: 'row', create: () => compute });

const DEFINITIONS = new Map<string, Definition>([
  ['row_number', ranking('count', ({ partition, row }) => row - partition.start + 1)],
  ['rank', ranking('count', rankOf)],
  ['dense_rank', ranking('count', ({ group }) => group + 1)],
  [
    'percent_rank',
    ranking('value', (position) => (rankOf(position) - 1) / Math.max(1, sizeOf(position.partition) - 1)),
  ],
  [
    'cume_dist',
    ranking(
      'value',
      ({ partition, group }) => (partition.groupStarts[group + 1] - partition.start) / sizeOf(partition),
    ),
  ],
  ['ntile', { output: 'value', reads: 'row', create: ntile }],
  ['lag', { output: 'row', reads: 'row', create: shifted(-1) }],
  ['lead', { output: 'row', reads: 'row', create: shifted(1) }],
  ['first_value', picking(({ frameStart, frameEnd }) => within(frameStart, frameStart, frameEnd))],
  ['last_value', picking(({ frameStart, frameEnd }) => within(frameEnd - 1, frameStart, frameEnd))],
  ['nth_value', { output: 'row', reads: 'both', create: nthValue }],
  ['count', { output: 'count', create: count }],
  ['sum', { output: 'value', create: sum }],
  ['min', { output: 'row', create: extreme(1) }],
  ['max', { output: 'row', create: extreme(-1) }],
  ['any_value', { output: 'row', create: extreme(0) }],
]);

export function hasWindowDefinition(name: string): boolean {
  return DEFINITIONS.has(name);
}

export function windowDefinition(name: string): Definition {
  return DEFINITIONS.get(name) ?? { output: 'value', create: byDefinition };
}
