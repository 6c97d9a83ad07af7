import type { ByteRange } from '../files/file-store.js';

/** A request takes about as long as this many more bytes do. */
const MAX_GAP_BYTES = 2 ** 16;
/** Longer stretches are fetched side by side. */
const MAX_MERGED_BYTES = 2 ** 24;

/** Fewer ranges, in order, such that each given one that is not empty lies within one of them. */
export function mergeRanges(ranges: readonly ByteRange[]): ByteRange[] {
  const merged: { offset: number; length: number }[] = [];
  for (const { offset, length } of ranges.filter((range) => range.length > 0).sort((a, b) => a.offset - b.offset)) {
    const last = merged.at(-1);
    const joins =
      last && offset <= last.offset + last.length + MAX_GAP_BYTES && offset + length - last.offset <= MAX_MERGED_BYTES;
    if (joins) last.length = Math.max(last.length, offset + length - last.offset);
    else merged.push({ offset, length });
  }
  return merged;
}
