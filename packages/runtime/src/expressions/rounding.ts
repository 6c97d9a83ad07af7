import {
  type Call,
  type Cast,
  integerRange,
  isExactType,
  isFloatType,
  isIntegerType,
  scaleOf,
} from '@planisphere/cascades';
import type { KernelBuilder } from '../codegen/kernel-builder.js';
import type { Operand } from '../codegen/operand.js';
import { formOfType, integerForm } from '../values/form.js';
import { MICROSECONDS_A_DAY } from '../values/interval.js';
import { checked, integerResult } from './arithmetic.js';
import { valueIfConstant } from './calls.js';

/** Below this, adding a half to a quotient of two integers cannot round it up to the next whole number. */
const MAX_ROUNDED = 2 ** 51;
const MAX_DROPPED_DIGITS = 15;

/** A quotient as a whole number. Halves go away from zero. */
const ROUNDINGS = new Map<string, (quotient: string) => string>([
  ['round', (quotient) => `Math.trunc(${quotient} + (${quotient} < 0 ? -0.5 : 0.5))`],
  ['trunc', (quotient) => `Math.trunc(${quotient})`],
  ['floor', (quotient) => `Math.floor(${quotient})`],
  ['ceil', (quotient) => `Math.ceil(${quotient})`],
]);

/** For an operand in the integer form. */
export function divideDown(kernel: KernelBuilder, { form, code, isNull }: Operand, divisor: number): Operand {
  const { min, max } = form.kind === 'integer' ? form : { min: 0, max: 0 };
  const result = integerForm(Math.floor(min / divisor), Math.floor(max / divisor));
  const quotient = `Math.floor(${code} / ${kernel.number('divisor', divisor, 'float64')})`;
  return {
    form: result,
    code: kernel.constant('whole', result.lane === 'int32' ? `${quotient} | 0` : quotient),
    isNull,
  };
}

/** An exact number without the digits that the scalar's type has no place for. */
function dropDigits(
  kernel: KernelBuilder,
  scalar: Call | Cast,
  rounding: string,
  operands: readonly Operand[],
): Operand | undefined {
  const [{ form, code }] = operands;
  const from = scalar.kind === 'cast' ? scalar.operand.type : scalar.args[0].type;
  const [round, digits] = [ROUNDINGS.get(rounding), scaleOf(from) - scaleOf(scalar.type)];
  if (!round || !isExactType(from) || digits < 0 || digits > MAX_DROPPED_DIGITS) return undefined;
  if (form.kind !== 'integer' || Math.max(-form.min, form.max) > MAX_ROUNDED) return undefined;
  const unit = Number(`1e${digits}`);
  const quotient = kernel.constant('quotient', `${code} / ${kernel.number('unit', unit, 'float64')}`);
  const range = [Math.floor(form.min / unit), Math.ceil(form.max / unit) + 0] as const;
  return integerResult(kernel, scalar, operands, range, `${round(quotient)} + 0`);
}

export function emitRounding(kernel: KernelBuilder, call: Call, operands: readonly Operand[]): Operand | undefined {
  if (!ROUNDINGS.has(call.name) || call.type.kind !== 'decimal') return undefined;
  const places = call.args.length > 1 ? valueIfConstant(call.args[1]) : 0;
  return places === scaleOf(call.type) ? dropDigits(kernel, call, call.name, operands) : undefined;
}

/** The casts that lose digits, or a time of day. */
export function emitRoundingCast(kernel: KernelBuilder, cast: Cast, operand: Operand): Operand | undefined {
  const [from, to] = [cast.operand.type, cast.type];
  if (to.kind === 'date' && (from.kind === 'timestamp' || from.kind === 'timestamptz'))
    return operand.form.kind === 'integer' ? divideDown(kernel, operand, MICROSECONDS_A_DAY) : undefined;
  if (!isExactType(to)) return undefined;
  if (!isFloatType(from) || !isIntegerType(to)) return dropDigits(kernel, cast, 'round', [operand]);
  const { code } = operand;
  const limit = kernel.number('limit', Math.min(Number(integerRange(to)[1]), MAX_ROUNDED), 'float64');
  return checked(kernel, cast, [operand], `Math.floor(${code} + 0.5) + 0`, formOfType(to), (value) => [
    `!(Math.abs(${value}) <= ${limit} && Math.abs(${value} - ${code}) < 0.5)`,
  ]);
}
