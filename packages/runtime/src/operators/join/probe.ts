import { type PhysicalJoinType, type Scalar } from '@planisphere/cascades';
import { isTrue } from '../../codegen/operand.js';
import type { Scope } from '../../expressions/scope.js';
import type { Address } from '../../memory/slabs.js';
import { type Pipeline, readVectors } from '../../pipeline/pipeline.js';
import type { Vector } from '../../pipeline/program.js';
import { FLAG } from '../../values/form.js';
import { expand, type ExpandLoop, MAX_ROW_BOUND } from '../expand.js';
import type { BuildSide, JoinNode } from './build-side.js';
import type { Lookup } from './lookups.js';

/** What each type of join does with a probe row. */
interface Behaviour {
  /** Gives a row for each match, with the build side's columns. */
  readonly pairs: boolean;
  /** When it gives the probe row once, after the search. */
  readonly alone?: 'matched' | 'unmatched' | 'always';
}

const BEHAVIOURS: Record<PhysicalJoinType, Behaviour> = {
  inner: { pairs: true },
  right: { pairs: true },
  left: { pairs: true, alone: 'unmatched' },
  single: { pairs: true, alone: 'unmatched' },
  full: { pairs: true, alone: 'unmatched' },
  semi: { pairs: false, alone: 'matched' },
  anti: { pairs: false, alone: 'unmatched' },
  mark: { pairs: false, alone: 'always' },
  rightSemi: { pairs: false },
  rightAnti: { pairs: false },
};

/** Values of a kernel's `matched`. */
const [NO_MATCH, MATCH, UNKNOWN] = [0, 1, 2];

/** Compiles the stage that takes a pipeline's rows past a join's build side. */
export class Probe {
  private readonly behaviour: Behaviour;
  /** Each output row's build row, or the spare row. */
  private readonly rows: Vector;
  private readonly marks: readonly Vector[];

  /** `seen` is an Int32 for each build row, which a match sets, for the types that give build rows afterwards. */
  constructor(
    private readonly pipeline: Pipeline,
    private readonly node: JoinNode,
    private readonly build: BuildSide,
    private readonly seen: Address | undefined,
  ) {
    this.behaviour = BEHAVIOURS[node.type];
    this.rows = pipeline.vector('int32');
    this.marks = node.mark
      ? Array.from({ length: node.mark.test || this.nullAwareKey ? 2 : 1 }, () => pipeline.vector('int32'))
      : [];
  }

  private get nullAwareKey(): Scalar | undefined {
    return this.node.operator === 'HashJoin' && this.node.keys[0].nulls === 'unknown'
      ? this.node.keys[0].left
      : undefined;
  }

  compile(lookup: Lookup): void {
    const { pipeline, node, build, behaviour } = this;
    const needsOneMatch =
      node.conditions.length === 0 &&
      !node.mark?.test &&
      this.seen === undefined &&
      (lookup.unique || !behaviour.pairs);
    if (lookup.firstMatch && needsOneMatch) this.compileDirect(lookup.firstMatch);
    else this.compileSearch(lookup);
    if (node.mark)
      pipeline.columns.addVectors(node.mark.column.id, {
        layout: { form: FLAG, nullable: this.marks.length > 1 },
        vectors: this.marks,
      });
    if (!behaviour.pairs) return;
    if (!lookup.unique && node.type !== 'single')
      pipeline.rowBound = Math.min(MAX_ROW_BOUND, pipeline.rowBound * build.rowCount);
    const absent =
      behaviour.alone &&
      pipeline.computeInt32(
        'findAbsent',
        ({ kernel }) => `+(${kernel.element(this.rows)} === ${kernel.number('spare', build.rowCount)})`,
      );
    for (const [id, column] of build.columns) pipeline.columns.addStored(id, column, this.rows, absent);
  }

  /** The first candidate settles the row, so the loop needs no branch. */
  private compileDirect(firstMatch: (scope: Scope) => string): void {
    const { pairs, alone } = this.behaviour;
    this.pipeline.select('probe', (scope, kept) => {
      const { kernel } = scope;
      const row = kernel.constant('row', firstMatch(scope));
      const matched = kernel.constant('matched', `(${row} >>> 31) ^ 1`);
      const spare = alone ? ` + (${kernel.number('pastSpare', this.build.rowCount + 1)} & (${row} >> 31))` : '';
      if (pairs) kernel.line(`${kernel.element(this.rows, kept)} = ${row}${spare};`);
      this.writeMark(scope, matched, kept);
      if (alone === 'always' || (alone && pairs)) return '1';
      return alone === 'unmatched' ? `(${matched} ^ 1)` : matched;
    });
  }

