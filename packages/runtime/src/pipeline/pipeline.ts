import { type Column, type ColumnId, isVolatile, mayRunAway, type Scalar } from '@planisphere/cascades';
import { KernelBuilder } from '../codegen/kernel-builder.js';
import { flag, layoutOf, type Operand, readLanes, storable, writeLanes } from '../codegen/operand.js';
import { emitScalar } from '../expressions/expression.js';
import type { Scope } from '../expressions/scope.js';

import type { Arena } from '../memory/arena.js';
import type { Uploads } from '../memory/uploads.js';
import type { BuildSide } from '../operators/join/build-side.js';
import type { MaskTest } from '../simd/mask.js';
import { isSearchable } from '../simd/text-search.js';
import { rowsIn, type Source, type SourceColumn } from '../sources/source.js';
import { lanesOf, type LaneType } from '../values/form.js';
import { type ActionSink, BatchColumns, type VectorColumn } from './batch-columns.js';
import type { TestedLane } from './lane-reader.js';
import type { Action, Program, Stage, Step, Vector } from './program.js';

/** Compiles the operators between a source and a sink, one after another, into a program of stages. */
export class Pipeline implements ActionSink {
  columns: BatchColumns = new BatchColumns(this);
  readonly sourceRows: number;
  /** No more rows than this reach the current stage. */
  rowBound: number;
  /** The columns that never descend, in the order of the morsels. */
  readonly sortedColumns = new Map<ColumnId, SourceColumn>();
  /** The columns that have turned out to have one value, as a scalar subquery's has. */
  readonly constants = new Map<ColumnId, Scalar>();
  /** Rows with one value of this column must be in one morsel. */
  alignedOn: SourceColumn | undefined;
  /** All rows must be in one morsel. */
  serial = false;
  /** Whether even one row might take long, so that it cannot run on the caller's thread. */
  unbounded = false;
  /** To release once it has run. */
  readonly memory: Arena[];
  /** The build sides whose filters drop rows of the source. */
  readonly filteredBy: BuildSide[] = [];
  /** Each is told how many rows passed its place. */
  readonly counters: ((rows: number) => void)[] = [];
  private readonly vectors: Vector[] = [];
  private readonly stages: Stage[] = [];
  private actions: Action[] = [];

  constructor(
    readonly source: Source,
    readonly uploads: Uploads,
  ) {
    this.sourceRows = this.rowBound = rowsIn(source.pieces);
    this.memory = [...source.memory];
    for (const [id, column] of source.columns) {
      this.columns.addSource(id, column);
      if (column.sorted) this.sortedColumns.set(id, column);
    }
  }

  vector(type: LaneType): Vector {
    const vector = { id: this.vectors.length, type };
    this.vectors.push(vector);
    return vector;
  }

  addAction(action: Action): void {
    this.actions.push(action);
  }

  /** Ends the stage. With a selection, the columns stay at hand for the rows that it lists. */
  addStep(step: Step, selection?: Vector): void {
    this.stages.push({ actions: this.actions, step });
    this.actions = [];
    if (selection) this.columns.select(selection, step.kind === 'mask' || step.kind === 'select');
    else if (step.kind === 'aggregate' && step.emit) this.columns = new BatchColumns(this);
  }

  countRows(report: (rows: number) => void): void {
    this.addAction(this.counter(report));
  }

  /** For a place among the actions, or among the tests of a mask. */
  counter(report: (rows: number) => void): { kind: 'count'; counter: number } {
    return { kind: 'count', counter: this.counters.push(report) - 1 };
  }

  /** Keeps the rows that pass a test, by SIMD. */
  mask(test: MaskTest): void {
    const selection = this.vector('int32');
    this.addStep({ kind: 'mask', test, mask: this.vector('int32'), selection }, selection);
  }

  /** Starts a kernel that reads the current batch at row `i`. */
  scope(title: string): Scope {
    const kernel = new KernelBuilder(title, this.uploads);
    return {
      kernel,
      rowCount: Math.min(this.rowBound, this.sourceRows),
      layoutOf: (column) => this.columns.layoutOf(column.id),
      read: (column) => kernel.remember(column.id, () => readVectors(kernel, this.columns.vectorsOf(column.id))),
      search: (text, pattern) => this.search(kernel, text, pattern),
    };
  }

