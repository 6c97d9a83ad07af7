import type { MemoryNeed } from './admission.js';

const MAX_FORECASTS = 1000;
/** Threads share work out differently each time. */
const MARGIN = 1.125;

interface Measurement {
  readonly estimate: number;
  readonly peak: number;
}

/** Corrects the optimizer's estimates of memory by what the latest queries really held. */
export class MemoryForecasts {
  /** The least recently measured is first. */
  private readonly measurements = new Map<string, Measurement>();

  /** If the estimate has changed since the last run, as with other parameters or more rows, the need follows it. */
  needOf(key: string, estimate: number): MemoryNeed {
    const last = this.measurements.get(key);
    if (!last) return { bytes: estimate, isMeasured: false };
    const expected =
      estimate > last.estimate ? last.peak + estimate - last.estimate : (last.peak * estimate) / last.estimate;
    return { bytes: Math.ceil(MARGIN * expected), isMeasured: estimate <= 2 * last.estimate };
  }

  /** Gives whether it changes the need by much. The estimate must be above 0. */
  record(key: string, estimate: number, peak: number): boolean {
    const { bytes, isMeasured } = this.needOf(key, estimate);
    const { measurements } = this;
    measurements.delete(key);
    measurements.set(key, { estimate, peak });
    if (measurements.size > MAX_FORECASTS) measurements.delete(measurements.keys().next().value ?? key);
    return !isMeasured || peak > bytes || 2 * peak < bytes;
  }
}
