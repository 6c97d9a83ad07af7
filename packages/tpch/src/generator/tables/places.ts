import type { RowBatch } from '@planisphere/database';
import { coded, numbers, type RowRange } from '../row-range.js';
import { NATIONS, REGION_OF_NATION, REGIONS } from '../word-lists.js';

export function regionRows(rows: RowRange): RowBatch {
  const keys = rows.groupNumbers().map((row) => row - 1);
  return rows.batch([numbers(keys), coded(keys, REGIONS), rows.comments(1500869201, 28, 115)]);
}

export function nationRows(rows: RowRange): RowBatch {
  const keys = rows.groupNumbers().map((row) => row - 1);
  const regions = keys.map((key) => REGION_OF_NATION[key]);
  return rows.batch([numbers(keys), coded(keys, NATIONS), numbers(regions), rows.comments(606179079, 28, 115)]);
}
