import {
  addToMoments,
  mergeMoments,
  MOMENT_DOUBLES,
  readMoments,
  statisticOf,
  type Value,
} from '@planisphere/cascades';
import type { MomentsSpec } from '../../pipeline/program.js';
import type { HeapCharge } from './heap-charge.js';

/** The moments of each group, from which variances, correlations and regressions follow. */
export class GroupedMoments {
  private doubles: Float64Array = new Float64Array(0);
  private readonly statistics: readonly ReturnType<typeof statisticOf>[];

  constructor(
    { readers }: MomentsSpec,
    private readonly heap: HeapCharge,
  ) {
    this.statistics = readers.map(({ name, argumentTypes }) => statisticOf(name, argumentTypes));
  }

  add(group: number, y: number, x: number): void {
    const at = this.placeOf(group);
    addToMoments(this.doubles, at, y, x, 1);
  }

  merge(group: number, count: number, meanY: number, meanX: number, yy: number, xx: number, xy: number): void {
    const at = this.placeOf(group);
    mergeMoments(this.doubles, at, { count, meanY, meanX, yy, xx, xy });
  }

  /** One of the arguments that `merge` takes. */
  moment(group: number, position: number): number {
    const at = this.placeOf(group);
    return this.doubles[at + position];
  }

  result(group: number, reader: number): Value {
    const at = this.placeOf(group);
    return this.statistics[reader]?.(readMoments(this.doubles, at)) ?? null;
  }

  clear(): void {
    this.doubles = new Float64Array(0);
  }

  private placeOf(group: number): number {
    const at = group * MOMENT_DOUBLES;
    if (at >= this.doubles.length) this.grow(at + MOMENT_DOUBLES);
    return at;
  }

  private grow(atLeast: number): void {
    const length = Math.max(atLeast, 2 * this.doubles.length);
    this.heap.add(8 * (length - this.doubles.length));
    const grown = new Float64Array(length);
    grown.set(this.doubles);
    this.doubles = grown;
  }
}
