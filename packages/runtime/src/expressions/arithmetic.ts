import {
  type Call,
  type Cast,
  type DataType,
  integerRange,
  isExactType,
  isFloatType,
  scaleOf,
} from '@planisphere/cascades';
import type { KernelBuilder } from '../codegen/kernel-builder.js';
import { anyNull, type Operand } from '../codegen/operand.js';
import { exactForm, FLOAT, type Form, integerForm, type IntegerForm } from '../values/form.js';
import { MICROSECONDS_A_DAY } from '../values/interval.js';
import { definitionOf } from './calls.js';

/*
 * Each emitter computes the usual case in place. Where the ranges cannot prove that result right, the code tests it
 * and hands the rare row to the function's definition, which gives the wide result or raises the error.
 */

type Range = readonly [number, number];

interface IntegerOperator {
  range(left: IntegerForm, right: IntegerForm): Range;
  code(left: string, right: string, int32: boolean): string;
  readonly divides?: boolean;
}

const magnitude = ({ min, max }: IntegerForm): number => Math.max(-min, max);
const whole = (code: string, int32: boolean): string => (int32 ? `(${code}) | 0` : code);
const extremes = (...values: number[]): Range => [Math.min(...values) + 0, Math.max(...values) + 0];

/** Adding zero turns -0 into 0. */
const INTEGER_OPERATORS = new Map<string, IntegerOperator>([
  ['+/2', { range: (a, b) => [a.min + b.min, a.max + b.max], code: (a, b, int32) => whole(`${a} + ${b}`, int32) }],
  ['-/2', { range: (a, b) => [a.min - b.max, a.max - b.min], code: (a, b, int32) => whole(`${a} - ${b}`, int32) }],
  ['-/1', { range: (a) => [0 - a.max, 0 - a.min], code: (a) => `0 - ${a}` }],
  ['abs/1', { range: (a) => [0, magnitude(a)], code: (a) => `Math.abs(${a})` }],
  [
    '*/2',
    {
      range: (a, b) => extremes(a.min * b.min, a.min * b.max, a.max * b.min, a.max * b.max),
      code: (a, b, int32) => (int32 ? `Math.imul(${a}, ${b})` : `${a} * ${b} + 0`),
    },
  ],
  [
    '//2',
    {
      divides: true,
      range: (a, b) =>
        b.min > 0
          ? extremes(...[a.min / b.min, a.min / b.max, a.max / b.min, a.max / b.max].map(Math.trunc))
          : [-magnitude(a), magnitude(a)],
      code: (a, b, int32) => (int32 ? `(${a} / ${b}) | 0` : `Math.trunc(${a} / ${b}) + 0`),
    },
  ],
  [
    '%/2',
    {
      divides: true,
      range: (a, b) =>
        extremes(0, Math.max(a.min, Math.min(0, 1 - magnitude(b))), Math.min(a.max, Math.max(0, magnitude(b) - 1))),
      code: (a, b, int32) => (int32 ? `(${a} % ${b}) | 0` : `${a} - Math.trunc(${a} / ${b}) * ${b} + 0`),
    },
  ],
]);

const FLOAT_OPERATORS = new Set(['+', '-', '*', '/']);
/** Functions of one double. The definition takes over where the result is not finite. */
const FLOAT_FUNCTIONS = new Map([
  ['-', '-'],
  ['ln', 'Math.log'],
  ...['abs', 'sqrt', 'floor', 'ceil', 'trunc', 'sin', 'cos'].map((name) => [name, `Math.${name}`] as const),
]);
/** Days from 1970 between which every date is valid. */
const COMMON_DATES: Range = [-700_000, 2_900_000];
const MAX_EXACT_POWER_OF_TEN = 22;

const isHeldAsInteger = (type: DataType): boolean => isExactType(type) || type.kind === 'date';

export function hasArithmeticEmitter({ name, args, type }: Call): boolean {
  if (type.kind === 'double')
    return (
      (args.length === 1 ? FLOAT_FUNCTIONS.has(name) : args.length === 2 && FLOAT_OPERATORS.has(name)) &&
      args.every((arg) => isFloatType(arg.type))
    );
  return (
    INTEGER_OPERATORS.has(`${name}/${args.length}`) &&
    isHeldAsInteger(type) &&
    args.every((arg) => isHeldAsInteger(arg.type))
  );
}

/** The result of `code`, recomputed by the scalar's definition when any of the doubts holds. */
export function checked(
  kernel: KernelBuilder,
  scalar: Call | Cast,
  operands: readonly Operand[],
  code: string,
  form: Form,
  doubts: (result: string) => string[],
): Operand {
  const isNull = anyNull(kernel, operands);
  const result = kernel.variable('result', code);
  const tests = doubts(result);
  if (tests.length > 0) {
    // A call that is known to give a number lets the kernel be translated.
    const exact = `${form.kind === 'wide' ? '' : '+'}${definitionOf(kernel, scalar)}(${operands.map((operand) => operand.code).join(', ')})`;
    kernel.line(`if (${tests.join(' || ')}) ${result} = ${isNull ? `${isNull} ? 0 : ${exact}` : exact};`);
  }
  return { form, code: result, isNull };
}

