import type { Allocator } from '../../memory/arena.js';
import { float64At } from '../../memory/slabs.js';

const FIRST_CHUNK_ROWS = 64;
const MAX_CHUNK_ROWS = 2 ** 15;
const NO_DOUBLES = new Float64Array(0);

/** Rows of doubles that are appended as they come, and then put together by group, each group's in their order. */
export class GroupedRows {
  /** The latest chunk, in which each row has its group's number before it. Once put together, all rows. */
  doubles: Float64Array = NO_DOUBLES;
  protected groups = 0;
  /** These two are kept for the next groups. */
  private readonly chunks: Float64Array[] = [];
  private together: Float64Array = NO_DOUBLES;
  private usedChunks = 0;
  private used = 0;
  private starts: Int32Array | undefined;

  constructor(
    readonly width: number,
    private readonly memory: Allocator,
  ) {}

  /** Gives the place in `doubles` for the caller to write a new row at. */
  append(group: number): number {
    if (this.used === this.doubles.length) this.startChunk();
    const at = this.used;
    this.used += this.width + 1;
    if (group >= this.groups) this.groups = group + 1;
    this.doubles[at] = group;
    return at + 1;
  }

  /** The place in `doubles` of a group's first row. Its last ends where the next group starts. No row may follow. */
  startOf(group: number): number {
    return (this.starts ??= this.putTogether())[Math.min(group, this.groups)];
  }

  clear(): void {
    this.doubles = NO_DOUBLES;
    this.usedChunks = this.used = this.groups = 0;
    this.starts = undefined;
  }

  /** The rows as they were appended. */
  protected filledChunks(): Float64Array[] {
    const { chunks, usedChunks, used } = this;
    return chunks
      .slice(0, usedChunks)
      .map((chunk, index) => (index === usedChunks - 1 ? chunk.subarray(0, used) : chunk));
  }

  private allocate(length: number): Float64Array {
    return float64At(this.memory.allocate(8 * length), length);
  }

  private startChunk(): void {
    const rows = Math.min(MAX_CHUNK_ROWS, FIRST_CHUNK_ROWS * 2 ** this.usedChunks);
    this.doubles = this.chunks[this.usedChunks++] ??= this.allocate(rows * (this.width + 1));
    this.used = 0;
  }

  private putTogether(): Int32Array {
    const { width, groups } = this;
    const chunks = this.filledChunks();
    const length = chunks.reduce((sum, chunk) => sum + (chunk.length / (width + 1)) * width, 0);
    if (length > this.together.length) this.together = this.allocate(Math.max(length, 2 * this.together.length));
    const { together } = this;
    const starts = new Int32Array(groups + 2);
    for (const chunk of chunks)
      for (let at = 0; at < chunk.length; at += width + 1) starts[(chunk[at] | 0) + 2] += width;
    for (let group = 2; group < starts.length; group++) starts[group] += starts[group - 1];
    for (const chunk of chunks) {
      for (let at = 0; at < chunk.length; at += width + 1) {
        const start = (starts[(chunk[at] | 0) + 1] += width) - width;
        for (let field = 0; field < width; field++) together[start + field] = chunk[at + 1 + field];
      }
    }
    this.doubles = together;
    return starts;
  }
}
