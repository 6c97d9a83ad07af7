import { F64, I32 } from '../simd/heap.js';
import { maskSelector } from '../simd/mask.js';
import { simd } from '../simd/simd.js';
import { TextSearch } from '../simd/text-search.js';
import { Aggregator } from '../stages/aggregator.js';
import { Collector } from '../stages/collector.js';
import { Expander } from '../stages/expander.js';
import type { JobContext } from '../threads/job.js';
import { LaneReader } from './lane-reader.js';
import { fetcher, gatherer, loadLane } from './loaders.js';
import type { Action, PipelineTask, Stage, Step, TaskResult } from './program.js';
import { type Consumer, Task } from './task.js';

type BoundAction = (count: number) => void;

const NOWHERE: Consumer = { push: () => {} };

function bindAction(action: Action, task: Task): BoundAction {
  if (action.kind === 'compute') {
    const kernel = task.bind(action.kernel);
    return (count) => void kernel(count, task);
  }
  if (action.kind === 'count') return (count) => void (task.counts[action.counter] += count);
  const [target, { type }] = [task.indexOf(action.target), action.target];
  if (action.kind === 'search') {
    const search = new TextSearch(action, task);
    return (count) => search.run(count);
  }
  if (action.kind === 'clear') {
    const [values, nulls] = [type === 'int32' ? I32 : F64, task.indexOf(action.nulls)];
    return (count) => {
      for (let row = 0; row < count; row++) values[target + row] *= 1 - I32[nulls + row];
    };
  }
  if (action.kind === 'spread') {
    const spread = action.values.vector.type === 'int32' ? simd().spreadInt32 : simd().spreadFloat64;
    const [values, dropped] = [new LaneReader(action.values, task), 32 - action.bits];
    return (count) => {
      values.locate(count);
      values.widen(count);
      spread(values.at, 4 * target, count, dropped);
    };
  }
  const index = action.index ? task.indexOf(action.index) : -1;
  if (action.kind === 'load') {
    const { places, onlyDrops } = action;
    return (count) => loadLane(places, task, count, onlyDrops && count === task.sourceRows ? -1 : index, target, type);
  }
  if (action.kind === 'fetch') return fetcher(action.address, type, index, target);
  return gatherer(task.byteOf(action.source), type, index, target);
}

function selector(select: (count: number, task: Task) => number, task: Task, next: Consumer): Consumer {
  return {
    push: (count) => {
      const selected = select(count, task);
      if (selected > 0) next.push(selected);
    },
  };
}

function bindStep(step: Step, task: Task, next: Consumer): Consumer {
  switch (step.kind) {
    case 'mask':
      return selector(maskSelector(step.test, step.mask, step.selection, task), task, next);
    case 'select':
      return selector(task.bind(step.kernel), task, next);
    case 'expand':
      return new Expander(task.bind(step.kernel), task, next);
    case 'aggregate':
      return new Aggregator(step, task, next);
    case 'collect':
      return new Collector(step, task);
    case 'discard':
      return NOWHERE;
  }
}

class BoundStage implements Consumer {
  readonly step: Consumer;
  private readonly actions: readonly BoundAction[];

  constructor(stage: Stage, task: Task, next: Consumer) {
    this.actions = stage.actions.map((action) => bindAction(action, task));
    this.step = bindStep(stage.step, task, next);
  }

  push(count: number): void {
    for (const action of this.actions) action(count);
    this.step.push(count);
  }
}

/** A program's stages, ready to run on this thread. */
export class BoundPipeline {
  readonly task: Task;
  private readonly stages: BoundStage[] = [];
  private readonly collector: Collector | undefined;
  private readonly morselCount: number;

  constructor(argument: PipelineTask, context: JobContext) {
    const { stages } = this;
    this.task = new Task(argument, context);
    for (const stage of argument.program.stages.toReversed())
      stages.unshift(new BoundStage(stage, this.task, stages[0] ?? NOWHERE));
    const last = stages[stages.length - 1].step;
    this.collector = last instanceof Collector ? last : undefined;
    this.morselCount = argument.morsels.starts.length - 1;
  }

  /** Sets `task.morsel`, unless none is left or wanted. */
  takeMorsel(): boolean {
    if (this.collector?.hasEnough()) return false;
    const morsel = Atomics.add(this.task.progress, 0, 1);
    if (morsel < this.morselCount) this.task.morsel = morsel;
    return morsel < this.morselCount;
  }

  /** Pushes some rows of a segment through the stages, a batch at a time. */
  scan(segment: number, first: number, end: number): void {
    const { task, stages } = this;
    task.segment = segment | 0;
    for (let start = first; start < end && !task.satisfied; start += task.batchRows) {
      task.context.checkCancelled();
      task.start = start < 2 ** 31 ? start | 0 : start;
      task.sourceRows = Math.min(task.batchRows, end - start) | 0;
      stages[0].push(task.sourceRows);
    }
  }

  endMorsel(): void {
    for (const { step } of this.stages) step.endMorsel?.();
  }

  finish(): TaskResult {
    for (const { step } of this.stages) step.finish?.();
    return { counts: this.task.counts, collected: this.collector?.result() };
  }
}

/** Takes morsels until none is left. */
export function runPipelineTask(argument: PipelineTask, context: JobContext): TaskResult {
  const { pieces, starts } = argument.morsels;
  const pipeline = new BoundPipeline(argument, context);
  const { task } = pipeline;
  while (pipeline.takeMorsel()) {
    for (let piece = starts[task.morsel]; piece < starts[task.morsel + 1]; piece++)
      pipeline.scan(pieces[3 * piece], pieces[3 * piece + 1], pieces[3 * piece + 2]);
    pipeline.endMorsel();
    if (argument.goesOn?.() === false) break;
  }
  return pipeline.finish();
}
