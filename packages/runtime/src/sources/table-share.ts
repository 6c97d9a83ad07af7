/**
 * What one partition of a plan reads of a table's lists of cells or splits. A plan may have a multiple of the table's
 * partitions. Each then reads a stretch of one list, which keeps that list's order.
 */
export function shareOf<Item>(
  lists: readonly (readonly Item[])[],
  partition: number,
  partitions: number,
  rowsOf: (item: Item) => number,
): readonly Item[] {
  if (lists.length === partitions) return lists[partition];
  const [list, stretch, stretches] = [
    lists[partition % lists.length],
    Math.floor(partition / lists.length),
    partitions / lists.length,
  ];
  const total = list.reduce((sum, item) => sum + rowsOf(item), 0);
  let before = 0;
  return list.filter((item) => {
    const start = before;
    before += rowsOf(item);
    return Math.floor((stretches * start) / Math.max(1, total)) === stretch;
  });
}
