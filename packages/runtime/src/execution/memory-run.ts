import type { RowBatch } from '../cells/column-data.js';
import { countMoved, partOf, routingOf } from '../operators/exchange.js';
import { applySort } from '../operators/sort/sort.js';
import { collect, collectInTurns } from '../pipeline/collect.js';
import { Pipeline } from '../pipeline/pipeline.js';
import type { Relation } from '../sources/relation.js';
import { sourceOfReads, sourceOfRelations } from '../sources/source.js';
import { copyBatches, copyOut } from './copy-out.js';
import { FragmentTask } from './fragment-task.js';
import { type Fragment, staysInPartition } from './fragments.js';
import type { Profile } from './profile.js';
import type { Query } from './query.js';
import { readsOf, type TaskInputs } from './task-inputs.js';

/** Runs a plan's tasks, one at a time and each on all threads, and keeps their outputs in shared memory. */
export class MemoryRun {
  /** By fragment and partition. */
  private readonly outputs: Relation[][];

  constructor(
    private readonly query: Query,
    private readonly fragments: readonly Fragment[],
  ) {
    this.outputs = fragments.map(() => []);
  }

  get profile(): Profile | undefined {
    return this.query.profile;
  }

  /** Its producers' tasks must have run. */
  async run(position: number, partition: number): Promise<void> {
    const { query } = this;
    const fragment = this.fragments[position];
    const output = await this.task(fragment, partition).store(fragment.root, [], (pipeline) =>
      collect(query, pipeline, fragment.columns, routingOf(pipeline, fragment, query.partitions)),
    );
    countMoved(query, fragment, partition, output);
    this.outputs[position][partition] = output;
  }

  /** Copies a task's output out of shared memory. */
  rows(position: number, partition: number): Promise<RowBatch[]> {
    return copyOut(this.query, this.outputs[position][partition]);
  }

  /** In place of `run` and `rows`. The task's last pipeline runs only as far as its rows are asked for. */
  async *stream(position: number, partition: number): AsyncGenerator<RowBatch> {
    const fragment = this.fragments[position];
    const pipeline = await this.task(fragment, partition).stream(fragment.root, []);
    for await (const turn of collectInTurns(this.query, pipeline, fragment.columns))
      yield* copyBatches(this.query, turn);
  }

  release(position: number, partition: number): void {
    this.query.release(this.outputs[position][partition]?.memory);
  }

  close(): void {
    this.query.close();
  }

  private task(fragment: Fragment, partition: number): FragmentTask {
    const { query, fragments, outputs } = this;
    const inputs: TaskInputs = {
      open(producer, reads) {
        const senders = staysInPartition(fragments[producer]) ? [outputs[producer][partition]] : outputs[producer];
        return sourceOfReads(
          senders.map((output) => partOf(output, partition)),
          reads,
        );
      },
      // The radix sort is stable and uses every thread, and so beats a merge.
      merge: (producer, columns, orderBy) =>
        inputs.sort(new Pipeline(inputs.open(producer, readsOf(columns)), query.uploads), columns, orderBy),
      concat: async (columns, fill) =>
        sourceOfRelations(await fill((arm, given) => collect(query, arm, given)), columns),
      sort: (...rest) => applySort(query, ...rest),
    };
    return new FragmentTask(query, fragment, partition, inputs);
  }
}
