/** The bytes of a bitmap with a bit for each row. */
export function bitmapBytes(rowCount: number): number {
  return (rowCount + 7) >> 3;
}

/** Whether a row's bit is set, in the layout of `validity` and `live`. */
export function hasBit(bitmap: Uint8Array, row: number): boolean {
  return (bitmap[row >> 3] & (1 << (row & 7))) !== 0;
}

/** A bitmap of the rows whose flag is `wanted`. */
export function bitmapOf(flags: ArrayLike<number>, wanted: number, rowCount: number): Uint8Array {
  const bitmap = new Uint8Array(bitmapBytes(rowCount));
  for (let row = 0; row < rowCount; row++) if (flags[row] === wanted) bitmap[row >> 3] |= 1 << (row & 7);
  return bitmap;
}
