import { PlanisphereError } from '@planisphere/cascades';
import type { HeapCharge } from './heap-charge.js';

const MAX_DOUBLES = 2 ** 30;

/** Rows of doubles that are appended as they come, and then put together by group, each group's in their order. */
export class GroupedRows {
  /** Until the rows are put together, each has its group's number before it. */
  doubles: Float64Array = new Float64Array(0);
  private used = 0;
  private groups = 0;
  private starts: Int32Array | undefined;

  constructor(
    readonly width: number,
    private readonly heap: HeapCharge,
  ) {}

  /** Gives the place in `doubles` for the caller to write a new row at. */
  append(group: number): number {
    const at = this.used;
    this.used += this.width + 1;
    if (this.used > this.doubles.length) this.grow();
    if (group >= this.groups) this.groups = group + 1;
    this.doubles[at] = group;
    return at + 1;
  }

  /** The place in `doubles` of a group's first row. Its last ends where the next group starts. No row may follow. */
  startOf(group: number): number {
    return (this.starts ??= this.putTogether())[Math.min(group, this.groups)];
  }

  clear(): void {
    this.doubles = new Float64Array(0);
    this.used = this.groups = 0;
    this.starts = undefined;
  }

  private grow(): void {
    if (this.used > MAX_DOUBLES) {
      const most = Math.floor(MAX_DOUBLES / (this.width + 1)).toLocaleString('en-US');
      throw new PlanisphereError('LIMIT_EXCEEDED', `An aggregate that keeps its values takes at most ${most} rows`);
    }
    this.doubles = this.heap.grow(this.doubles, this.used);
  }

  private putTogether(): Int32Array {
    const { doubles, used, width, groups } = this;
    const starts = new Int32Array(groups + 2);
    for (let at = 0; at < used; at += width + 1) starts[(doubles[at] | 0) + 2] += width;
    for (let group = 2; group < starts.length; group++) starts[group] += starts[group - 1];
    const together = this.heap.grow(new Float64Array(0), starts[groups + 1]);
    for (let at = 0; at < used; at += width + 1) {
      const cursor = (doubles[at] | 0) + 1;
      for (let field = 1; field <= width; field++) together[starts[cursor]++] = doubles[at + field];
    }
    this.doubles = together;
    return starts;
  }
}
