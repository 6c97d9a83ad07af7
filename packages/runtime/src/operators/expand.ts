import type { Scope } from '../expressions/scope.js';
import type { Pipeline } from '../pipeline/pipeline.js';

/** More rows than any query lives to see. */
export const MAX_ROW_BOUND = 2 ** 46;
/** Candidates that a kernel may try before it returns, so that a cancellation is seen. */
const FUEL = 2 ** 17;

/** Code for the first candidate of the current row, for whether `candidate` is one, and for the one after it. */
export interface Candidates {
  readonly first: string;
  readonly more: string;
  readonly next: string;
}

/** The parts of a kernel that can stop at any candidate and resume there. It has `candidate`, `matched` and `out`. */
export interface ExpandLoop {
  eachCandidate(candidates: Candidates, body: () => void): void;
  /** Gives one output row. A row may give one for each candidate, or else one after them all. */
  give(): void;
}

/** Adds a stage that gives any number of rows for each input row. */
export function expand(pipeline: Pipeline, { kernel }: Scope, eachRow: (loop: ExpandLoop) => void): void {
  const selection = pipeline.vector('int32');
  kernel.line('const { capacity } = state;');
  kernel.line('let { row: i, started, candidate, matched } = state;');
  kernel.line(`let out = 0, fuel = ${FUEL};`);
  const loop: ExpandLoop = {
    eachCandidate: ({ first, more, next }, body) => {
      kernel.line(`if (started === 0) { candidate = ${first}; matched = 0; }`);
      kernel.line('started = 0;');
      kernel.block(`for (; ${more}; candidate = ${next})`, () => {
        kernel.line('if (out === capacity || --fuel === 0) { started = 1; break rows; }');
        body();
      });
    },
    give: () => {
      kernel.line(`${kernel.element(selection, 'out')} = i;`);
      kernel.line('out = (out + 1) | 0;');
    },
  };
  kernel.block('rows: for (; i < count && out < capacity; i++)', () => eachRow(loop));
  kernel.line('state.row = i; state.started = started; state.candidate = candidate; state.matched = matched;');
  pipeline.addStep({ kind: 'expand', kernel: kernel.finish('out') }, selection);
}
