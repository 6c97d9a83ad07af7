import type { MaskTest } from '../simd/mask.js';
import type { TestedLane } from './lane-reader.js';
import type { Action, Kernel, Program, Step, Vector } from './program.js';

const nameOf = ({ id }: Vector): string => `v${id}`;
const at = (index: Vector | undefined): string => (index ? ` at ${nameOf(index)}` : '');

function describeKernel({ source, bindings }: Kernel): string {
  const vectors = bindings.flatMap((binding, position) =>
    binding.kind === 'vector' ? `bound[${position}] is ${nameOf(binding.vector)}` : [],
  );
  return vectors.length > 0 ? `// ${vectors.join(', ')}\n${source}` : source;
}

const laneName = ({ vector, places }: TestedLane): string =>
  places ? `source lane ${nameOf(vector)}` : nameOf(vector);

function describeTest(test: MaskTest): string[] {
  switch (test.kind) {
    case 'between':
      return [`${laneName(test.values)} in [${test.low}, ${test.high}]`];
    case 'less':
    case 'equal':
      return [`${laneName(test.left)} ${test.kind === 'less' ? '<' : '='} ${laneName(test.right)}`];
    case 'members':
      return [`${laneName(test.values)} in a bitmap`];
    case 'count':
      return [];
    case 'not':
      return [`not ${describeTest(test.test)}`];
    case 'all':
      return [`(${test.parts.flatMap(describeTest).join(' and ')})`];
  }
}

function describeAction(action: Action): string[] {
  switch (action.kind) {
    case 'compute':
      return [describeKernel(action.kernel)];
    case 'load':
      return [`// ${nameOf(action.target)} = source lane${at(action.index)}`];
    case 'fetch':
      return [`// ${nameOf(action.target)} = stored lane${at(action.index)}`];
    case 'gather':
      return [`// ${nameOf(action.target)} = ${nameOf(action.source)}${at(action.index)}`];
    case 'clear':
      return [`// ${nameOf(action.target)} = 0 where ${nameOf(action.nulls)}`];
    case 'search':
      return [`// ${nameOf(action.target)} = SIMD search of ${laneName(action.addresses)}`];
    case 'spread':
      return [`// ${nameOf(action.target)} = SIMD hash of ${laneName(action.values)}`];
    case 'count':
      return [];
  }
}

function describeStep(step: Step): string[] {
  switch (step.kind) {
    case 'mask':
      return [`// ${nameOf(step.selection)} = SIMD selection of ${describeTest(step.test)}`];
    case 'select':
    case 'expand':
      return [describeKernel(step.kernel)];
    case 'aggregate':
      return [...step.kernels, ...(step.emit ? [step.emit] : [])].map(describeKernel);
    case 'collect':
      return [`// collect ${step.vectors.map(nameOf).join(', ')}`];
    case 'discard':
      return [];
  }
}

/** A program's kernels in the order in which a batch meets them, with the built-in steps between as comments. */
export function describeProgram({ stages }: Program): string {
  return stages.flatMap(({ actions, step }) => [...actions.flatMap(describeAction), ...describeStep(step)]).join('\n');
}
