import { constantValue } from '../scalar/constant.js';
import type { Constant } from '../scalar/scalar.js';
import type { DataType } from '../types/data-type.js';
import { comparatorFor } from '../types/order.js';
import type { Value } from '../types/value.js';
import type { TablePartitioning, UserPartition } from './table.js';

/** A stretch of values that all lie in one user partition. An end that is absent is unbounded. */
export interface ValueSpan {
  readonly partition: string;
  readonly min?: Value | undefined;
  readonly max?: Value | undefined;
  readonly excludesMin?: boolean;
  readonly excludesMax?: boolean;
}

type Compare = (left: Value, right: Value) => number;

const maps = new WeakMap<TablePartitioning, PartitionMap>();

function boundValue(bound: Constant | undefined): Value | undefined {
  return bound && constantValue(bound);
}

function compareUpperBounds(left: Constant | undefined, right: Constant | undefined, compare: Compare): number {
  return left && right ? compare(constantValue(left), constantValue(right)) : Number(!left) - Number(!right);
}

function rangeSpans(partitions: readonly UserPartition[], compare: Compare): ValueSpan[] {
  const ranges = partitions
    .flatMap((partition) => (partition.kind === 'below' || partition.kind === 'between' ? partition : []))
    .sort((left, right) => compareUpperBounds(left.to, right.to, compare));
  return ranges.map((range, index) => ({
    partition: range.name,
    min: boundValue(range.kind === 'between' ? range.from : ranges[index - 1]?.to),
    max: boundValue(range.to),
    excludesMax: true,
  }));
}

function listSpans(partitions: readonly UserPartition[], compare: Compare): ValueSpan[] {
  return partitions
    .flatMap((partition) =>
      (partition.kind === 'list' ? partition.values : [])
        .map(constantValue)
        .flatMap((value) => (value === null ? [] : { partition: partition.name, min: value, max: value })),
    )
    .sort((left, right) => compare(left.min, right.min));
}

/** The spans, and those that give `partition` the values between and around them. */
function withGapsFilled(spans: readonly ValueSpan[], partition: string, compare: Compare): ValueSpan[] {
  const gap = (before: ValueSpan | undefined, after: ValueSpan | undefined): ValueSpan[] => {
    if ((before && before.max === undefined) || (after && after.min === undefined)) return [];
    const [min, max] = [before?.max, after?.min];
    if (min !== undefined && max !== undefined && compare(min, max) >= 0) return [];
    return [{ partition, min, max, excludesMin: !before?.excludesMax, excludesMax: true }];
  };
  return [...spans.flatMap((span, index) => [...gap(spans[index - 1], span), span]), ...gap(spans.at(-1), undefined)];
}

/** Which user partition each value of the partition column lies in. It routes rows, and prunes scans. */
export class PartitionMap {
  /** Ascending. They overlap only in a definition that the binder refuses. */
  readonly spans: readonly ValueSpan[];
  /** NULL lies where it is listed, or else in the default partition, or else above all values, as it sorts. */
  readonly partitionOfNull: string | undefined;
  private readonly compare: Compare;

  private constructor({ method, partitions }: TablePartitioning, type: DataType) {
    const compare = (this.compare = comparatorFor(type));
    const stated = method === 'range' ? rangeSpans(partitions, compare) : listSpans(partitions, compare);
    const fallback = partitions.find(({ kind }) => kind === 'default')?.name;
    const listsNull = (partition: UserPartition): boolean =>
      partition.kind === 'list' && partition.values.some(({ literal }) => literal === null);
    this.spans = fallback === undefined ? stated : withGapsFilled(stated, fallback, compare);
    this.partitionOfNull =
      partitions.find(listsNull)?.name ?? fallback ?? stated.find(({ max }) => max === undefined)?.partition;
  }

  /** `type` is that of the partition column. */
  static of(partitioning: TablePartitioning, type: DataType): PartitionMap {
    const map = maps.get(partitioning) ?? new PartitionMap(partitioning, type);
    maps.set(partitioning, map);
    return map;
  }

  partitionOf(value: Value): string | undefined {
    if (value === null) return this.partitionOfNull;
    const { spans } = this;
    let [low, high] = [0, spans.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (this.endsBefore(spans[middle], value)) low = middle + 1;
      else high = middle;
    }
    return low < spans.length && !this.startsAfter(spans[low], value) ? spans[low].partition : undefined;
  }

  /** Two partitions that claim the same value, if there are any. */
  findOverlap(): [string, string] | undefined {
    const index = this.spans.findIndex((span, next) => next > 0 && this.overlap(this.spans[next - 1], span));
    return index < 0 ? undefined : [this.spans[index - 1].partition, this.spans[index].partition];
  }

  private overlap(first: ValueSpan, second: ValueSpan): boolean {
    if (first.max === undefined || second.min === undefined) return true;
    if (
      second.max !== undefined &&
      this.compare(first.max, second.max) === 0 &&
      first.excludesMax &&
      second.excludesMax
    )
      return true;
    return !second.excludesMin && !this.endsBefore(first, second.min);
  }

  private endsBefore({ max, excludesMax }: ValueSpan, value: Value): boolean {
    if (max === undefined) return false;
    const order = this.compare(max, value);
    return order < 0 || (order === 0 && excludesMax === true);
  }

  private startsAfter({ min, excludesMin }: ValueSpan, value: Value): boolean {
    if (min === undefined) return false;
    const order = this.compare(min, value);
    return order > 0 || (order === 0 && excludesMin === true);
  }
}
