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
import type { Action, Morsels, PipelineTask, Stage, Step, TaskResult } from './program.js';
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
    const search = new TextSearch(action.pattern, task.indexOf(action.addresses), task.indexOf(action.lengths), target);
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
  if (action.kind === 'load') return (count) => loadLane(action.places, task, count, index, target, type);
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

function scanMorsel({ pieces, starts }: Morsels, task: Task, first: Consumer): void {
  for (let piece = starts[task.morsel]; piece < starts[task.morsel + 1]; piece++) {
    const end = pieces[3 * piece + 2];
    task.segment = pieces[3 * piece] | 0;
    for (let start = pieces[3 * piece + 1]; start < end && !task.satisfied; start += task.batchRows) {
      task.context.checkCancelled();
      task.start = start < 2 ** 31 ? start | 0 : start;
      task.sourceRows = Math.min(task.batchRows, end - start) | 0;
      first.push(task.sourceRows);
    }
  }
}

/** For a task that has so far taken every morsel itself. The first moments are slow, and say little of the rest. */
function patienceTest({ morsels, patience }: PipelineTask, task: Task): () => boolean {
  if (patience === undefined) return () => false;
  const started = performance.now();
  return () => {
    const elapsed = performance.now() - started;
    const remaining = (elapsed * (morsels.starts.length - 2 - task.morsel)) / (task.morsel + 1);
    return elapsed > patience / 4 && remaining > patience;
  };
}

/** Takes morsels until none is left, and pushes their rows through the stages a batch at a time. */
export function runPipelineTask(argument: PipelineTask, context: JobContext): TaskResult {
  const { program, morsels } = argument;
  const task = new Task(argument, context);
  const stages: BoundStage[] = [];
  for (const stage of program.stages.toReversed()) stages.unshift(new BoundStage(stage, task, stages[0] ?? NOWHERE));
  const last = stages[stages.length - 1].step;
  const collector = last instanceof Collector ? last : undefined;
  const outOfPatience = patienceTest(argument, task);
  while (!collector?.hasEnough()) {
    const morsel = Atomics.add(task.progress, 0, 1);
    if (morsel >= morsels.starts.length - 1) break;
    task.morsel = morsel;
    scanMorsel(morsels, task, stages[0]);
    for (const { step } of stages) step.endMorsel?.();
    if (outOfPatience()) break;
  }
  for (const { step } of stages) step.finish?.();
  return { counts: task.counts, collected: collector?.result() };
}
