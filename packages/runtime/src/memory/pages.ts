import type { Allocator } from './arena.js';
import type { Address } from './slabs.js';

const MAX_PAGE_BYTES = 16 * 2 ** 20;
/** Past this size, what the last page leaves unused matters more than asking for another. */
const SMALL_PAGE_BYTES = 2 ** 17;

/** Cuts small pieces from pages that grow, because a worker must ask the main thread for each block. */
export class Pages {
  private next: Address = 0;
  private remaining = 0;
  private page: Address = 0;
  private pageBytes = 0;

  constructor(
    private readonly source: Allocator,
    private nextPageBytes: number,
  ) {}

  /** Aligned to 8 bytes. */
  allocate(bytes: number): Address {
    const padding = this.remaining & 7;
    this.next += padding;
    this.remaining -= padding;
    return this.allocateUnaligned(Math.ceil(bytes / 8) * 8);
  }

  allocateUnaligned(bytes: number): Address {
    if (bytes > this.remaining) this.addPage(bytes);
    const address = this.next;
    this.next += bytes;
    this.remaining -= bytes;
    return address;
  }

  /** Whether the next unaligned piece would follow one of this page that ends at `end`. */
  canExtend(end: Address, bytes: number): boolean {
    return end === this.next && end > this.page && bytes <= this.remaining;
  }

  /** Takes back the end of the latest piece. */
  giveBack(bytes: number): void {
    this.next -= bytes;
    this.remaining += bytes;
  }

  /** Declares all pieces dead. The latest page is used again, and pages grow until one is enough. */
  reset(): void {
    this.next = this.page;
    this.remaining = this.pageBytes;
    if (this.pageBytes >= MAX_PAGE_BYTES) this.nextPageBytes = 2 * this.pageBytes;
  }

  private addPage(atLeast: number): void {
    this.pageBytes = Math.max(Math.ceil(atLeast / 8) * 8, this.nextPageBytes);
    this.page = this.next = this.source.allocate(this.pageBytes);
    this.remaining = this.pageBytes;
    this.nextPageBytes = Math.min(MAX_PAGE_BYTES, this.nextPageBytes * (this.nextPageBytes < SMALL_PAGE_BYTES ? 4 : 2));
  }
}
