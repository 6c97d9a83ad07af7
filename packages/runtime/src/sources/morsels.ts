import { numberAt } from '../pipeline/place.js';
import type { Morsels } from '../pipeline/program.js';
import { type Piece, rowsIn, type SourceColumn } from './source.js';

const USUAL_MORSEL_ROWS = 65_536;
const MAX_MORSELS = 8192;
const MORSELS_A_THREAD = 8;

export function packMorsels(morsels: readonly (readonly Piece[])[]): Morsels {
  const starts = new Int32Array(morsels.length + 1);
  morsels.forEach((pieces, morsel) => (starts[morsel + 1] = starts[morsel] + pieces.length));
  const packed = new Float64Array(3 * starts[morsels.length]);
  let at = 0;
  for (const pieces of morsels) {
    for (const { segment, start, end } of pieces) {
      packed[at++] = segment;
      packed[at++] = start;
      packed[at++] = end;
    }
  }
  return { pieces: packed, starts };
}

/** Small enough that threads finish together. `fanOut` bounds the rows that one source row becomes. */
export function cutPieces(pieces: readonly Piece[], threads: number, fanOut: number, mostRows = Infinity): Piece[] {
  const rows = rowsIn(pieces);
  const evenShare = Math.max(Math.ceil(rows / (MORSELS_A_THREAD * threads)), Math.ceil(2048 / fanOut));
  const size = Math.max(Math.min(USUAL_MORSEL_ROWS, mostRows, evenShare), Math.ceil(rows / MAX_MORSELS), 1);
  const cut: Piece[] = [];
  for (const { segment, start, end } of pieces) {
    for (let first = start; first < end; first += size)
      cut.push({ segment, start: first, end: Math.min(end, first + size) });
  }
  return cut;
}

/** Moves the cuts between pieces so that rows with one value of a sorted column are all in one morsel. */
export function alignPieces(pieces: readonly Piece[], column: SourceColumn): Piece[][] {
  const valueAt = (segment: number, row: number): number => numberAt(column.segments[segment].lanes[0], row);
  const morsels: Piece[][] = [];
  let last = NaN;
  for (const { segment, start, end } of pieces) {
    let [split, high] = [start, end];
    while (split < high) {
      const middle = Math.floor((split + high) / 2);
      if (valueAt(segment, middle) === last) split = middle + 1;
      else high = middle;
    }
    if (split > start) morsels[morsels.length - 1].push({ segment, start, end: split });
    if (split < end) morsels.push([{ segment, start: split, end }]);
    last = valueAt(segment, end - 1);
  }
  return morsels;
}

/** A few rows from each of many evenly spread places. */
export function samplePieces(pieces: readonly Piece[], places: number, rowsAPlace: number): Piece[] {
  return Array.from({ length: places }, (_, place) => {
    const position = ((place + 0.5) / places) * pieces.length;
    const { segment, start, end } = pieces[Math.floor(position)];
    const first = start + Math.floor((position % 1) * (end - start));
    return { segment, start: first, end: Math.min(end, first + rowsAPlace) };
  });
}
