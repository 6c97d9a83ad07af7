import { type Call, constant, TEXT } from '@planisphere/cascades';
import type { KernelBuilder } from '../codegen/kernel-builder.js';
import { anyNull, asText, flag, type Operand, orZero } from '../codegen/operand.js';
import { integerForm, TRANSIENT_TEXT } from '../values/form.js';
import { MAX_USUAL_BYTES } from '../values/text-transforms.js';
import { definitionOf, valueIfConstant } from './calls.js';
import type { Emit, Scope } from './scope.js';
import { emitLike, emitRegexTest } from './text-patterns.js';

/** Gives nothing for arguments that it does not handle. */
type Emitter = (scope: Scope, call: Call, emit: Emit) => Operand | undefined;

const spread = (texts: readonly Operand[]): string => texts.map(({ code, length }) => `${code}, ${length}`).join(', ');

const MAX_INT32 = 2 ** 31 - 1;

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

function bytesOf(text: Operand, characters: string): string {
  return `bytesOfCharacters(${spread([text])}, Math.min(Math.max(${characters}, 0), ${text.length}) | 0)`;
}

function keep(kernel: KernelBuilder, text: Operand, bytes: string): Operand {
  return { ...text, length: kernel.constant('length', bytes) };
}

const emitSubstring: Emitter = ({ kernel }, call, emit) => {
  if (call.args[1].type.kind === 'text') return undefined;
  const [subject, from, count] = call.args.map(emit);
  const text = { ...asText(kernel, subject), isNull: anyNull(kernel, call.args.map(emit)) };
  const rest = valueIfConstant(call.args[1]) === 1 ? text : skip(kernel, text, bytesOf(text, `${from.code} - 1`));
  if (!count) return rest;
  if (count.form.kind !== 'integer' || count.form.min < 0)
    kernel.line(`if (${orZero(count.code, text.isNull)} < 0) ${definitionOf(kernel, call)}('', 1, ${count.code});`);
  return keep(kernel, rest, bytesOf(rest, `${count.code} + Math.min(${from.code} - 1, 0)`));
};

/** `left` keeps what is before a cut, and `right` what is after it. A negative count is taken from the other end. */
function cutting(isLeft: boolean): Emitter {
  return ({ kernel }, { args }, emit) => {
    const [subject, { code: count }] = args.map(emit);
    const text = { ...asText(kernel, subject), isNull: anyNull(kernel, args.map(emit)) };
    const all = `countCharacters(${spread([text])})`;
    const before = isLeft ? `(${count} < 0 ? ${all} : 0) + ${count}` : `(${count} < 0 ? 0 : ${all}) - ${count}`;
    return (isLeft ? keep : skip)(kernel, text, bytesOf(text, before));
  };
}

const emitSplitPart: Emitter = ({ kernel }, { args }, emit) => {
  const field = valueIfConstant(args[2]);
  if (!valueIfConstant(args[1]) || typeof field !== 'number' || field < 1) return undefined;
  const [text, delimiter] = args.slice(0, 2).map((argument) => asText(kernel, emit(argument)));
  const rest = skip(kernel, text, `bytesOfFields(${spread([text, delimiter])}, ${kernel.number('fields', field - 1)})`);
  return keep(kernel, rest, `bytesBefore(${spread([rest, delimiter])})`);
};

const emitStartsWith: Emitter = ({ kernel }, { args }, emit) => {
  const [text, prefix] = args.map((argument) => asText(kernel, emit(argument)));
  const head = { ...text, length: `Math.min(${text.length}, ${prefix.length})` };
  return flag(kernel.constant('starts', `+equalTexts(${spread([head, prefix])})`), anyNull(kernel, [text, prefix]));
};

function padding(isLeft: boolean): Emitter {
  return ({ kernel }, { args }, emit) => {
    const [characters, fill] = [args[1], args[2] ?? constant(' ', TEXT)].map(valueIfConstant);
    if (typeof characters !== 'number' || characters < 0 || characters > MAX_USUAL_BYTES) return undefined;
    if (typeof fill !== 'string' || Buffer.byteLength(fill) !== 1) return undefined;
    const [text, writer] = [asText(kernel, emit(args[0])), kernel.textWriter('batch')];
    const settings = [kernel.number('characters', characters), kernel.number('fill', fill.charCodeAt(0)), isLeft];
    const code = kernel.constant('text', `padText(${[writer, spread([text]), ...settings].join(', ')})`);
    return { form: TRANSIENT_TEXT, code, length: kernel.constant('length', `${writer}.length`), isNull: text.isNull };
  };
}

function trimming(leading: boolean, trailing: boolean): Emitter {
  return ({ kernel }, { args }, emit) => {
    if (args.length > 1 && valueIfConstant(args[1]) !== ' ') return undefined;
    const text = asText(kernel, emit(args[0]));
    const rest = leading ? skip(kernel, text, `leadingSpaces(${spread([text])})`) : text;
    return trailing
      ? { ...rest, length: kernel.constant('length', `${rest.length} - trailingSpaces(${spread([rest])})`) }
      : rest;
  };
}

const EMITTERS = new Map<string, Emitter>([
  ['like', emitLike],
  ['~', emitRegexTest],
  ['regexp_like', emitRegexTest],
  ['starts_with', emitStartsWith],
  ['length', measuring('countCharacters')],
  ['strpos', measuring('positionOf')],
  ['upper', writing('changeCase', 'a'.charCodeAt(0))],
  ['lower', writing('changeCase', 'A'.charCodeAt(0))],
  ['||', writing('concatenate')],
  ['replace', writing('replaceText')],
  ['substring', emitSubstring],
  ['left', cutting(true)],
  ['right', cutting(false)],
  ['split_part', emitSplitPart],
  ['lpad', padding(true)],
  ['rpad', padding(false)],
  ['btrim', trimming(true, true)],
  ['ltrim', trimming(true, false)],
  ['rtrim', trimming(false, true)],
]);

/** Text functions that work on the bytes, with no JavaScript string for each row. */
export function emitTextFunction(scope: Scope, call: Call, emit: Emit): Operand | undefined {
  return call.args[0]?.type.kind === 'text' ? EMITTERS.get(call.name)?.(scope, call, emit) : undefined;
}
