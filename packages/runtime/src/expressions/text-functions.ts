import { type Call, constantValue, type Scalar, type Value } from '@planisphere/cascades';
import { asText, flag, type Operand } from '../codegen/operand.js';
import { integerForm } from '../values/form.js';
import { compileLike } from '../values/like.js';
import type { Emit, Scope } from './scope.js';

const MAX_INT32 = 2 ** 31 - 1;

const valueOf = (scalar: Scalar | undefined): Value | undefined =>
  scalar?.kind === 'constant' ? constantValue(scalar) : undefined;

function emitLike(scope: Scope, { args: [subject, patternScalar] }: Call, emit: Emit): Operand | undefined {
  const pattern = valueOf(patternScalar);
  // Whether a dangling escape is an error depends on the text, so it is left to the definition.
  if (typeof pattern !== 'string' || pattern.endsWith('\\')) return undefined;
  const searched = subject.kind === 'column' ? scope.search?.(subject, pattern) : undefined;
  if (searched) return searched;
  const { kernel } = scope;
  const { code, length, isNull } = asText(kernel, emit(subject));
  return flag(
    kernel.constant('matches', `matchLike(${kernel.value('pattern', compileLike(pattern))}, ${code}, ${length})`),
    isNull,
  );
}

function emitLength({ kernel }: Scope, { args: [subject] }: Call, emit: Emit): Operand {
  const { code, length, isNull } = asText(kernel, emit(subject));
  return {
    form: integerForm(0, MAX_INT32),
    code: kernel.constant('characters', `countCharacters(${code}, ${length})`),
    isNull,
  };
}

/** The result points into the subject's bytes. */
function emitSubstring({ kernel }: Scope, { args }: Call, emit: Emit): Operand | undefined {
  const [from, count] = [valueOf(args[1]), args.length > 2 ? valueOf(args[2]) : MAX_INT32];
  if (typeof from !== 'number' || typeof count !== 'number' || from < 1 || count < 0) return undefined;
  const { form, code, length, isNull } = asText(kernel, emit(args[0]));
  const characters = (hint: string, value: number): string => kernel.number(hint, Math.min(value, MAX_INT32));
  const skipped = kernel.constant('skipped', `bytesOfCharacters(${code}, ${length}, ${characters('skip', from - 1)})`);
  const start = kernel.constant('text', `${code} + ${skipped}`);
  const taken = kernel.constant(
    'length',
    `bytesOfCharacters(${start}, ${length} - ${skipped}, ${characters('take', count)})`,
  );
  return { form, code: start, length: taken, isNull };
}

const EMITTERS = new Map([
  ['like', emitLike],
  ['length', emitLength],
  ['substring', emitSubstring],
]);

/** Text functions that work on the bytes, with no JavaScript string for each row. */
export function emitTextFunction(scope: Scope, call: Call, emit: Emit): Operand | undefined {
  return call.args[0]?.type.kind === 'text' ? EMITTERS.get(call.name)?.(scope, call, emit) : undefined;
}
