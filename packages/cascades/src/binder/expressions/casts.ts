import type { Cast, Located, TypeName } from '@planisphere/sql-parser';
import type { ColumnDefinition } from '../../catalog/table.js';
import { resolveCall } from '../../functions/calls.js';
import { constant } from '../../scalar/constant.js';
import { assignmentCast, cast, literalTypeBeside } from '../../scalar/conversion.js';
import type { Scalar } from '../../scalar/scalar.js';
import { asDecimalType, canCast, isExactType } from '../../types/coercion.js';
import { TEXT } from '../../types/data-type.js';
import { typeName } from '../../types/type-name.js';
import { fail, placed } from '../failures.js';
import { bindType } from '../names/data-types.js';
import type { Scope } from '../scope.js';
import { bindExpression, isUntyped } from './expression.js';

export function bindCast({ operand, type }: Cast, scope: Scope): Scalar {
  return castTo(bindExpression(operand, scope), type);
}

export function castTo(operand: Scalar, target: TypeName): Scalar {
  const type = bindType(target);
  if (type.kind === 'decimal' && target.modifiers.length === 0) {
    // NUMERIC without a scale keeps the digits that its operand has.
    if (isUntyped(operand)) return cast(operand, literalTypeBeside(operand, type));
    if (isExactType(operand.type)) return cast(operand, asDecimalType(operand.type));
  }
  return target.intervalFields ? castToIntervalFields(operand, target) : cast(operand, type);
}

const BARE_NUMBER = /^\s*[+-]?(?:\d+\.?\d*|\.\d+)\s*$/;

/** In `INTERVAL '3' MONTH`, the last field gives a bare number its unit, and all that is smaller is dropped. */
function castToIntervalFields(operand: Scalar, target: TypeName): Scalar {
  const unit = target.intervalFields?.to ?? 'second';
  const isBare = isUntyped(operand) && typeof operand.literal === 'string' && BARE_NUMBER.test(operand.literal);
  const interval = cast(
    isBare ? constant(`${String(operand.literal)} ${unit}`, operand.type) : operand,
    bindType(target),
  );
  return unit === 'second' ? interval : resolveCall('date_trunc', [constant(unit, TEXT), interval]);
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
