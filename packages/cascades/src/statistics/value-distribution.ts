import type { ColumnStatistics } from '../catalog/statistics.js';
import type { DataType } from '../types/data-type.js';
import { comparatorFor } from '../types/order.js';
import { fromPublicValue } from '../types/public-value.js';
import type { Operation, Value } from '../types/value.js';

/** How one column's values are spread: its most common values, and a histogram of the rest. Shares are of all rows. */
export class ValueDistribution {
  readonly common = new Map<Value, number>();
  /** Ascending bounds of equally filled buckets. */
  readonly bounds: readonly Value[];
  /** The share of the rows that are neither NULL nor among the most common. */
  readonly restShare: number;
  readonly topShare: number = 0;
  private readonly rareValueShare: number;
  private readonly compare: Operation<number>;

  constructor(statistics: ColumnStatistics, type: DataType, distinct: number) {
    const { mostCommon = [], histogram = [], min, max, nullFraction = 0 } = statistics;
    let restShare = 1 - nullFraction;
    for (const { value, fraction } of mostCommon) {
      this.common.set(fromPublicValue(value, type), fraction);
      this.topShare = Math.max(this.topShare, fraction);
      restShare -= fraction;
    }
    const bounds = histogram.length > 1 ? histogram : min === undefined || max === undefined ? [] : [min, max];
    this.bounds = bounds.map((bound) => fromPublicValue(bound, type));
    this.restShare = Math.max(restShare, 0);
    this.rareValueShare = this.restShare / Math.max(distinct - mostCommon.length, 1);
    this.compare = comparatorFor(type);
  }

  /** Whether anything is known of where the values lie. */
  get isOrdered(): boolean {
    return this.bounds.length > 0 || this.restShare < 0.5;
  }

  /** The average over all rows, with NULL as zero. It is only meaningful for numbers. */
  get mean(): number {
    let mean = 0;
    for (const [value, share] of this.common) mean += Number(value) * share;
    for (const bound of this.bounds) mean += (Number(bound) * this.restShare) / this.bounds.length;
    return mean;
  }

  shareEqualTo(value: Value): number {
    return this.common.get(value) ?? (this.isOutside(value) ? 0 : this.rareValueShare);
  }

  shareBelow(value: Value, inclusive: boolean): number {
    let share = this.histogramPosition(value) * Math.max(this.restShare - this.rareValueShare, 0);
    for (const [common, fraction] of this.common) if (this.compare(common, value) < 0) share += fraction;
    if (this.bounds.length > 0 && this.compare(value, this.bounds[this.bounds.length - 1]) > 0) {
      share += this.rareValueShare;
    }
    return inclusive ? share + this.shareEqualTo(value) : share;
  }

  private isOutside(value: Value): boolean {
    const { bounds, compare } = this;
    return bounds.length > 0 && (compare(value, bounds[0]) < 0 || compare(value, bounds[bounds.length - 1]) > 0);
  }

  /** From 0 at the first bound to 1 at the last. */
  private histogramPosition(value: Value): number {
    const { bounds } = this;
    if (bounds.length === 0) return 0.5;
    let below = 0;
    for (let above = bounds.length; below < above;) {
      const middle = (below + above) >> 1;
      if (this.compare(bounds[middle], value) < 0) below = middle + 1;
      else above = middle;
    }
    if (below === 0) return 0;
    if (below === bounds.length) return 1;
    return (below - 1 + positionInBucket(value, bounds[below - 1], bounds[below])) / (bounds.length - 1);
  }
}

function positionInBucket(value: Value, low: Value, high: Value): number {
  if (typeof value !== 'number' && typeof value !== 'bigint') return 0.5;
  const position = (Number(value) - Number(low)) / (Number(high) - Number(low));
  return Number.isFinite(position) ? position : 0.5;
}
