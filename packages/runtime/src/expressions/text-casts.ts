import { type Cast, integerRange, isExactType, scaleOf } from '@planisphere/cascades';
import type { KernelBuilder } from '../codegen/kernel-builder.js';
import { type Operand, unless } from '../codegen/operand.js';
import { formOfType, TRANSIENT_TEXT } from '../values/form.js';
import { definitionOf } from './calls.js';

function emitToText(kernel: KernelBuilder, { operand: { type: from } }: Cast, operand: Operand): Operand | undefined {
  if (from.kind === 'text') return operand;
  if (!isExactType(from) || operand.form.kind !== 'integer') return undefined;
  const writer = kernel.textWriter('batch');
  const scale = kernel.number('scale', scaleOf(from));
  const code = kernel.constant('text', `decimalText(${writer}, ${operand.code}, ${scale})`);
  return { form: TRANSIENT_TEXT, code, length: kernel.constant('length', `${writer}.length`), isNull: operand.isNull };
}

/** Code that reads the plainest spellings, and gives NaN for the others. */
function quickParse(kernel: KernelBuilder, { type }: Cast, text: string): string | undefined {
  if (type.kind === 'date') return `readDate(${text})`;
  if (type.kind === 'double') return `readDouble(${text})`;
  if (!isExactType(type)) return undefined;
  const limit = kernel.number('limit', Math.min(Number(integerRange(type)[1]), Number.MAX_SAFE_INTEGER), 'float64');
  return `readExact(${text}, ${kernel.number('scale', scaleOf(type))}, ${limit})`;
}

function emitFromText(kernel: KernelBuilder, cast: Cast, { code, length, isNull }: Operand): Operand | undefined {
  const parse = quickParse(kernel, cast, `${code}, ${length}`);
  if (!parse) return undefined;
  const value = kernel.variable('value', '0');
  kernel.when(unless(isNull), () => {
    kernel.line(`${value} = ${parse};`);
    kernel.line(`if (${value} !== ${value}) ${value} = ${definitionOf(kernel, cast)}(readText(${code}, ${length}));`);
  });
  return { form: formOfType(cast.type), code: value, isNull };
}

export function emitTextCast(kernel: KernelBuilder, cast: Cast, operand: Operand): Operand | undefined {
  if (cast.type.kind === 'text') return cast.type.length === undefined ? emitToText(kernel, cast, operand) : undefined;
  const isPlainText = cast.operand.type.kind === 'text' && operand.form.kind === 'text';
  return isPlainText ? emitFromText(kernel, cast, operand) : undefined;
}
