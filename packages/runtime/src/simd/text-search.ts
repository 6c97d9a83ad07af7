import type { Address } from '../memory/slabs.js';
import { LaneReader } from '../pipeline/lane-reader.js';
import { ELEMENTS, PLACE_FIELDS, TRANSFORMS } from '../pipeline/place.js';
import type { SearchAction } from '../pipeline/program.js';
import type { Task } from '../pipeline/task.js';
import { compileLike, matchLike, searchTerms } from '../values/like.js';
import { BYTES, F64, I32, STAGING_AT } from './heap.js';
import { STAGING_BYTES } from './heap-layout.js';
import { byteOfAddress, isReachable, reach } from './reach.js';
import { simd } from './simd.js';

const MAX_PATTERN_BYTES = 1024;
const MAX_STRETCH_BYTES = STAGING_BYTES - 64;
/** Reading this many bytes of other rows costs less than starting another search. */
const MAX_GAP_BYTES = 512;
const [ROW, LOOKUP] = [ELEMENTS.indexOf('row'), TRANSFORMS.indexOf('lookup')];

export function isSearchable(pattern: string): boolean {
  return Buffer.byteLength(pattern) <= MAX_PATTERN_BYTES && searchTerms(pattern) !== undefined;
}

/** Writes terms to the heap as `searchRows` reads them, and gives where. */
function holdTerms(terms: readonly Uint8Array[], task: Task): number {
  const list = task.reserve(8 * (terms.length + 1));
  terms.forEach((term, position) => {
    const at = task.reserve(8 * Math.ceil(term.length / 8));
    BYTES.set(term, at);
    I32.set([at, term.length], list / 4 + 2 * position);
  });
  I32[list / 4 + 2 * terms.length] = 0;
  return list;
}

/** Matches a pattern like `%a%b%` against a batch. Rows that lie close together are searched as one stretch. */
export class TextSearch {
  private readonly pattern: Int16Array;
  private readonly terms: number;
  private readonly addresses: LaneReader;
  private readonly lengths: LaneReader;

  constructor(
    private readonly action: SearchAction,
    private readonly task: Task,
  ) {
    this.pattern = compileLike(action.pattern);
    this.terms = holdTerms(searchTerms(action.pattern) ?? [], task);
    this.addresses = new LaneReader(action.addresses, task);
    this.lengths = new LaneReader(action.lengths, task);
  }

  run(count: number): void {
    if (this.searchCell(count)) return;
    this.addresses.load(count);
    this.lengths.load(count);
    for (let row = 0; row < count;) row = this.searchFrom(row, count);
  }

  /** A cell's own offsets say where its rows start and end. */
  private searchCell(count: number): boolean {
    const { task, action } = this;
    const [places, at] = [action.addresses.places, PLACE_FIELDS * task.segment];
    if (places?.[at] !== ROW || places[at + 1] !== LOOKUP) return false;
    const [offsets, text]: Address[] = [places[at + 3] + 4 * task.start, places[at + 4]];
    if (!isReachable(offsets) || !isReachable(text)) return false;
    const starts = byteOfAddress(offsets);
    simd().searchRows(byteOfAddress(text), starts, (starts + 4) | 0, task.byteOf(action.target), count, this.terms);
    return true;
  }

  /** Searches the stretch that starts at a row, and gives the row after it. */
  private searchFrom(first: number, count: number): number {
    const { task, action } = this;
    const [addresses, lengths] = [this.addresses.at >> 3, this.lengths.at >> 2];
    const [starts, ends, matches] = [
      task.indexOf(action.starts),
      task.indexOf(action.ends),
      task.indexOf(action.target),
    ];
    const start = F64[addresses + first];
    let end = start;
    let after = first;
    for (; after < count; after++) {
      const length = I32[lengths + after];
      const address = length === 0 ? end : F64[addresses + after];
      if (address < end || address > end + MAX_GAP_BYTES || address + length > start + MAX_STRETCH_BYTES) break;
      end = address + length;
      I32[starts + after] = address - start;
      I32[ends + after] = end - start;
    }
    if (after <= first + 2) {
      I32[matches + first] = matchLike(this.pattern, start, I32[lengths + first]);
      return first + 1;
    }
    const text = reach(start, end - start, STAGING_AT);
    simd().searchRows(text, 4 * (starts + first), 4 * (ends + first), 4 * (matches + first), after - first, this.terms);
    return after;
  }
}
