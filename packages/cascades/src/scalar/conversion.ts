import { PlanisphereError } from '../errors.js';
import { cannotCast, implementCast } from '../types/cast.js';
import {
  canCast,
  commonType,
  comparesDirectly,
  decimalWith,
  isExactType,
  sameType,
  scaleOf,
  wholeDigitsOf,
} from '../types/coercion.js';
import { BOOLEAN, type DataType, DOUBLE, INTEGER, TEXT, UNKNOWN } from '../types/data-type.js';
import { decimalTypeOfText, typeOfNumberText } from '../types/number-text.js';
import { parseValue } from '../types/parse.js';
import { typeName } from '../types/type-name.js';
import { constant, constantValue } from './constant.js';
import type { Comparison, ComparisonOperator, Constant, Scalar } from './scalar.js';

/** The constant that a number in SQL text stands for: INTEGER, BIGINT or DECIMAL if it fits, else DOUBLE. */
export function numberLiteral(text: string): Constant {
  const type = typeOfNumberText(text);
  return constant(parseValue(text, type), type);
}

function castConstant(operand: Constant, type: DataType): Scalar {
  // Two spellings may be one opaque value, so the text is never made a constant that could be compared.
  if (type.kind === 'opaque' && operand.literal !== null) return { kind: 'cast', operand: cast(operand, TEXT), type };
  try {
    return constant(implementCast(operand.type, type)(constantValue(operand)), type);
  } catch (error) {
    // A bad literal is an error at once. Any other cast may stand in a branch that is never taken.
    if (operand.type.kind === 'unknown' || !(error instanceof PlanisphereError)) throw error;
    return { kind: 'cast', operand, type };
  }
}

/** `CAST(operand AS type)`: the operand itself if it has the type, and a constant for a constant. */
export function cast(operand: Scalar, type: DataType): Scalar {
  if (sameType(operand.type, type)) return operand;
  if (!canCast(operand.type, type, 'explicit')) throw cannotCast(operand.type, type);
  return operand.kind === 'constant' ? castConstant(operand, type) : { kind: 'cast', operand, type };
}

/** The cast that stores a value in a column. Unlike CAST, it fails on text that is too long. */
export function assignmentCast(operand: Scalar, type: DataType): Scalar {
  if (type.kind !== 'text' || type.length === undefined) return cast(operand, type);
  const { length } = type;
  if (operand.type.kind === 'text' && (operand.type.length ?? Infinity) <= length) return cast(operand, type);
  const text = cast(operand, TEXT);
  if (text.kind === 'constant')
    return constant(typeof text.literal === 'string' ? parseValue(text.literal, type) : null, type);
  return { kind: 'call', name: 'fit_length', args: [text, constant(length, INTEGER)], type };
}

/** The type that an `unknown` literal takes beside another type. It keeps all of its own digits and characters. */
export function literalTypeBeside(literal: Scalar, other: DataType): DataType {
  if (literal.kind !== 'constant' || typeof literal.literal !== 'string') return other;
  if (other.kind === 'decimal') return decimalTypeOfText(literal.literal);
  return other.kind === 'text' ? TEXT : other;
}

/** The type that all the scalars convert to, as the results of a CASE do. It is TEXT if all are `unknown`. */
export function commonTypeOf(scalars: readonly Scalar[], construct: string): DataType {
  let common = UNKNOWN;
  const widen = (type: DataType): void => {
    const wider = commonType(common, type);
    if (wider === undefined) {
      throw new PlanisphereError(
        'TYPE_MISMATCH',
        `${construct} types ${typeName(common)} and ${typeName(type)} cannot be matched`,
      );
    }
    common = wider;
  };
  for (const { type } of scalars) widen(type);
  for (const scalar of scalars) if (scalar.type.kind === 'unknown') widen(literalTypeBeside(scalar, common));
  return common.kind === 'unknown' ? TEXT : common;
}

/** An exact number as a DECIMAL of a scale that is at least its own. */
export function withScale(operand: Scalar, scale: number): Scalar {
  return cast(operand, decimalWith(wholeDigitsOf(operand.type), scale));
}

function typedBeside(operand: Scalar, other: DataType): Scalar {
  if (operand.type.kind !== 'unknown') return operand;
  return cast(operand, other.kind === 'unknown' ? TEXT : literalTypeBeside(operand, other));
}

/** The operand as a constant of the narrower type, if that loses nothing; the other side then needs no cast. */
function narrowed(operand: Scalar, type: DataType): Scalar | undefined {
  if (operand.kind !== 'constant') return undefined;
  const narrow = castConstant(operand, type);
  const back = cast(narrow, operand.type);
  return back.kind === 'constant' && back.literal === operand.literal ? narrow : undefined;
}

function widenedTo(operand: Scalar, type: DataType): Scalar {
  if (comparesDirectly(operand.type, type)) return operand;
  return isExactType(type) ? withScale(operand, scaleOf(type)) : cast(operand, type);
}

function comparableSides(operator: ComparisonOperator, left: Scalar, right: Scalar): readonly [Scalar, Scalar] {
  if (comparesDirectly(left.type, right.type)) return [left, right];
  const common = commonType(left.type, right.type);
  if (common === undefined) {
    const operation = `${typeName(left.type)} ${operator.toUpperCase()} ${typeName(right.type)}`;
    throw new PlanisphereError('TYPE_MISMATCH', `cannot compare ${operation}; cast one side`);
  }
  // A REAL holds few integers and decimals exactly, so it meets them as a DOUBLE.
  if (common.kind === 'real') return [cast(left, DOUBLE), cast(right, DOUBLE)];
  if (common.kind !== 'double' && common.kind !== 'interval') {
    const leftIsWider = comparesDirectly(left.type, common);
    const narrow = leftIsWider ? narrowed(left, right.type) : narrowed(right, left.type);
    if (narrow !== undefined) return leftIsWider ? [narrow, right] : [left, narrow];
  }
  return [widenedTo(left, common), widenedTo(right, common)];
}

/** A comparison, with its sides cast so that they compare directly. */
export function compare(operator: ComparisonOperator, a: Scalar, b: Scalar): Comparison {
  const [left, right] = comparableSides(operator, typedBeside(a, b.type), typedBeside(b, a.type));
  return { kind: 'comparison', operator, left, right, type: BOOLEAN };
}
