import { mixBits } from '../tables/row-hashes.js';
import { liveRowCount, presentRows, type StoredCell } from '../tables/stored-cell.js';

/** For each cell, the rows of it that are in a sample. */
export type SampledRows = readonly Int32Array[];

/** Cuts the live rows into `size` equal stretches and picks one at random from each: the same one every time. */
export function chooseSample(cells: readonly StoredCell[], size: number): SampledRows {
  const total = liveRowCount(cells);
  const stride = total / size;
  const pick = (stretch: number): number => {
    const start = Math.floor(stretch * stride);
    const end = Math.min(total, Math.floor((stretch + 1) * stride));
    return start + Math.floor(((mixBits(stretch + 1) >>> 0) / 2 ** 32) * (end - start));
  };
  let [stretch, passed] = [0, 0];
  return cells.map((stored) => {
    if (size >= total) return presentRows(stored).slice();
    const live = stored.live === undefined ? undefined : presentRows(stored);
    const rows: number[] = [];
    for (; stretch < size; stretch++) {
      const place = pick(stretch) - passed;
      if (place >= stored.liveRows) break;
      rows.push(live ? live[place] : place);
    }
    passed += stored.liveRows;
    return new Int32Array(rows);
  });
}

/** The numbers below `count` in a random order: the same one every time. */
export function shuffledRows(count: number): Int32Array {
  const rows = new Int32Array(count);
  for (let row = 0; row < count; row++) {
    const place = (mixBits(~row) >>> 0) % (row + 1);
    rows[row] = rows[place];
    rows[place] = row;
  }
  return rows;
}
