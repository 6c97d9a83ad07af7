import type { Cast, IntervalFields, Located, TypeName } from '@planisphere/sql-parser';
import type { ColumnDefinition } from '../../catalog/table.js';
import { resolveCall } from '../../functions/calls.js';
import { evaluateConstant } from '../../scalar/compile.js';
import { constant } from '../../scalar/constant.js';
import { assignmentCast, cast, literalTypeBeside } from '../../scalar/conversion.js';
import type { Scalar } from '../../scalar/scalar.js';
import { asDecimalType, canCast, isExactType } from '../../types/coercion.js';
import { INTERVAL, TEXT } from '../../types/data-type.js';
import { parseInterval } from '../../types/interval-text.js';
import { typeName } from '../../types/type-name.js';
import { fail, failUnsupported, placed } from '../failures.js';
import { bindType, MICROSECOND_DIGITS } from '../names/data-types.js';
import type { Scope } from '../scope.js';
import { bindExpression, isUntyped } from './expression.js';

const CLOCK_TYPES = new Set(['time', 'timestamp', 'timestamptz', 'interval']);
const UNITS_BY_DIGITS = new Map([
  [0, 'second'],
  [3, 'milliseconds'],
]);

export function bindCast({ operand, type }: Cast, scope: Scope): Scalar {
  return castTo(bindExpression(operand, scope), type, scope);
}

export function castTo(operand: Scalar, target: TypeName, { binding }: Scope): Scalar {
  const type = bindType(target, binding.catalog.declarations.types);
  if (type.kind === 'decimal' && target.modifiers.length === 0) {
    // NUMERIC without a scale keeps the digits that its operand has.
    if (isUntyped(operand)) return cast(operand, literalTypeBeside(operand, type));
    if (isExactType(operand.type)) return cast(operand, asDecimalType(operand.type));
  }
  if (target.intervalFields) return castToIntervalFields(operand, target.intervalFields);
  const isRounded = CLOCK_TYPES.has(type.kind) && target.modifiers[0] < MICROSECOND_DIGITS;
  return isRounded ? roundSeconds(cast(operand, type), target) : cast(operand, type);
}

/** `TIMESTAMP(0)` and `TIMESTAMP(3)` round to seconds and to milliseconds. */
function roundSeconds(value: Scalar, target: TypeName): Scalar {
  const [digits] = target.modifiers;
  const unit = UNITS_BY_DIGITS.get(digits);
  if (!unit || value.type.kind === 'interval') failUnsupported(`a cast to ${target.name}(${digits})`, target);
  const half = constant({ months: 0, days: 0, micros: 10 ** (MICROSECOND_DIGITS - digits) / 2 }, INTERVAL);
  return cast(resolveCall('date_trunc', [constant(unit, TEXT), resolveCall('+', [value, half])]), value.type);
}

/** In `INTERVAL '3' MONTH`, the last field gives a bare number its unit, and all that is smaller is dropped. */
function castToIntervalFields(operand: Scalar, { from, to: unit }: IntervalFields): Scalar {
  const text = isUntyped(operand) ? operand.literal : undefined;
  const interval =
    typeof text === 'string' ? constant(parseInterval(text, unit, from), INTERVAL) : cast(operand, INTERVAL);
  if (unit === 'second') return interval;
  const truncated = resolveCall('date_trunc', [constant(unit, TEXT), interval]);
  return interval.kind === 'constant' ? constant(evaluateConstant(truncated), INTERVAL) : truncated;
}

/** The value as it is stored in a column. */
export function storedAs(value: Scalar, column: Pick<ColumnDefinition, 'name' | 'type'>, node: Located): Scalar {
  if (!canCast(value.type, column.type, 'assignment')) {
    const types = `${typeName(column.type)}, but the value is ${typeName(value.type)}`;
    fail('TYPE_MISMATCH', `column "${column.name}" is ${types}; cast it`, node);
  }
  try {
    return assignmentCast(value, column.type);
  } catch (error) {
    throw placed(error, node);
  }
}
