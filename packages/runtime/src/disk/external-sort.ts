import { type Column, compileOrder, type SortKey } from '@planisphere/cascades';
import { rowCountOf } from '../cells/batches.js';
import { valueReader } from '../cells/column-values.js';
import type { Query } from '../execution/query.js';
import { readsOf } from '../execution/task-inputs.js';
import { applySort, dropBeaten, endOf, type Slice } from '../operators/sort/sort.js';
import { Pipeline } from '../pipeline/pipeline.js';
import type { Chunk } from './chunk-file.js';
import { groupChunks, sliceChunks, sourceOfChunks } from './chunk-source.js';
import type { WriteOptions } from './write-chunks.js';

/** Of the memory limit, for the rows that are sorted at once. Collecting and sorting them takes a few times as much. */
const SORTED_SHARE = 1 / 8;
/** What a row takes in the sort's own arrays. */
const SORT_BYTES_A_ROW = 16;

export type SpoolOptions = Pick<WriteOptions, 'sorted' | 'enoughRows'>;

/** Writes a pipeline's rows to a new temporary file. */
type Spool = (pipeline: Pipeline, options: SpoolOptions) => Promise<Chunk[]>;

/** Sorts more rows than fit in memory, by sorting a part at a time. */
export class ExternalSort {
  constructor(
    private readonly query: Query,
    private readonly columns: readonly Column[],
    private readonly orderBy: readonly SortKey[],
    private readonly slice: Slice,
    private readonly spool: Spool,
  ) {}

  async sort(pipeline: Pipeline): Promise<Pipeline> {
    if (this.orderBy.length === 0) return this.merge([await this.spool(pipeline, { enoughRows: endOf(this.slice) })]);
    dropBeaten(pipeline, this.orderBy[0], endOf(this.slice));
    const groups = this.fitting(await this.spool(pipeline, {}));
    if (groups.length <= 1) return this.sortInMemory(groups.flat(), this.slice);
    const runs: Chunk[][] = [];
    for (const group of groups) runs.push(await this.sortToFile(group, { offset: 0, count: endOf(this.slice) }));
    return this.merge(runs);
  }

  /**
   * Takes the chunks of sorted runs in the order of their first rows. Of those taken, only the last of each run can
   * hold a row that belongs after one not yet taken. So each round holds back that many of its greatest rows.
   */
  async merge(runs: readonly (readonly Chunk[])[]): Promise<Pipeline> {
    if (runs.length === 1) return this.read(sliceChunks(runs[0], this.slice));
    if (this.fitting(runs.flat()).length <= 1) return this.sortInMemory(runs.flat(), this.slice);
    const taken = new Set<Chunk>();
    const merged: Chunk[] = [];
    let heldBack: Chunk[] = [];
    for (const group of this.fitting(this.byFirstRow(runs.flat()))) {
      for (const chunk of group) taken.add(chunk);
      const sorted = await this.sortToFile([...heldBack, ...group]);
      const unsure = rowCountOf(runs.flatMap((run) => run.findLast((chunk) => taken.has(chunk)) ?? []));
      let end = sorted.length;
      for (let rows = 0; rows < unsure && end > 0;) rows += sorted[--end].rowCount;
      heldBack = sorted.splice(end);
      merged.push(...sorted);
    }
    return this.read(sliceChunks([...merged, ...heldBack], this.slice));
  }

  private fitting(chunks: readonly Chunk[]): Chunk[][] {
    const room = SORTED_SHARE * this.query.roomBytes;
    return groupChunks(chunks, ({ length, rowCount }) => (length + SORT_BYTES_A_ROW * rowCount) / room);
  }

  private byFirstRow(chunks: readonly Chunk[]): Chunk[] {
    const { columns, orderBy } = this;
    const keys = orderBy.map(({ column }) => column);
    const positions = keys.map((key) => columns.findIndex(({ id }) => id === key.id));
    const keyed = chunks.map((chunk) => ({
      chunk,
      row: positions.map((position) =>
        chunk.head ? valueReader(chunk.head.columns[position], columns[position].type, 1)(0) : null,
      ),
    }));
    const compare = compileOrder(orderBy, keys);
    return keyed.sort((left, right) => compare(left.row, right.row)).map(({ chunk }) => chunk);
  }

  private read(chunks: readonly Chunk[]): Pipeline {
    return new Pipeline(sourceOfChunks(this.query, chunks, readsOf(this.columns)), this.query.uploads);
  }

  private sortInMemory(chunks: readonly Chunk[], slice?: Slice): Promise<Pipeline> {
    return applySort(this.query, this.read(chunks), this.columns, this.orderBy, slice);
  }

  private async sortToFile(chunks: readonly Chunk[], slice?: Slice): Promise<Chunk[]> {
    const text = this.query.newArena();
    const run = await this.query.allocatingIn(text, async () =>
      this.spool(await this.sortInMemory(chunks, slice), { sorted: true }),
    );
    this.query.release(text);
    return run;
  }
}
