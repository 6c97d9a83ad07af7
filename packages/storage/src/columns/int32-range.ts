/** Without a branch: a value outside the range sets the sign of its distance from one end or the other. */
function signsOutside(values: Int32Array, low: number, high: number): number {
  let signs = 0;
  let row = 0;
  for (; row + 4 <= values.length; row += 4) {
    signs |= (values[row] - low) | (high - values[row]) | (values[row + 1] - low) | (high - values[row + 1]);
    signs |= (values[row + 2] - low) | (high - values[row + 2]) | (values[row + 3] - low) | (high - values[row + 3]);
  }
  for (; row < values.length; row++) signs |= (values[row] - low) | (high - values[row]);
  return signs;
}

/** Whether every value is from `min` to `max`. */
export function areWithin(values: Int32Array, min: number, max: number): boolean {
  const [low, high] = [Math.max(Math.ceil(min), -(2 ** 31)), Math.min(Math.floor(max), 2 ** 31 - 1)];
  if (low > high) return values.length === 0;
  if (high - low < 2 ** 31) return signsOutside(values, low | 0, high | 0) >= 0;
  return high - low === 2 ** 32 - 1 || values.every((value) => value >= low && value <= high);
}
