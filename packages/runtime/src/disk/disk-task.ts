import { appendFileSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import type { Column, SortKey, SourceColumn } from '@planisphere/cascades';
import { FragmentTask } from '../execution/fragment-task.js';
import type { Fragment } from '../execution/fragments.js';
import type { Query } from '../execution/query.js';
import { type ArmSink, readsOf, type TaskInputs } from '../execution/task-inputs.js';
import { countMoved, routingOf } from '../operators/exchange.js';
import { ALL_ROWS, applySort, endOf, type Slice } from '../operators/sort/sort.js';
import type { Pipeline } from '../pipeline/pipeline.js';
import type { Source } from '../sources/source.js';
import { type Chunk, chunksOf, footerOf } from './chunk-file.js';
import { sourceOfChunks } from './chunk-source.js';
import { ExternalSort, type SpoolOptions } from './external-sort.js';
import { writeChunks } from './write-chunks.js';

export interface TaskFiles {
  /** For each fragment that the task reads, the files that its tasks left for this one, in the order of those tasks. */
  readonly inputs: ReadonlyMap<number, readonly string[]>;
  /** An empty folder. The rows for partition `p`, or with 0 for all, go to the file named `p`, unless there are none. */
  readonly folder: string;
  /** Is told of the bytes that are written, and stops the task if it throws. */
  readonly onWrite?: ((bytes: number, purpose: 'output' | 'spool') => void) | undefined;
}

/** A task whose inputs and output are files, of which it holds only a few chunks at a time. */
export class DiskTask implements TaskInputs {
  private readonly spools: string[] = [];

  constructor(
    private readonly query: Query,
    private readonly files: TaskFiles,
  ) {}

  /** Gives the size of each file of the output. */
  async run(fragment: Fragment, partition: number): Promise<number[]> {
    const { query, files } = this;
    const { feeds, root, columns } = fragment;
    const length = feeds?.operator === 'Hash' ? query.partitions : 1;
    const paths = Array.from({ length }, (_, part) => join(files.folder, String(part)));
    const written = await new FragmentTask(query, fragment, partition, this).store(root, [], (pipeline) =>
      writeChunks(query, pipeline, columns, paths, {
        ...routingOf(pipeline, fragment, query.partitions),
        sorted: feeds?.operator === 'Gather' && feeds.orderBy.length > 0,
        onTurn(rows, bytes) {
          countMoved(query, fragment, partition, rows);
          files.onWrite?.(bytes, 'output');
        },
      }),
    );
    await Promise.all(this.spools.map((path) => rm(path, { force: true })));
    return written.map(finishFile);
  }

  open(producer: number, reads: readonly SourceColumn[]): Source {
    return sourceOfChunks(this.query, this.runsOf(producer).flat(), reads);
  }

  merge(producer: number, columns: readonly Column[], orderBy: readonly SortKey[]): Promise<Pipeline> {
    return this.sorter(columns, orderBy, ALL_ROWS).merge(this.runsOf(producer));
  }

  async concat(columns: readonly Column[], fill: (sink: ArmSink<Chunk[]>) => Promise<Chunk[][]>): Promise<Source> {
    const arms = await fill((arm, given) => this.spool(arm, given));
    return sourceOfChunks(this.query, arms.flat(), readsOf(columns));
  }

  sort(
    pipeline: Pipeline,
    columns: readonly Column[],
    orderBy: readonly SortKey[],
    slice = ALL_ROWS,
  ): Promise<Pipeline> {
    const heldRows = Math.min(pipeline.rowBound, orderBy.length === 0 ? endOf(slice) : Infinity);
    return heldRows <= this.query.safeRows
      ? applySort(this.query, pipeline, columns, orderBy, slice)
      : this.sorter(columns, orderBy, slice).sort(pipeline);
  }

  private runsOf(producer: number): Chunk[][] {
    return (this.files.inputs.get(producer) ?? []).map(chunksOf);
  }

  private sorter(columns: readonly Column[], orderBy: readonly SortKey[], slice: Slice): ExternalSort {
    const spool = (pipeline: Pipeline, options: SpoolOptions): Promise<Chunk[]> =>
      this.spool(pipeline, columns, options);
    return new ExternalSort(this.query, columns, orderBy, slice, spool);
  }

  /** Writes rows to a file that lasts as long as the task. */
  private async spool(pipeline: Pipeline, columns: readonly Column[], options?: SpoolOptions): Promise<Chunk[]> {
    const { query, files, spools } = this;
    const path = join(files.folder, `spool-${spools.length}`);
    spools.push(path);
    const onTurn = (_: unknown, bytes: number): void => files.onWrite?.(bytes, 'spool');
    return (await writeChunks(query, pipeline, columns, [path], { ...options, onTurn }))[0];
  }
}

function finishFile(chunks: readonly Chunk[]): number {
  const last = chunks.at(-1);
  if (!last) return 0;
  const footer = footerOf(chunks);
  appendFileSync(last.path, footer);
  return last.offset + last.length + footer.length;
}
