import type { DataType } from '@planisphere/cascades';
import type { Dictionary } from '../values/dictionary.js';
import {
  FLAG,
  type Form,
  formOfType,
  isTransient,
  LASTING_TEXT,
  type Layout,
  STRING,
  TRANSIENT_TEXT,
} from '../values/form.js';
import type { KernelBuilder } from './kernel-builder.js';

/** One value of the current row, inside a kernel. Its fields are code that is cheap to repeat. */
export interface Operand {
  readonly form: Form;
  /** A number, an Integer, an Interval, a string, or the address of a text. Meaningless when the value is NULL. */
  readonly code: string;
  /** Of a text. */
  readonly length?: string;
  /** 1 or 0. Absent when the value is never NULL. */
  readonly isNull?: string;
}

export function layoutOf({ form, isNull }: Operand): Layout {
  return { form, nullable: isNull !== undefined };
}

export function flag(code: string, isNull?: string): Operand {
  return { form: FLAG, code, isNull };
}

export function anyNull(kernel: KernelBuilder, operands: readonly Operand[]): string | undefined {
  const flags = [...new Set(operands.flatMap((operand) => operand.isNull ?? []))];
  return flags.length > 1 ? kernel.constant('isNull', flags.join(' | ')) : flags[0];
}

/** The condition that a null flag is clear, if there is a flag. */
export function unless(isNull: string | undefined): string | undefined {
  return isNull && `${isNull} === 0`;
}

/** 1 when a boolean is TRUE, and 0 when it is FALSE or NULL. */
export function isTrue({ code, isNull }: Operand): string {
  return isNull ? `(${code} & ~${isNull})` : code;
}

/** The code, or 0 for a NULL, whose value must not be used as an index or an address. */
export function orZero(code: string, isNull: string | undefined): string {
  return isNull ? `(${isNull} ? 0 : ${code})` : code;
}

export function readLanes(kernel: KernelBuilder, { form, nullable }: Layout, lanes: readonly string[]): Operand {
  const isNull = nullable ? kernel.constant('isNull', lanes[lanes.length - 1]) : undefined;
  const [first, second, third] = lanes;
  switch (form.kind) {
    case 'wide':
      return { form, isNull, code: kernel.wide([first, second, third]) };
    case 'interval':
      return { form, isNull, code: kernel.constant('span', `{ months: ${first}, days: ${second}, micros: ${third} }`) };
    case 'text':
      return { form, isNull, code: kernel.constant('text', first), length: kernel.constant('length', second) };
    default:
      return { form, isNull, code: kernel.constant('value', first) };
  }
}

/** Where the library leaves the lanes of a wide integer. */
export const WIDE_PARTS: readonly string[] = ['PARTS[0]', 'PARTS[1]', 'PARTS[2]'];

export function valueLanes(kernel: KernelBuilder, { form, code, length = '0', isNull }: Operand): readonly string[] {
  switch (form.kind) {
    case 'wide': {
      const lanes = kernel.lanesOfWide(code);
      if (lanes) return lanes.map((lane) => orZero(lane, isNull));
      kernel.line(`splitWide(${orZero(code, isNull)});`);
      return WIDE_PARTS;
    }
    case 'interval':
      return ['months', 'days', 'micros'].map((field) => orZero(`${code}.${field}`, isNull));
    case 'text':
      return [orZero(code, isNull), orZero(length, isNull)];
    default:
      return [orZero(code, isNull)];
  }
}

/** Assigns the lanes of an operand that is not a string. */
export function writeLanes(kernel: KernelBuilder, operand: Operand, targets: readonly string[]): void {
  const lanes = [...valueLanes(kernel, operand), operand.isNull ?? '0'];
  targets.forEach((target, lane) => kernel.line(`${target} = ${lanes[lane]};`));
}

/** Any text operand as an address and a length. */
export function asText(kernel: KernelBuilder, operand: Operand): Operand {
  const { form, code, isNull } = operand;
  if (form.kind === 'string') return writeString(kernel, operand, 'batch');
  if (form.kind !== 'code') return operand;
  const { size } = form.dictionary;
  const stored = kernel.uploads.dictionary(form.dictionary);
  const offsets = kernel.array('offsets', 'int32', stored.offsets, size + 1);
  const entry = kernel.constant('entry', orZero(code, isNull));
  const address = kernel.constant('text', `${kernel.number('bytes', stored.bytes, 'float64')} + ${offsets}[${entry}]`);
  const length = kernel.constant('length', `${offsets}[${entry} + 1] - ${offsets}[${entry}]`);
  return { form: LASTING_TEXT, code: address, length, isNull };
}

