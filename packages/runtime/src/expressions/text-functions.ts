import { type Call, type Cast, constantValue, isIntegerType, type Scalar, type Value } from '@planisphere/cascades';
import type { KernelBuilder } from '../codegen/kernel-builder.js';
import { anyNull, asText, flag, type Operand, orZero } from '../codegen/operand.js';
import { integerForm, TRANSIENT_TEXT } from '../values/form.js';
import { compileLike } from '../values/like.js';
import { definitionOf } from './calls.js';
import type { Emit, Scope } from './scope.js';

/** Gives nothing, before it has emitted anything, for arguments that it does not handle. */
type Emitter = (scope: Scope, call: Call, emit: Emit) => Operand | undefined;

const spread = (texts: readonly Operand[]): string => texts.map(({ code, length }) => `${code}, ${length}`).join(', ');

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

/** A function of texts that gives an integer. */
function measuring(measure: string): Emitter {
  return ({ kernel }, { args }, emit) => {
    const texts = args.map((argument) => asText(kernel, emit(argument)));
    return {
      form: integerForm(0, MAX_INT32),
      code: kernel.constant('measure', `${measure}(${spread(texts)})`),
      isNull: anyNull(kernel, texts),
    };
  };
}

/** A function of texts that writes a new one, or hands the row to its definition. */
function writing(write: string, ...settings: number[]): Emitter {
  return ({ kernel }, call, emit) => {
    const texts = call.args.map((argument) => asText(kernel, emit(argument)));
    const [writer, isNull] = [kernel.textWriter('batch'), anyNull(kernel, texts)];
    const address = kernel.variable(
      'text',
      orZero(`${write}(${[writer, spread(texts), ...settings].join(', ')})`, isNull),
    );
    const strings = texts.map((text) => `readText(${spread([text])})`);
    kernel.line(
      `if (${address} === UNUSUAL) ${address} = ${writer}.write(${definitionOf(kernel, call)}(${strings.join(', ')}));`,
    );
    return {
      form: TRANSIENT_TEXT,
      code: address,
      length: kernel.constant('length', orZero(`${writer}.length`, isNull)),
      isNull,
    };
  };
}

/** The text without its first bytes. It points into the same ones. */
function skip(kernel: KernelBuilder, text: Operand, bytes: string): Operand {
  const skipped = kernel.constant('skipped', bytes);
  return {
    ...text,
    code: kernel.constant('text', `${text.code} + ${skipped}`),
    length: kernel.constant('length', `${text.length} - ${skipped}`),
  };
}

function emitCharacters(
  { kernel }: Scope,
  subject: Scalar,
  from: unknown,
  count: unknown,
  emit: Emit,
): Operand | undefined {
  if (typeof from !== 'number' || typeof count !== 'number' || from < 1 || count < 0) return undefined;
  const bytesOf = (text: Operand, characters: number): string =>
    `bytesOfCharacters(${spread([text])}, ${kernel.number('characters', Math.min(characters, MAX_INT32))})`;
  const text = asText(kernel, emit(subject));
  const rest = from === 1 ? text : skip(kernel, text, bytesOf(text, from - 1));
  return { ...rest, length: kernel.constant('length', bytesOf(rest, count)) };
}

function trimming(leading: boolean, trailing: boolean): Emitter {
  return ({ kernel }, { args }, emit) => {
    if (args.length > 1 && valueOf(args[1]) !== ' ') return undefined;
    const text = asText(kernel, emit(args[0]));
    const rest = leading ? skip(kernel, text, `leadingSpaces(${spread([text])})`) : text;
    return trailing
      ? { ...rest, length: kernel.constant('length', `${rest.length} - trailingSpaces(${spread([rest])})`) }
      : rest;
  };
}

const EMITTERS = new Map<string, Emitter>([
  ['like', emitLike],
  ['length', measuring('countCharacters')],
  ['strpos', measuring('positionOf')],
  ['upper', writing('changeCase', 'a'.charCodeAt(0))],
  ['lower', writing('changeCase', 'A'.charCodeAt(0))],
  ['||', writing('concatenate')],
  ['replace', writing('replaceText')],
  [
    'substring',
    (scope, { args }, emit) =>
      emitCharacters(scope, args[0], valueOf(args[1]), args.length > 2 ? valueOf(args[2]) : MAX_INT32, emit),
  ],
  ['left', (scope, { args }, emit) => emitCharacters(scope, args[0], 1, valueOf(args[1]), emit)],
  ['btrim', trimming(true, true)],
  ['ltrim', trimming(true, false)],
  ['rtrim', trimming(false, true)],
]);

/** Text functions that work on the bytes, with no JavaScript string for each row. */
export function emitTextFunction(scope: Scope, call: Call, emit: Emit): Operand | undefined {
  return call.args[0]?.type.kind === 'text' ? EMITTERS.get(call.name)?.(scope, call, emit) : undefined;
}

export function emitTextCast(
  kernel: KernelBuilder,
  { operand: { type: from }, type: to }: Cast,
  operand: Operand,
): Operand | undefined {
  if (to.kind !== 'text' || to.length !== undefined) return undefined;
  if (from.kind === 'text') return operand;
  if (!isIntegerType(from) || operand.form.kind !== 'integer') return undefined;
  const writer = kernel.textWriter('batch');
  const code = kernel.constant('text', `integerText(${writer}, ${operand.code})`);
  return { form: TRANSIENT_TEXT, code, length: kernel.constant('length', `${writer}.length`), isNull: operand.isNull };
}
