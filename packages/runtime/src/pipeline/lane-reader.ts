import { reach } from '../simd/reach.js';
import type { LaneType } from '../values/form.js';
import { loadLane, plainShift } from './loaders.js';
import { ELEMENTS, PLACE_FIELDS } from './place.js';
import type { Vector } from './program.js';
import type { Task } from './task.js';

const ZERO = ELEMENTS.indexOf('zero');

/** A vector, or with `places` a lane of the source's whole batch, which needs the vector only if it must be copied. */
export interface TestedLane {
  readonly vector: Vector;
  readonly places?: Float64Array;
}

/** Finds a batch's values for a SIMD kernel, as narrow as they are stored. */
export class LaneReader {
  /** The byte at which they start. */
  at: number;
  /** Log2 of the bytes of each. */
  shift: number;
  private readonly places: Float64Array | undefined;
  private readonly type: LaneType;
  private readonly vectorByte: number;

  constructor(
    { vector, places }: TestedLane,
    private readonly task: Task,
  ) {
    this.places = places;
    this.type = vector.type;
    this.at = this.vectorByte = task.byteOf(vector);
    this.shift = vector.type === 'int32' ? 2 : 3;
  }

  /** Whether the batch's values are known to be zeros, as the flags of a cell with no NULL or deleted row are. */
  get isZero(): boolean {
    return this.places?.[PLACE_FIELDS * this.task.segment] === ZERO;
  }

  locate(count: number): void {
    const { places, task } = this;
    if (!places) return;
    const shift = plainShift(places, task.segment, this.type);
    if (shift < 0) return this.load(count);
    this.shift = shift;
    this.at = reach(
      places[PLACE_FIELDS * task.segment + 2] + task.start * (1 << shift),
      count << shift,
      this.vectorByte,
    );
  }

  /** Makes the located values as wide as the vector's. */
  widen(count: number): void {
    if (this.shift < 2) this.load(count);
  }

  /** Brings the values into the vector. */
  load(count: number): void {
    const { places } = this;
    if (!places) return;
    this.shift = this.type === 'int32' ? 2 : 3;
    this.at = this.vectorByte;
    loadLane(places, this.task, count, -1, this.vectorByte >> this.shift, this.type);
  }
}
