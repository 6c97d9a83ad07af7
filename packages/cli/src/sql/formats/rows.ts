const PAGE_ROWS = 2048;

export type TextRow = readonly (string | null)[];

/** Reads the first `count` rows of a result a few at a time, so that they are never all JavaScript values at once. */
export function* pagesOf<Row>(count: number, read: (start: number, end: number) => Row[]): Iterable<Row[]> {
  for (let start = 0; start < count; start += PAGE_ROWS) yield read(start, Math.min(count, start + PAGE_ROWS));
}