  emit(scope: Scope, scalar: Scalar): Operand {
    this.unbounded ||= mayRunAway(scalar);
    return emitScalar(scope, scalar);
  }

  /** Writes an operand to new vectors. */
  store(kernel: KernelBuilder, operand: Operand, index = 'i'): VectorColumn {
    const stored = storable(kernel, operand);
    const layout = layoutOf(stored);
    const vectors = lanesOf(layout).map((type) => this.vector(type));
    writeLanes(
      kernel,
      stored,
      vectors.map((vector) => kernel.element(vector, index)),
    );
    return { layout, vectors };
  }

  /** Adds a kernel that does something for each row. */
  forEachRow<Result>(title: string, body: (scope: Scope) => Result): Result {
    const scope = this.scope(title);
    const result = scope.kernel.eachRow(() => body(scope));
    this.addAction({ kind: 'compute', kernel: scope.kernel.finish() });
    return result;
  }

  compute(title: string, value: (scope: Scope) => Operand): VectorColumn {
    return this.forEachRow(title, (scope) => this.store(scope.kernel, value(scope)));
  }

  /** Adds a kernel that computes one 32-bit integer for each row. */
  computeInt32(title: string, value: (scope: Scope) => string): Vector {
    const vector = this.vector('int32');
    this.forEachRow(title, (scope) => {
      const code = value(scope);
      scope.kernel.line(`${scope.kernel.element(vector)} = ${code};`);
    });
    return vector;
  }

  vectorsOf(scalar: Scalar): VectorColumn {
    if (scalar.kind === 'column') return this.columns.vectorsOf(scalar.id);
    return this.compute('project', (scope) => this.emit(scope, scalar));
  }

  define(column: Column, scalar: Scalar): void {
    if (isVolatile(scalar)) this.columns.addVectors(column.id, this.vectorsOf(scalar));
    else this.columns.addDeferred(column.id, () => this.vectorsOf(scalar));
    const sorted = scalar.kind === 'column' && this.sortedColumns.get(scalar.id);
    if (sorted) this.sortedColumns.set(column.id, sorted);
  }

  /** Keeps the rows for which `test` gives 1, without a branch. What it writes at `kept` stays with the row. */
  select(title: string, test: (scope: Scope, kept: string) => string): void {
    const scope = this.scope(title);
    const { kernel } = scope;
    const selection = this.vector('int32');
    const kept = kernel.variable('kept', '0');
    kernel.eachRow(() => {
      const passes = test(scope, kept);
      kernel.line(`${kernel.element(selection, kept)} = i;`);
      kernel.line(`${kept} = (${kept} + ${passes}) | 0;`);
    });
    this.addStep({ kind: 'select', kernel: kernel.finish(kept) }, selection);
  }

  /** A pipeline that runs in turns is finished with the same sink each time. */
  finish(sink: Step, scriptedRows: number): Program {
    if (this.stages.at(-1)?.step !== sink) this.addStep(sink);
    return { vectors: this.vectors, stages: this.stages, counters: this.counters.length, scriptedRows };
  }

  private search(kernel: KernelBuilder, text: Scalar, pattern: string): Operand | undefined {
    if (!isSearchable(pattern)) return undefined;
    const [addresses, lengths, nulls] =
      text.kind === 'column'
        ? this.columns.testedLanes(text.id)
        : this.vectorsOf(text).vectors.map((vector): TestedLane => ({ vector }));
    if (nulls?.places) this.addAction({ kind: 'load', places: nulls.places, target: nulls.vector });
    const [starts, ends, target] = [this.vector('int32'), this.vector('int32'), this.vector('int32')];
    this.addAction({ kind: 'search', pattern, addresses, lengths, starts, ends, target });
    return flag(
      kernel.constant('matches', kernel.element(target)),
      nulls && kernel.constant('isNull', kernel.element(nulls.vector)),
    );
  }
}

export function readVectors(kernel: KernelBuilder, { layout, vectors }: VectorColumn): Operand {
  return readLanes(
    kernel,
    layout,
    vectors.map((vector) => kernel.element(vector)),
  );
}
