import {
  type Call,
  cast,
  DATE,
  MICROS_PER_HOUR,
  MICROS_PER_MINUTE,
  readsTimeOfDay,
  type Scalar,
  TIME_UNITS,
} from '@planisphere/cascades';
import type { KernelBuilder } from '../codegen/kernel-builder.js';
import type { Operand } from '../codegen/operand.js';
import { exactForm, integerForm } from '../values/form.js';
import { MICROSECONDS_A_DAY } from '../values/interval.js';
import { valueIfConstant } from './calls.js';
import { divideDown } from './rounding.js';
import type { Emit, Scope } from './scope.js';
import { lookUpOperand } from './tabulate.js';

/*
 * Functions of a timestamp. What concerns its time of day is arithmetic, and what concerns the calendar is looked up
 * by its day.
 */

const DATE_FIELD = /^(year|month|day|extract_(quarter|week|dow|isodow|doy|isoyear|decade|century|millennium))$/;

/** Each clock field's unit, and the span within which it counts. */
const CLOCK_FIELDS = new Map<string, readonly [number, number]>([
  ['extract_hour', [MICROS_PER_HOUR, MICROSECONDS_A_DAY]],
  ['extract_minute', [MICROS_PER_MINUTE, MICROS_PER_HOUR]],
  ['extract_second', [1, MICROS_PER_MINUTE]],
  ['extract_milliseconds', [1, MICROS_PER_MINUTE]],
  ['extract_microseconds', [1, MICROS_PER_MINUTE]],
]);

const isTimestamp = ({ type }: Scalar): boolean => type.kind === 'timestamp' || type.kind === 'timestamptz';

/** The microseconds since the last whole span. */
function within(kernel: KernelBuilder, moment: Operand, span: number): Operand {
  const whole = `${divideDown(kernel, moment, span).code} * ${kernel.number('span', span, 'float64')}`;
  return { ...moment, form: integerForm(0, span - 1), code: kernel.constant('micros', `${moment.code} - ${whole}`) };
}

/** Adds a number from `least` to `greatest`, if a double holds every result. */
function shift(
  kernel: KernelBuilder,
  moment: Operand,
  by: string,
  least: number,
  greatest = least,
): Operand | undefined {
  if (moment.form.kind !== 'integer') return undefined;
  const form = exactForm(moment.form.min + least, moment.form.max + greatest);
  if (form.kind !== 'integer') return undefined;
  return { ...moment, form, code: kernel.constant('moment', `${moment.code} + ${by}`) };
}

function atMidnight(scope: Scope, call: Call, moment: Operand): Operand | undefined {
  const day = divideDown(scope.kernel, moment, MICROSECONDS_A_DAY);
  return lookUpOperand(scope, day, DATE, (date) => ({
    ...call,
    args: call.args.map((argument) => (isTimestamp(argument) ? cast(date, argument.type) : argument)),
  }));
}

function emitTruncation(scope: Scope, call: Call, moment: Operand, written: string): Operand | undefined {
  const unit = TIME_UNITS.get(written.toLowerCase());
  if (!unit) return undefined;
  if (unit.months > 0 || unit.days > 1) return atMidnight(scope, call, moment);
  const span = unit.micros || MICROSECONDS_A_DAY;
  return shift(scope.kernel, moment, `-${within(scope.kernel, moment, span).code}`, 1 - span, 0);
}

function emitShift(scope: Scope, call: Call, moment: Operand): Operand | undefined {
  const { kernel } = scope;
  const by = valueIfConstant(call.args[1]);
  if (!by || typeof by !== 'object') return undefined;
  if (by.months !== 0) {
    const moved = atMidnight(scope, call, moment);
    return moved && shift(kernel, moved, within(kernel, moment, MICROSECONDS_A_DAY).code, 0, MICROSECONDS_A_DAY);
  }
  const micros = (call.name === '-' ? -1 : 1) * (by.days * MICROSECONDS_A_DAY + by.micros);
  if (![micros, by.days * MICROSECONDS_A_DAY].every(Number.isSafeInteger)) return undefined;
  return shift(kernel, moment, kernel.number('micros', micros, 'float64'), micros);
}

export function emitTimestampFunction(scope: Scope, call: Call, emit: Emit): Operand | undefined {
  const { name, args } = call;
  const source = args.at(name === 'date_trunc' ? 1 : 0);
  const moment = source && isTimestamp(source) ? emit(source) : undefined;
  if (moment?.form.kind !== 'integer') return undefined;
  if (name === 'extract_epoch') return moment;
  if (name === '+' || name === '-') return emitShift(scope, call, moment);
  if (DATE_FIELD.test(name)) return atMidnight(scope, call, moment);
  const clockField = CLOCK_FIELDS.get(name);
  if (clockField) return divideDown(scope.kernel, within(scope.kernel, moment, clockField[1]), clockField[0]);
  const written = valueIfConstant(args.find((argument) => argument !== source));
  if (typeof written !== 'string') return undefined;
  if (name === 'date_trunc') return emitTruncation(scope, call, moment, written);
  return name === 'to_char' && !readsTimeOfDay(written) ? atMidnight(scope, call, moment) : undefined;
}
