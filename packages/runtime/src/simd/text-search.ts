import { compileLike, matchLike, searchTerms } from '../values/like.js';
import { BYTES, F64, I32, STAGING_AT } from './heap.js';
import { STAGING_BYTES } from './heap-layout.js';
import { reach } from './reach.js';
import { simd } from './simd.js';

const MAX_TERM_BYTES = 1024;
const TEXT_BYTES = STAGING_BYTES - 2 * MAX_TERM_BYTES;
/** Reading this many bytes of other rows costs less than starting another search. */
const MAX_GAP_BYTES = 512;

export function isSearchable(pattern: string): boolean {
  return Buffer.byteLength(pattern) <= MAX_TERM_BYTES && searchTerms(pattern) !== undefined;
}

/**
 * Matches a pattern like `%a%b%` against a text vector. Rows that lie close together, as a scan's do, form one
 * stretch, and the search for the first term runs through it without stopping at each row.
 */
export class TextSearch {
  private readonly pattern: Int16Array;
  private readonly termBytes: Uint8Array;
  private readonly termLengths: readonly number[];
  private readonly find = simd().find;

  /** The three vectors are given by the index of their first element. */
  constructor(
    pattern: string,
    private readonly addresses: number,
    private readonly lengths: number,
    private readonly matches: number,
  ) {
    const terms = searchTerms(pattern) ?? [];
    this.pattern = compileLike(pattern);
    this.termBytes = Buffer.concat(terms);
    this.termLengths = terms.map((term) => term.length);
  }

  run(count: number): void {
    BYTES.set(this.termBytes, STAGING_AT);
    I32.fill(0, this.matches, this.matches + count);
    for (let row = 0; row < count;) row = this.searchFrom(row, count);
  }

  /** Searches the stretch that starts at a row, and gives the row after it. */
  private searchFrom(first: number, count: number): number {
    const { addresses, lengths } = this;
    const start = F64[addresses + first];
    let end = start;
    let after = first;
    for (; after < count; after++) {
      const length = I32[lengths + after];
      if (length === 0 && after > first) continue;
      const address = F64[addresses + after];
      if (address < end || address > end + MAX_GAP_BYTES || address + length > start + TEXT_BYTES) break;
      end = address + length;
    }
    if (after <= first + 2) {
      I32[this.matches + first] = matchLike(this.pattern, start, I32[lengths + first]);
      return first + 1;
    }
    const at = reach(start, end - start, STAGING_AT + MAX_TERM_BYTES);
    this.searchStretch(first, after, start, at, (end - start) | 0);
    return after;
  }

  /** The stretch of `bytes` from address `start` is at byte `at` for the kernels. Other places count from its start. */
  private searchStretch(first: number, after: number, start: number, at: number, bytes: number): void {
    const { addresses, lengths, termLengths, find } = this;
    let hit = -1;
    for (let row = first; row < after; row++) {
      const length = I32[lengths + row];
      if (length === 0) continue;
      const rowStart = (F64[addresses + row] - start) | 0;
      if (hit < rowStart) hit = find(at, rowStart, bytes - termLengths[0], STAGING_AT, termLengths[0]);
      if (hit < 0) return;
      if (hit + termLengths[0] <= rowStart + length)
        I32[this.matches + row] = this.hasLaterTerms(at, hit, rowStart + length);
    }
  }

  private hasLaterTerms(at: number, firstHit: number, end: number): number {
    const { termLengths } = this;
    let hit = firstHit;
    let term = STAGING_AT;
    for (let index = 1; index < termLengths.length && hit >= 0; index++) {
      term += termLengths[index - 1];
      hit = this.find(at, hit + termLengths[index - 1], end - termLengths[index], term, termLengths[index]);
    }
    return +(hit >= 0);
  }
}
