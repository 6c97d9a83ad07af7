import { type DataType, integerRange } from '@planisphere/cascades';
import { Dictionary } from './dictionary.js';
import { MICROSECONDS_A_DAY } from './interval.js';

/** A value travels as a few plain numbers, its lanes, so the code that moves rows knows nothing of SQL types. */
export type LaneType = 'int32' | 'float64';

/** Any type that is held as an integer, booleans too, when its values are known to be safe ones within a range. */
export interface IntegerForm {
  readonly kind: 'integer';
  readonly lane: LaneType;
  readonly min: number;
  readonly max: number;
}

export interface CodeForm {
  readonly kind: 'code';
  readonly dictionary: Dictionary;
}

/** The address and length of UTF-8 bytes. Transient bytes last only as long as their batch. */
export interface TextForm {
  readonly kind: 'text';
  readonly transient: boolean;
}

/** How one query holds a column. A `string` is a JavaScript string, and exists only inside a kernel. */
export type Form = IntegerForm | CodeForm | TextForm | { readonly kind: 'float' | 'wide' | 'interval' | 'string' };

/** A nullable column has one more lane, the last, which is 1 for NULL. Its other lanes then hold zeros, or what a scan makes of zeros. */
export interface Layout {
  readonly form: Form;
  readonly nullable: boolean;
}

export const FLOAT: Form = { kind: 'float' };
export const WIDE: Form = { kind: 'wide' };
export const STRING: Form = { kind: 'string' };
export const INTERVAL_FORM: Form = { kind: 'interval' };
export const LASTING_TEXT: TextForm = { kind: 'text', transient: false };
export const TRANSIENT_TEXT: TextForm = { kind: 'text', transient: true };
export const FLAG = integerForm(0, 1);
export const EMPTY_TEXT: CodeForm = { kind: 'code', dictionary: Dictionary.of([]) };

export function integerForm(min: number, max: number): IntegerForm {
  if (min > max) return integerForm(0, 0);
  return { kind: 'integer', lane: min >= -(2 ** 31) && max < 2 ** 31 ? 'int32' : 'float64', min, max };
}

/** The narrowest form for integers in a range, whose ends may have been rounded. */
export function exactForm(min: number, max: number): Form {
  return min >= Number.MIN_SAFE_INTEGER && max <= Number.MAX_SAFE_INTEGER ? integerForm(min, max) : WIDE;
}

/** The form of a value of which only the type is known. */
export function formOfType(type: DataType): Form {
  switch (type.kind) {
    case 'boolean':
      return FLAG;
    case 'real':
    case 'double':
      return FLOAT;
    case 'text':
    case 'bytea':
    case 'unknown':
      return STRING;
    case 'interval':
      return INTERVAL_FORM;
    case 'time':
      return integerForm(0, MICROSECONDS_A_DAY);
    default: {
      const [min, max] = integerRange(type);
      return exactForm(Number(min), Number(max));
    }
  }
}

/** The form of a column that has no value but NULL, or no row. */
export function vacantForm(type: DataType): Form {
  const form = formOfType(type);
  if (form.kind === 'string') return EMPTY_TEXT;
  return form.kind === 'integer' || form.kind === 'wide' ? integerForm(0, 0) : form;
}

/** A form that can hold the values of all the given forms, which are of one type. */
export function commonForm(forms: readonly Form[]): Form {
  if (forms.every((form) => form.kind === 'integer')) {
    const min = forms.reduce((least, form) => Math.min(least, form.min), Infinity);
    const max = forms.reduce((greatest, form) => Math.max(greatest, form.max), -Infinity);
    return integerForm(min, max);
  }
  if (forms.every((form) => form.kind === 'code')) {
    // A column of NULLs, as a ROLLUP has, must not add its one entry: every other code would have to be translated.
    const filled = forms.map((form) => form.dictionary).filter((dictionary) => dictionary !== EMPTY_TEXT.dictionary);
    return filled.length > 0 ? { kind: 'code', dictionary: Dictionary.union(filled) } : EMPTY_TEXT;
  }
  if (forms.some((form) => form.kind === 'string')) return STRING;
  if (forms.some((form) => form.kind === 'text')) return forms.some(isTransient) ? TRANSIENT_TEXT : LASTING_TEXT;
  return forms.some((form) => form.kind === 'wide') ? WIDE : forms[0];
}

export function isTransient(form: Form): boolean {
  return form.kind === 'text' && form.transient;
}

/** The range of a form whose values are single integers. */
export function domainOf(form: Form): IntegerForm | undefined {
  if (form.kind === 'code') return integerForm(0, form.dictionary.size - 1);
  return form.kind === 'integer' ? form : undefined;
}

function valueLanes(form: Form): LaneType[] {
  switch (form.kind) {
    case 'integer':
      return [form.lane];
    case 'code':
      return ['int32'];
    case 'float':
      return ['float64'];
    case 'text':
    case 'string':
      return ['float64', 'int32'];
    case 'wide':
    case 'interval':
      return ['float64', 'float64', 'float64'];
  }
}

export function lanesOf({ form, nullable }: Layout): LaneType[] {
  const lanes = valueLanes(form);
  if (nullable) lanes.push('int32');
  return lanes;
}

export function laneBytes(lane: LaneType): number {
  return lane === 'int32' ? 4 : 8;
}
