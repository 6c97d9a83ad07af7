import { type Address, bytesAt, clear, int32At } from '../../memory/slabs.js';
import type { JobContext } from '../../threads/job.js';
import { intervalDays, intervalMicros } from '../../values/interval.js';
import type { LaneArray, LaneColumn } from '../../values/lanes.js';
import { equalTexts } from '../../values/text.js';

export const BATCH_ROWS = 1024;
const [NEW_GROUP, NEW_PARTITION] = [1, 2];

/** Some consecutive rows, from `first`. The arrays say where each of them stands. */
export class Batch {
  first = 0;
  count = 0;
  /** The row's partition. */
  readonly starts = new Int32Array(BATCH_ROWS);
  readonly ends = new Int32Array(BATCH_ROWS);
  /** The row's group of peers, and its partition's first. */
  readonly groups = new Int32Array(BATCH_ROWS);
  readonly firstGroups = new Int32Array(BATCH_ROWS);
  /** For the function being computed. A frame that ends before it starts is empty. */
  readonly frameStarts = new Int32Array(BATCH_ROWS);
  readonly frameEnds = new Int32Array(BATCH_ROWS);

  /** `groupStarts` has the first row of each group, and last the row after them all. */
  constructor(readonly groupStarts: Int32Array) {}
}

function markLane(lane: LaneArray, marks: Uint8Array, first: number, mark: number): void {
  for (let i = 0, previous = lane[first - 1]; i < marks.length; i++) {
    const value = lane[first + i];
    // NaN equals NaN.
    marks[i] |= mark & -(+(value !== previous) & +(value === value || previous === previous));
    previous = value;
  }
}

function markTexts([addresses, lengths]: readonly LaneArray[], marks: Uint8Array, first: number, mark: number): void {
  for (let i = 0, row = first; i < marks.length; i++, row++) {
    if (marks[i] === 0 && !equalTexts(addresses[row - 1], lengths[row - 1], addresses[row], lengths[row]))
      marks[i] = mark;
  }
}

function markIntervals(
  [months, days, micros]: readonly LaneArray[],
  marks: Uint8Array,
  first: number,
  mark: number,
): void {
  const daysOf = (row: number): number => intervalDays(months[row], days[row], micros[row]);
  for (let i = 0, row = first; i < marks.length; i++, row++) {
    if (daysOf(row - 1) !== daysOf(row) || intervalMicros(micros[row - 1]) !== intervalMicros(micros[row]))
      marks[i] |= mark;
  }
}

/** Marks each row from `first`, which is not 0, that differs from the row before it. */
function markChanges(keys: readonly LaneColumn[], marks: Uint8Array, first: number, mark: number): void {
  for (const { layout, lanes } of keys) {
    const { kind } = layout.form;
    if (kind === 'text') markTexts(lanes, marks, first, mark);
    else if (kind === 'interval') markIntervals(lanes, marks, first, mark);
    const plainLanes =
      kind === 'text' || kind === 'interval' ? lanes.slice(lanes.length - Number(layout.nullable)) : lanes;
    for (const lane of plainLanes) markLane(lane, marks, first, mark);
  }
}

/** The first row from `from` on that starts a partition, or else `limit`. */
export function nextPartition(keys: readonly LaneColumn[], from: number, limit: number): number {
  if (from === 0) return 0;
  for (let first = from; first < limit; first += BATCH_ROWS) {
    const marks = new Uint8Array(Math.min(BATCH_ROWS, limit - first));
    markChanges(keys, marks, first, NEW_PARTITION);
    if (marks.includes(NEW_PARTITION)) return first + marks.indexOf(NEW_PARTITION);
  }
  return limit;
}

/** Walks a stretch of whole partitions, a batch at a time. */
export class Partitions {
  readonly batch: Batch;
  /** One for each row, and one for the row after them. */
  private readonly marks: Uint8Array;
  private partitionStart = 0;
  private partitionEnd: number;
  private group = -1;
  private firstGroup = 0;

  constructor(
    partitionBy: readonly LaneColumn[],
    orderBy: readonly LaneColumn[],
    private readonly start: number,
    private readonly end: number,
    context: JobContext,
  ) {
    const size = end - start;
    const groupsAt: Address = context.scratch.allocate(5 * size + 32);
    const marksAt = groupsAt + 8 * Math.ceil((size + 2) / 2);
    clear(marksAt, size + 1);
    const marks = (this.marks = bytesAt(marksAt, size + 1));
    for (let i = 1; i < size; i += BATCH_ROWS) {
      const part = marks.subarray(i, Math.min(size, i + BATCH_ROWS));
      markChanges(partitionBy, part, start + i, NEW_PARTITION);
      markChanges(orderBy, part, start + i, NEW_GROUP);
      context.checkCancelled();
    }
    marks[0] = marks[size] = NEW_PARTITION;
    this.batch = new Batch(listMarked(marks, start, int32At(groupsAt, size + 2)));
    this.batch.first = this.partitionEnd = start;
  }

  /** Moves the batch on, and says whether it has rows. */
  advance(): boolean {
    const { batch, marks, start } = this;
    const { starts, ends, groups, firstGroups } = batch;
    const first = (batch.first += batch.count);
    const count = (batch.count = Math.min(BATCH_ROWS, this.end - first));
    let { partitionStart, partitionEnd, group, firstGroup } = this;
    for (let i = 0, row = first; i < count; i++, row++) {
      group += +(marks[row - start] !== 0);
      if (row === partitionEnd) {
        partitionStart = partitionEnd++;
        firstGroup = group;
        while (marks[partitionEnd - start] < NEW_PARTITION) partitionEnd++;
      }
      starts[i] = partitionStart;
      ends[i] = partitionEnd;
      groups[i] = group;
      firstGroups[i] = firstGroup;
    }
    Object.assign(this, { partitionStart, partitionEnd, group, firstGroup });
    return count > 0;
  }
}

function listMarked(marks: Uint8Array, first: number, rows: Int32Array): Int32Array {
  let count = 0;
  for (let i = 0; i < marks.length; i++) {
    rows[count] = first + i;
    count += +(marks[i] !== 0);
  }
  return rows.subarray(0, count);
}
