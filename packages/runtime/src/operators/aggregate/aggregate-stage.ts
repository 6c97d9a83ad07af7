import type { AggregateCall, Column } from '@planisphere/cascades';
import { KernelBuilder } from '../../codegen/kernel-builder.js';
import { flag, isTrue, type Operand, unless } from '../../codegen/operand.js';
import type { Scope } from '../../expressions/scope.js';
import type { Pipeline } from '../../pipeline/pipeline.js';
import type { AccumulatorSpec, AggregateStep, Kernel, Vector } from '../../pipeline/program.js';
import { accumulate } from './accumulate.js';
import { addField, findGroups, HASH_LAYOUT, readField, recordLane, RecordLayout } from './group-lookup.js';
import { nativeState, type Result, type Update } from './states.js';

export interface AggregateStage {
  readonly keys: readonly Column[];
  readonly aggregates: readonly AggregateCall[];
  /** Whether equal keys are next to each other. */
  readonly inRuns: boolean;
  /** Whether each group's rows are all in one morsel. If not, a group may come out more than once. */
  readonly complete: boolean;
  /** Holds the hash of keys that include text. A stage that is not complete gives it for its groups too. */
  readonly hash?: Column;
}

/** Compiles the kernel that adds each row to its group's states. */
class StateUpdates {
  readonly results = new Map<AggregateCall, Result>();
  readonly accumulators: AccumulatorSpec[] = [];
  private readonly scope: Scope;

  /** Without `groups` there is one record, which the loop keeps in variables. */
  constructor(
    private readonly pipeline: Pipeline,
    private readonly record: RecordLayout,
    private readonly groups: Vector | undefined,
  ) {
    this.scope = pipeline.scope('updateStates');
  }

  compile(aggregates: readonly AggregateCall[]): Kernel {
    const { groups, record, pipeline, scope } = this;
    const { kernel } = scope;
    kernel.line('const { records } = state;');
    const loadStates = kernel.gap();
    kernel.eachRow(() => {
      kernel.line(`const at = ${groups ? kernel.element(groups) : '0'};`);
      this.update(
        aggregates.filter(({ filter }) => !filter),
        false,
      );
      for (const call of aggregates)
        if (call.filter) kernel.when(isTrue(pipeline.emit(scope, call.filter)), () => this.update([call], true));
    });
    const held = groups ? [] : Array.from({ length: record.stride - 1 }, (_, offset) => offset + 1);
    loadStates(() => held.forEach((offset) => kernel.line(`let held${offset} = records[${offset}];`)));
    for (const offset of held) kernel.line(`records[${offset}] = held${offset};`);
    return kernel.finish();
  }

  /** All arguments are computed before any state is written, so that V8 can share their common parts. */
  private update(calls: readonly AggregateCall[], filtered: boolean): void {
    const { pipeline, scope } = this;
    const byNullFlag = new Map<string | undefined, [AggregateCall, Operand][]>();
    for (const call of calls) {
      const inputs = [...call.args, ...(call.orderBy ?? []).map(({ column }) => column)];
      const values = inputs.map((input) => pipeline.emit(scope, input));
      if (!nativeState(call)) this.results.set(call, accumulate(scope.kernel, this.accumulators, call, values));
      else
        byNullFlag.set(values[0]?.isNull, [
          ...(byNullFlag.get(values[0]?.isNull) ?? []),
          [call, values[0] ?? flag('1')],
        ]);
    }
    for (const [isNull, members] of byNullFlag) {
      scope.kernel.when(unless(isNull), () =>
        this.updateNative(members, filtered || isNull !== undefined || !this.groups),
      );
    }
  }

  private updateNative(members: readonly [AggregateCall, Operand][], mayBeEmpty: boolean): void {
    const { record, groups } = this;
    const { kernel } = this.scope;
    const lane = (offset: number): string => (groups ? recordLane(offset) : `held${offset}`);
    let counted: number | undefined;
    const counter = (): number => (counted ??= record.add(1)[0]);
    const update: Update = { kernel, record, rowBound: this.pipeline.rowBound, mayBeEmpty, lane, counter };
    for (const [call, value] of members) {
      const result = nativeState(call)?.(update, { ...value, isNull: undefined }, call);
      if (result) this.results.set(call, result);
    }
    if (counted !== undefined) kernel.line(`${lane(counted)} += 1;`);
  }
}

/** Adds a stage that groups rows, after which the pipeline's rows are the groups. Gives the most that a task has. */
export function addAggregateStage(
  pipeline: Pipeline,
  { keys, aggregates, inRuns, complete, hash }: AggregateStage,
): number {
  const record = new RecordLayout();
  const fields = keys.map((key) => addField(record, pipeline.columns.layoutOf(key.id)));
  const groups = keys.length > 0 ? pipeline.vector('int32') : undefined;
  const kind = inRuns ? 'runs' : complete ? 'records' : 'partial';
  const grouping = groups && findGroups(pipeline, keys, fields, { kind, vector: groups }, hash);
  const updates = new StateUpdates(pipeline, record, groups);
  const update = aggregates.length > 0 ? [updates.compile(aggregates)] : [];
  const { stride } = record;

  const emit = new KernelBuilder('emitGroups', pipeline.uploads);
  emit.line('const { records, emitFrom } = state;');
  const outputs = emit.eachRow(() => {
    emit.line(`const at = (emitFrom + Math.imul(i, ${emit.number('stride', stride)})) | 0;`);
    const hashField = { layout: HASH_LAYOUT, offsets: [0] };
    return [
      ...(hash && !complete ? [[hash, pipeline.store(emit, readField(emit, hashField))] as const] : []),
      ...keys.map((key, position) => [key, pipeline.store(emit, readField(emit, fields[position]))] as const),
      ...[...updates.results].map(([call, result]) => [call.column, pipeline.store(emit, result(emit))] as const),
    ];
  });

  const lookup = grouping?.lookup ?? { kind: 'only' };
  const partialFlush: AggregateStep['flush'] = lookup.kind === 'hashed' ? 'full' : 'never';
  pipeline.addStep({
    kind: 'aggregate',
    lookup,
    stride,
    flush: complete && grouping ? 'morsel' : partialFlush,
    kernels: [...(grouping ? [grouping.finish(stride)] : []), ...update],
    emit: emit.finish(),
    accumulators: updates.accumulators,
  });
  for (const [column, vectors] of outputs) pipeline.columns.addVectors(column.id, vectors);
  for (const id of pipeline.sortedColumns.keys())
    if (!complete || !keys.some((key) => key.id === id)) pipeline.sortedColumns.delete(id);
  if (lookup.kind === 'only') pipeline.rowBound = 1;
  else if (lookup.kind === 'dense' && complete) pipeline.rowBound = Math.min(pipeline.rowBound, lookup.size);
  return Math.min(pipeline.rowBound, lookup.kind === 'dense' ? lookup.size : Infinity);
}