function writeString(kernel: KernelBuilder, { code, isNull }: Operand, lifetime: 'batch' | 'query'): Operand {
  const writer = kernel.textWriter(lifetime);
  const address = kernel.constant('text', orZero(`${writer}.write(${code})`, isNull));
  const length = kernel.constant('length', orZero(`${writer}.length`, isNull));
  return { form: lifetime === 'batch' ? TRANSIENT_TEXT : LASTING_TEXT, code: address, length, isNull };
}

/** The operand in a form that lanes can hold for the batch. */
export function storable(kernel: KernelBuilder, operand: Operand): Operand {
  return operand.form.kind === 'string' ? asText(kernel, operand) : operand;
}

export function lastingForm(form: Form): Form {
  return form.kind === 'string' || isTransient(form) ? LASTING_TEXT : form;
}

/** The operand in a form that lanes can hold for the rest of the query. */
export function lasting(kernel: KernelBuilder, operand: Operand): Operand {
  if (operand.form.kind === 'string') return writeString(kernel, operand, 'query');
  if (!isTransient(operand.form)) return operand;
  const copy = `${kernel.textWriter('query')}.copy(${operand.code}, ${operand.length})`;
  return { ...operand, form: LASTING_TEXT, code: kernel.constant('text', orZero(copy, operand.isNull)) };
}

/** The same text as another dictionary's code, or as -1 if that one lacks it. */
export function asCodeOf(kernel: KernelBuilder, operand: Operand, dictionary: Dictionary): Operand {
  const { form, code, isNull } = operand;
  if (form.kind !== 'code' || form.dictionary === dictionary) return operand;
  const table = kernel.table(form.dictionary.translationTo(dictionary));
  return {
    form: { kind: 'code', dictionary },
    code: kernel.constant('code', `${table}[${orZero(code, isNull)}]`),
    isNull,
  };
}

/** Brings an operand to a form that `commonForm` gave for it. */
export function convert(kernel: KernelBuilder, operand: Operand, form: Form): Operand {
  switch (form.kind) {
    case 'code':
      return asCodeOf(kernel, operand, form.dictionary);
    case 'text':
      return { ...asText(kernel, operand), form };
    case 'string':
      return { form, code: kernel.constant('string', stringOf(kernel, operand)), isNull: operand.isNull };
    default:
      return { ...operand, form };
  }
}

function stringOf(kernel: KernelBuilder, operand: Operand): string {
  const { form } = operand;
  if (form.kind === 'string') return operand.code;
  if (form.kind === 'code' && form.dictionary.size === 1) return kernel.value('string', form.dictionary.entries[0]);
  const { code, length, isNull } = asText(kernel, operand);
  // A reader looks ahead, so it must not see text that the kernel is still writing.
  const read = isTransient(form) ? 'readText' : `${kernel.bind('reader', { kind: 'textReader' })}.read`;
  return `${isNull ? `${isNull} ? '' : ` : ''}${read}(${code}, ${length})`;
}

/** The code for the operand as a `Value`, when it is not NULL. */
export function presentValue(kernel: KernelBuilder, operand: Operand, type: DataType): string {
  if (type.kind === 'boolean') return `${operand.code} !== 0`;
  return formOfType(type).kind === 'string' ? convert(kernel, operand, STRING).code : operand.code;
}

export function nullableValue(kernel: KernelBuilder, operand: Operand, type: DataType): string {
  const value = presentValue(kernel, operand, type);
  return operand.isNull ? `${operand.isNull} ? null : ${value}` : value;
}

/** What a variable of the form holds when it has no value. */
export function placeholder(form: Form): string {
  if (form.kind === 'string') return "''";
  return form.kind === 'interval' ? '{ months: 0, days: 0, micros: 0 }' : '0';
}

/** An operand from a variable that holds a `Value`. */
export function fromValue(kernel: KernelBuilder, variable: string, type: DataType): Operand {
  const form = formOfType(type);
  const isNull = kernel.constant('isNull', `+(${variable} === null)`);
  const value = type.kind === 'boolean' ? `+(${variable} === true)` : `${variable} ?? ${placeholder(form)}`;
  return { form, code: kernel.constant('value', value), isNull };
}
