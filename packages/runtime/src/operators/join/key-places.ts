import { type Address, int32At } from '../../memory/slabs.js';
import { countBits } from '../../values/bits.js';

/* The loops that arrange a build side's rows by their keys. They are the same for every join, so none is generated. */

/** An Int32 for each row. A row whose number less `min` is from 0 to below `size` has that place, and any other none. */
export interface KeyPlaces {
  readonly numbers: Address;
  readonly rowCount: number;
  readonly min: number;
  readonly size: number;
}

/** Sets a bit for each place that a row has. The bitmap's words are `stride` Int32 apart, and start clear. */
export function markPlaces({ places, bitmap, stride }: { places: KeyPlaces; bitmap: Address; stride: number }): void {
  const { rowCount, min, size } = places;
  const [numbers, words] = [int32At(places.numbers, rowCount), int32At(bitmap, stride * Math.ceil(size / 32))];
  for (let row = 0; row < rowCount; row++) {
    const place = (numbers[row] - min) | 0;
    if (place >>> 0 < size) words[Math.imul(place >> 5, stride)] |= 1 << place;
  }
}

/**
 * Ranks number the places that are taken among many, without a hash and in their order. For each 32 places they have
 * two Int32: a bit for each that is taken, and how many earlier ones are.
 */
export function rankLength(size: number): number {
  return 2 * Math.ceil(size / 32);
}

/** Fills in ranks that start clear, and gives the number of places that are taken. */
export function rankPlaces({ places, ranks }: { places: KeyPlaces; ranks: Address }): number {
  markPlaces({ places, bitmap: ranks, stride: 2 });
  const words = int32At(ranks, rankLength(places.size));
  let taken = 0;
  for (let word = 0; word < words.length; word += 2) {
    words[word + 1] = taken;
    taken = (taken + countBits(words[word])) | 0;
  }
  return taken;
}

/** 1 more than the number of taken places before this one, or 0 if it is not taken. */
export function rankOf(ranks: Int32Array, place: number): number {
  const word = (place >> 5) << 1;
  const upToPlace = ranks[word] << ~place;
  return (ranks[word + 1] + countBits(upToPlace)) & (upToPlace >> 31);
}

export interface ChainTask {
  readonly places: KeyPlaces;
  /** With them, a row's slot is its place's rank. */
  readonly ranks: Address | undefined;
  readonly slots: number;
  readonly heads: Address;
  readonly next: Address;
  /** The task takes the places from `first` on, so that no two write to one chain. */
  readonly first: number;
  readonly count: number;
}

/** Puts each row at the head of its slot's chain, and gives whether any chain has got two. */
export function chainRows(task: ChainTask): boolean {
  const { places, first, count } = task;
  const { rowCount, min } = places;
  const [numbers, heads, next] = [
    int32At(places.numbers, rowCount),
    int32At(task.heads, task.slots),
    int32At(task.next, rowCount),
  ];
  const ranks = task.ranks === undefined ? undefined : int32At(task.ranks, rankLength(places.size));
  let previousRows = 0;
  for (let row = 0; row < rowCount; row++) {
    const place = (numbers[row] - min) | 0;
    if ((place - first) >>> 0 >= count) continue;
    const slot = ranks ? rankOf(ranks, place) : place;
    previousRows |= next[row] = heads[slot];
    heads[slot] = row + 1;
  }
  return previousRows !== 0;
}
