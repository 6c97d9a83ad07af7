import type { Allocator } from '../../memory/arena.js';
import type { AccumulatorSpec } from '../../pipeline/program.js';
import type { Task } from '../../pipeline/task.js';
import { GroupedMoments } from './grouped-moments.js';
import { GroupedNumbers } from './grouped-numbers.js';
import { GroupedTexts } from './grouped-texts.js';
import { HeapCharge } from './heap-charge.js';
import { GroupedValues } from './grouped-values.js';

type Store = GroupedMoments | GroupedNumbers | GroupedTexts | GroupedValues;

function storeFor(spec: AccumulatorSpec, memory: Allocator, heap: HeapCharge): Store {
  switch (spec.kind) {
    case 'moments':
      return new GroupedMoments(spec, heap);
    case 'numbers':
      return new GroupedNumbers(spec, memory);
    case 'texts':
      return new GroupedTexts(spec, memory);
    case 'values':
      return new GroupedValues(spec, heap);
  }
}

/** The states of one task's aggregates that are not in its groups' records. Kernels call the stores by group number. */
export class Accumulators {
  readonly stores: readonly Store[];
  private readonly heap: HeapCharge;

  constructor(
    specs: readonly AccumulatorSpec[],
    readonly stride: number,
    task: Task,
  ) {
    this.heap = new HeapCharge(task.context.scratch);
    this.stores = specs.map((spec) => storeFor(spec, task.scratch, this.heap));
  }

  /** Forgets all groups. */
  clear(): void {
    this.heap.reset();
    for (const store of this.stores) store.clear();
  }
}