  private compileSearch(lookup: Lookup): void {
    const { pipeline, node, behaviour } = this;
    const start = lookup.prepare(behaviour.pairs || node.conditions.length === 0 ? undefined : this.seen);
    const scope = pipeline.scope('probe');
    const { kernel } = scope;
    const pairScope = this.pairScope(scope);
    expand(pipeline, scope, (loop) => {
      const candidates = start(scope);
      loop.eachCandidate(candidates, () => {
        if (candidates.matches) kernel.line(`if (!(${candidates.matches()})) continue;`);
        for (const condition of node.conditions)
          kernel.line(`if (${isTrue(pipeline.emit(pairScope, condition))} === 0) continue;`);
        this.onMatch(pairScope, loop);
      });
      if (!behaviour.alone) return;
      const condition = { matched: `matched === ${MATCH}`, unmatched: `matched === ${NO_MATCH}`, always: undefined }[
        behaviour.alone
      ];
      kernel.when(condition, () => {
        if (behaviour.pairs)
          kernel.line(`${kernel.element(this.rows, 'out')} = ${kernel.number('spare', this.build.rowCount)};`);
        this.writeMark(scope, 'matched', 'out');
        loop.give();
      });
    });
  }

  /** Sees the candidate's columns beside the probe row's. */
  private pairScope(scope: Scope): Scope {
    const { build } = this;
    const { kernel } = scope;
    return {
      kernel,
      rowCount: Math.max(scope.rowCount, build.rowCount),
      layoutOf: (column) => build.columns.get(column.id)?.layout ?? scope.layoutOf(column),
      read: (column) => {
        const stored = build.columns.get(column.id);
        return stored ? kernel.remember(column.id, () => build.read(kernel, stored, 'candidate')) : scope.read(column);
      },
    };
  }

  private onMatch(scope: Scope, loop: ExpandLoop): void {
    const { node, behaviour } = this;
    const { kernel } = scope;
    if (node.mark?.test) {
      const { code, isNull } = this.pipeline.emit(scope, node.mark.test);
      if (isNull) kernel.line(`if (${isNull}) { matched = ${UNKNOWN}; continue; }`);
      kernel.line(`if (${code} === 0) continue;`);
    }
    if (node.type === 'single') kernel.line(`if (matched === ${MATCH}) throw tooManyRows();`);
    if (this.seen !== undefined) {
      const seen = `${kernel.array('seen', 'int32', this.seen, this.build.rowCount + 1)}[candidate]`;
      // Without conditions, whoever saw this row sees all the others with its key.
      const isSettled = !behaviour.pairs && node.conditions.length === 0 && node.operator !== 'RangeJoin';
      kernel.line(`if (${seen} === 0) ${seen} = 1;${isSettled ? ` else if (matched === ${NO_MATCH}) break;` : ''}`);
    }
    kernel.line(`matched = ${MATCH};`);
    if (behaviour.pairs) {
      kernel.line(`${kernel.element(this.rows, 'out')} = candidate;`);
      loop.give();
    } else if (behaviour.alone) kernel.line('break;');
  }

  private writeMark({ kernel }: Scope, matched: string, index: string): void {
    const { build, nullAwareKey } = this;
    const [value, isNull] = this.marks.map((vector) => kernel.element(vector, index));
    if (value) kernel.line(`${value} = ${matched} & ${MATCH};`);
    if (!isNull) return;
    if (!nullAwareKey) return kernel.line(`${isNull} = ${matched} >> 1;`);
    const probeIsNull = readVectors(kernel, this.pipeline.vectorsOf(nullAwareKey)).isNull ?? '0';
    const hasNull = kernel.number('hasNull', Number(build.keys[0].layout.nullable));
    kernel.line(
      `${isNull} = (${matched} ^ 1) & ${kernel.number('hasRows', Number(build.rowCount > 0))} & (${hasNull} | ${probeIsNull});`,
    );
  }
}
