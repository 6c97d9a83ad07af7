import { implementCall, implementCast, PlanisphereError } from '@planisphere/cascades';
import { kernelFor } from '../codegen/kernel-cache.js';
import { kernelLibrary, wideResult } from '../codegen/kernel-library.js';
import { SLOT_BYTES, WasmCall } from '../codegen/wasm/wasm-kernel.js';
import { Pages } from '../memory/pages.js';
import { type Address, int32At } from '../memory/slabs.js';
import { RESERVES_AT, MAX_BATCH_ROWS, VECTORS_AT } from '../simd/heap.js';
import { RESERVE_BYTES } from '../simd/heap-layout.js';
import { byteOfAddress, isReachable, reach } from '../simd/reach.js';
import { laneAt } from '../sources/relation.js';
import { TextThreshold, Threshold } from '../stages/threshold.js';
import type { JobContext } from '../threads/job.js';
import { laneBytes } from '../values/form.js';
import { TextReader, TextWriter } from '../values/text.js';
import type { Binding, Kernel, PipelineTask, Vector } from './program.js';

/** SIMD kernels overrun by up to this many rows. */
const SPARE_ROWS = 64;
const MIN_BATCH_ROWS = 8;
const FIRST_TEXT_PAGE_BYTES = 16 * 1024;

/** Takes batches from the stage before it. */
export interface Consumer {
  push(count: number): void;
  endMorsel?(): void;
  finish?(): void;
}

export type BoundKernel = (count: number, state: object) => number;

function tooLarge(): PlanisphereError {
  return new PlanisphereError('LIMIT_EXCEEDED', 'The query carries too many columns through too many steps');
}

/** One thread's run of a pipeline: where its vectors lie, and where in the source it is. */
export class Task {
  readonly batchRows: number;
  readonly counts: Float64Array;
  readonly progress: Int32Array;
  /** Lasts until the pipeline's output is assembled. */
  readonly scratch: Pages;
  morsel = 0;
  segment = 0;
  /** The segment's row at which the source's current batch starts. */
  start = 0;
  /** The rows in the source's current batch. */
  sourceRows = 0;
  /** Set when no more of the current morsel is wanted. */
  satisfied = false;
  private readonly vectorBytes: number[] = [];
  private readonly lastingTexts: TextWriter;
  private readonly scriptedRows: number;
  private reservedTo = RESERVES_AT;

  constructor(
    { program, progress }: PipelineTask,
    readonly context: JobContext,
  ) {
    const rowBytes = program.vectors.reduce((sum, { type }) => sum + laneBytes(type), 1);
    const fittingRows = Math.floor((RESERVES_AT - VECTORS_AT) / rowBytes) - SPARE_ROWS;
    this.batchRows = Math.min(MAX_BATCH_ROWS, fittingRows & -MIN_BATCH_ROWS);
    if (this.batchRows <= 0) throw tooLarge();
    let next = VECTORS_AT;
    for (const { type } of program.vectors) {
      this.vectorBytes.push(next);
      next += (this.batchRows + SPARE_ROWS) * laneBytes(type);
    }
    this.scriptedRows = program.scriptedRows;
    this.counts = new Float64Array(program.counters);
    this.progress = int32At(progress, 2);
    this.scratch = new Pages(context.scratch, context.scratchPageBytes);
    this.lastingTexts = new TextWriter(new Pages(context, FIRST_TEXT_PAGE_BYTES));
  }

  byteOf(vector: Vector): number {
    return this.vectorBytes[vector.id];
  }

  /** The index of a vector's first element in the heap's view of its type. */
  indexOf(vector: Vector): number {
    return this.vectorBytes[vector.id] >> (vector.type === 'int32' ? 2 : 3);
  }

  /** Gives the byte at which kernels find a bitmap, for as long as the task runs. */
  holdBitmap(address: Address, bytes: number): number {
    return isReachable(address) ? byteOfAddress(address) : reach(address, bytes, this.reserve(bytes));
  }

  bind({ source, bindings }: Kernel): BoundKernel {
    const kernel = kernelFor(source);
    // Every kernel's list is made the same kind of array, whatever it holds, so that V8 does not deoptimize on it.
    const bound: unknown[] = [this];
    bindings.forEach((binding, position) => (bound[position] = this.resolve(binding)));
    const batchTexts = bound.find(
      (value): value is TextWriter => value instanceof TextWriter && value !== this.lastingTexts,
    );
    const readers = bound.filter((value) => value instanceof TextReader);
    let call: WasmCall | undefined;
    return (count, state) => {
      if (kernel.isDue(count, this.scriptedRows)) kernel.translate({ bound, state, library: kernelLibrary() });
      if (!call && kernel.translated) {
        const frame = this.reserve(SLOT_BYTES * kernel.translated.slots.length);
        call = new WasmCall(kernel.translated, { bound, state, library: kernelLibrary() }, frame);
      }
      const result = call ? call.run(count, state) : -1;
      if (result >= 0) return result;
      for (const reader of readers) reader.forget();
      batchTexts?.pages.reset();
      return kernel.script(count, bound, state);
    };
  }

  /** Takes a multiple of 8 bytes of the heap, for as long as the task runs. */
  reserve(bytes: number): number {
    this.reservedTo += bytes;
    if (this.reservedTo > RESERVES_AT + RESERVE_BYTES) throw tooLarge();
    return this.reservedTo - bytes;
  }

  private resolve(binding: Binding): unknown {
    switch (binding.kind) {
      case 'value':
        return binding.value;
      case 'vector':
        return this.indexOf(binding.vector);
      case 'array':
        return laneAt(binding.type, binding.address, binding.length);
      case 'call':
        return implementCall(binding.name, binding.argumentTypes, binding.type).run;
      case 'cast':
        return implementCast(binding.from, binding.to);
      case 'textWriter':
        return binding.lifetime === 'query'
          ? this.lastingTexts
          : new TextWriter(new Pages(this.scratch, FIRST_TEXT_PAGE_BYTES));
      case 'wideResult':
        return wideResult(binding.type);
      case 'textReader':
        return new TextReader();
      case 'threshold':
        return new Threshold(binding.count);
      case 'textThreshold':
        return new TextThreshold(binding.count, binding.sign);
    }
  }
}