/** An integer result with the given range, checked against its type and against what a double holds exactly. */
export function integerResult(
  kernel: KernelBuilder,
  scalar: Call | Cast,
  operands: readonly Operand[],
  [min, max]: Range,
  code: string,
  doubt?: string,
): Operand {
  const [typeMin, typeMax] = integerRange(scalar.type).map(Number);
  const [surelyMin, surelyMax] = scalar.type.kind === 'date' ? COMMON_DATES : [typeMin, typeMax];
  const [low, high] = [Math.max(surelyMin, Number.MIN_SAFE_INTEGER), Math.min(surelyMax, Number.MAX_SAFE_INTEGER)];
  const form = exactForm(Math.max(min, typeMin), Math.min(max, typeMax));
  return checked(kernel, scalar, operands, code, form, (value) => [
    ...(doubt ? [doubt] : []),
    ...(min < low ? [`${value} < ${kernel.number('low', low, 'float64')}`] : []),
    ...(max > high ? [`${value} > ${kernel.number('high', high, 'float64')}`] : []),
  ]);
}

/** Decimal division: both sides at one scale, while that is exact, so that the quotient is rounded once. */
function emitDecimalDivision(kernel: KernelBuilder, call: Call, operands: readonly Operand[]): Operand | undefined {
  const scales = call.args.map(({ type }) => scaleOf(type));
  const scaled = operands.flatMap(({ form, code }, side) => {
    const factor = Number(`1e${Math.max(...scales) - scales[side]}`);
    const isExact = form.kind === 'integer' && magnitude(form) * factor <= Number.MAX_SAFE_INTEGER;
    return isExact ? `(${code} * ${kernel.number('factor', factor, 'float64')})` : [];
  });
  if (scaled.length < 2) return undefined;
  return checked(kernel, call, operands, `${scaled.join(' / ')} + 0`, FLOAT, () => [`${operands[1].code} === 0`]);
}

export function emitArithmetic(kernel: KernelBuilder, call: Call, operands: readonly Operand[]): Operand | undefined {
  if (call.name === 'divide') return emitDecimalDivision(kernel, call, operands);
  if (!hasArithmeticEmitter(call)) return undefined;
  const [left, right = left] = operands;
  if (call.type.kind === 'double') {
    const mayUnderflow = call.name === '*' || call.name === '/';
    const code =
      operands.length === 1
        ? `${FLOAT_FUNCTIONS.get(call.name)}(${left.code})`
        : `${left.code} ${call.name} ${right.code}`;
    return checked(kernel, call, operands, code, FLOAT, (value) => [
      `!(Math.abs(${value}) < Infinity)`,
      ...(mayUnderflow ? [`(${value} === 0 && ${left.code} !== 0 && ${right.code} !== 0)`] : []),
    ]);
  }
  const operator = INTEGER_OPERATORS.get(`${call.name}/${operands.length}`);
  if (!operator || left.form.kind !== 'integer' || right.form.kind !== 'integer') return undefined;
  const range = operator.range(left.form, right.form);
  const int32 = [left.form, right.form, integerForm(...range)].every(({ lane }) => lane === 'int32');
  const mayDivideByZero = operator.divides && (right.isNull || (right.form.min <= 0 && right.form.max >= 0));
  const code = operator.code(left.code, right.code, int32);
  return integerResult(kernel, call, operands, range, code, mayDivideByZero ? `${right.code} === 0` : undefined);
}

/** What a cast multiplies by, if it is one between integers that loses nothing. */
function castFactor(from: DataType, to: DataType): number | undefined {
  if (from.kind === 'date' && (to.kind === 'timestamp' || to.kind === 'timestamptz')) return MICROSECONDS_A_DAY;
  if (!isExactType(from) || !isExactType(to)) return undefined;
  const digits = scaleOf(to) - scaleOf(from);
  return digits >= 0 && digits <= MAX_EXACT_POWER_OF_TEN ? Number(`1e${digits}`) : undefined;
}

export function emitNumericCast(kernel: KernelBuilder, cast: Cast, operand: Operand): Operand | undefined {
  const [from, to] = [cast.operand.type, cast.type];
  const { form, code, isNull } = operand;
  if (to.kind === 'double' && isFloatType(from)) return operand;
  if (form.kind !== 'integer') return undefined;
  if (to.kind === 'double' && isExactType(from) && scaleOf(from) <= MAX_EXACT_POWER_OF_TEN) {
    const divisor = kernel.number('unit', Number(`1e${scaleOf(from)}`), 'float64');
    return { form: FLOAT, code: kernel.constant('value', `${code} / ${divisor}`), isNull };
  }
  const factor = castFactor(from, to);
  if (factor === undefined) return undefined;
  const scaled = factor === 1 ? code : `${code} * ${kernel.number('factor', factor, 'float64')}`;
  return integerResult(kernel, cast, [operand], [form.min * factor, form.max * factor], scaled);
}
