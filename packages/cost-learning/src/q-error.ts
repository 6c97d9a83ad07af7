/** The factor by which an estimate is off, in either direction. Fewer rows than 1 count as 1. */
export function qError(estimate: number, truth: number): number {
  return Math.max(estimate, truth, 1) / Math.max(Math.min(estimate, truth), 1);
}
