import { PlanisphereError, type Value } from '@planisphere/cascades';
import type { LaneArray } from '../../values/lanes.js';
import type { WindowDefinition, WindowFunction, WindowInputs } from './definition.js';
import type { Batch } from './partitions.js';
import { byDefinition, WINDOW_AGGREGATES } from './window-aggregates.js';

export function positive(name: string, value: Value): number {
  if (Number(value) > 0) return Number(value);
  throw new PlanisphereError('INVALID_ARGUMENT', `The argument of ${name} must be greater than zero`);
}

function rowNumber({ first, count, starts }: Batch, results: LaneArray): void {
  for (let i = 0; i < count; i++) results[first + i] = first + i - starts[i] + 1;
}

function rank({ first, count, starts, groups, groupStarts }: Batch, results: LaneArray): void {
  for (let i = 0; i < count; i++) results[first + i] = groupStarts[groups[i]] - starts[i] + 1;
}

function denseRank({ first, count, groups, firstGroups }: Batch, results: LaneArray): void {
  for (let i = 0; i < count; i++) results[first + i] = groups[i] - firstGroups[i] + 1;
}

function counting(reads: WindowDefinition['reads'], write: typeof rank): WindowDefinition {
  return {
    output: 'count',
    reads,
    create:
      ({ output }) =>
      (batch) =>
        write(batch, output.lanes[0]),
  };
}

/** A share of the partition, from the numbers of rows before the row's peers, up to their last, and in all. */
function share(compute: (before: number, through: number, size: number) => number): WindowDefinition {
  const create =
    ({ write }: WindowInputs): WindowFunction =>
    ({ first, count, starts, ends, groups, groupStarts }) => {
      for (let i = 0; i < count; i++) {
        const start = starts[i];
        write(first + i, compute(groupStarts[groups[i]] - start, groupStarts[groups[i] + 1] - start, ends[i] - start));
      }
    };
  return { output: 'value', reads: 'peers', create };
}

function tileOf(index: number, rows: number, buckets: number): number {
  const size = Math.floor(rows / buckets);
  const larger = rows - size * buckets;
  return 1 + Math.floor(index < larger * (size + 1) ? index / (size + 1) : (index - larger) / size);
}

function ntile({ args: [{ valueOf }], write }: WindowInputs): WindowFunction {
  return ({ first, count, starts, ends }) => {
    for (let i = 0; i < count; i++) {
      const start = starts[i];
      const buckets = valueOf(start);
      write(
        first + i,
        buckets === null ? null : tileOf(first + i - start, ends[i] - start, positive('ntile', buckets)),
      );
    }
  };
}

function shifted(direction: number): WindowDefinition {
  const create =
    ({ args: [, { valueOf }], output, spareRow }: WindowInputs): WindowFunction =>
    ({ first, count, starts, ends }) => {
      const [rows] = output.lanes;
      for (let i = 0; i < count; i++) {
        const distance = valueOf(first + i);
        const row = typeof distance === 'number' ? first + i + direction * distance : -1;
        rows[first + i] = row >= starts[i] && row < ends[i] ? row : spareRow;
      }
    };
  return { output: 'row', reads: 'nothing', create };
}

/** A function that chooses a row of the frame, given the current row. */
function picking(
  chooser: (inputs: WindowInputs) => (start: number, end: number, row: number) => number,
): WindowDefinition {
  const create = (inputs: WindowInputs): WindowFunction => {
    const [choose, [rows]] = [chooser(inputs), inputs.output.lanes];
    return ({ first, count, frameStarts, frameEnds }) => {
      for (let i = 0; i < count; i++) {
        const row = choose(frameStarts[i], frameEnds[i], first + i);
        rows[first + i] = row >= frameStarts[i] && row < frameEnds[i] ? row : inputs.spareRow;
      }
    };
  };
  return { output: 'row', reads: 'frame', create };
}

const nthValue = picking(({ args: [, { valueOf }] }) => (start, end, row) => {
  const place = valueOf(row);
  return place === null ? end : start + positive('nth_value', place) - 1;
});

const DEFINITIONS = new Map<string, WindowDefinition>([
  ['row_number', counting('nothing', rowNumber)],
  ['rank', counting('peers', rank)],
  ['dense_rank', counting('peers', denseRank)],
  ['percent_rank', share((before, _, size) => before / Math.max(1, size - 1))],
  ['cume_dist', share((_, through, size) => through / size)],
  ['ntile', { output: 'value', reads: 'nothing', create: ntile }],
  ['lag', shifted(-1)],
  ['lead', shifted(1)],
  ['first_value', picking(() => (start) => start)],
  ['last_value', picking(() => (_, end) => end - 1)],
  ['nth_value', nthValue],
  ...WINDOW_AGGREGATES,
]);

export function hasWindowDefinition(name: string): boolean {
  return DEFINITIONS.has(name);
}

export function windowDefinition(name: string): WindowDefinition {
  return DEFINITIONS.get(name) ?? { output: 'value', reads: 'frame', create: byDefinition };
}
