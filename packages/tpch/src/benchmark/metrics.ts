/** The metrics of the TPC-H specification, and the streams that it asks for. */

const HOUR_MILLISECONDS = 3_600_000;
/** In the power test, no query counts as faster than the slowest by more than this. */
const MAX_QUERY_RATIO = 1000;
/** From each of these scale factors on, the throughput test needs one more stream. */
const STREAM_STEPS = [10, 30, 100, 300, 1000];

/** The fewest query streams that the specification allows. */
export function leastStreams(scaleFactor: number): number {
  return 2 + STREAM_STEPS.filter((step) => scaleFactor >= step).length;
}

/** Power@Size: the scale factor, times how often the geometric mean of all the times fits in an hour. */
export function powerAtSize(queriesMs: readonly number[], refreshesMs: readonly number[], scaleFactor: number): number {
  const floor = Math.max(...queriesMs) / MAX_QUERY_RATIO;
  const times = [...queriesMs.map((ms) => Math.max(ms, floor)), ...refreshesMs];
  const meanLog = times.reduce((sum, ms) => sum + Math.log(ms), 0) / times.length;
  return (scaleFactor * HOUR_MILLISECONDS) / Math.exp(meanLog);
}

export function queriesPerHour(queries: number, elapsedMs: number): number {
  return (queries * HOUR_MILLISECONDS) / elapsedMs;
}

/** QphH@Size: the geometric mean of Power@Size and Throughput@Size. */
export function compositeMetric(power: number, throughput: number): number {
  return Math.sqrt(power * throughput);
}
