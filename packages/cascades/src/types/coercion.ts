import { type DataType, decimal, type DecimalType, MAX_DECIMAL_PRECISION, TEXT } from './data-type.js';

export type TypeKind = Exclude<DataType['kind'], 'opaque'>;

/** Where a conversion happens: unasked, when a value is stored in a column, or in a CAST. */
export type CastContext = 'implicit' | 'assignment' | 'explicit';

/** Each converts implicitly to those after it. */
const NUMBER_RANKS: Partial<Record<DataType['kind'], number>> = {
  smallint: 1,
  integer: 2,
  bigint: 3,
  decimal: 4,
  real: 5,
  double: 6,
};
const INSTANT_RANKS: Partial<Record<DataType['kind'], number>> = { date: 1, timestamp: 2, timestamptz: 3 };

const SMALLINT_DIGITS = decimal(5, 0);
const INTEGER_DIGITS = decimal(10, 0);
const BIGINT_DIGITS = decimal(19, 0);

/** Whether the types are equal, modifiers included. */
export function sameType(a: DataType, b: DataType): boolean {
  if (a.kind === 'decimal' && b.kind === 'decimal') return a.precision === b.precision && a.scale === b.scale;
  if (a.kind === 'text' && b.kind === 'text') return a.length === b.length;
  if (a.kind === 'opaque' && b.kind === 'opaque') return a.name === b.name;
  return a.kind === b.kind;
}

/** SMALLINT, INTEGER or BIGINT. */
export function isIntegerType({ kind }: DataType): boolean {
  return kind === 'integer' || kind === 'bigint' || kind === 'smallint';
}

/** An integer type or DECIMAL. */
export function isExactType(type: DataType): boolean {
  return type.kind === 'decimal' || isIntegerType(type);
}

/** REAL or DOUBLE. */
export function isFloatType({ kind }: DataType): boolean {
  return kind === 'double' || kind === 'real';
}

/** An exact or a floating-point type. */
export function isNumericType({ kind }: DataType): boolean {
  return NUMBER_RANKS[kind] !== undefined;
}

/** The digits after the point of an exact type. */
export function scaleOf(type: DataType): number {
  return type.kind === 'decimal' ? type.scale : 0;
}

/** The narrowest DECIMAL that holds every value of an exact type. */
export function asDecimalType(type: DataType): DecimalType {
  if (type.kind === 'decimal') return type;
  return type.kind === 'smallint' ? SMALLINT_DIGITS : type.kind === 'integer' ? INTEGER_DIGITS : BIGINT_DIGITS;
}

/** The digits before the point of an exact type. */
export function wholeDigitsOf(type: DataType): number {
  const { precision, scale } = asDecimalType(type);
  return precision - scale;
}

/** A DECIMAL with that many digits before the point, or as many as fit. */
export function decimalWith(wholeDigits: number, scale: number): DecimalType {
  return decimal(Math.max(1, Math.min(MAX_DECIMAL_PRECISION, wholeDigits + scale)), scale);
}

export function convertsImplicitly(from: DataType['kind'], to: DataType['kind']): boolean {
  if (from === to) return from !== 'opaque';
  if (from === 'unknown') return true;
  const ranks = NUMBER_RANKS[from] === undefined ? INSTANT_RANKS : NUMBER_RANKS;
  return (ranks[from] ?? Infinity) < (ranks[to] ?? 0) || (from === 'time' && to === 'interval');
}

function convertsOnAssignment(from: DataType, to: DataType): boolean {
  if (to.kind === 'text' || (isNumericType(from) && isNumericType(to))) return true;
  if (to.kind === 'time') return from.kind === 'timestamp' || from.kind === 'timestamptz' || from.kind === 'interval';
  return INSTANT_RANKS[from.kind] !== undefined && INSTANT_RANKS[to.kind] !== undefined;
}

function convertsExplicitly(from: DataType, to: DataType): boolean {
  if (from.kind === 'text') return to.kind !== 'unknown';
  return (from.kind === 'boolean' && isIntegerType(to)) || (isIntegerType(from) && to.kind === 'boolean');
}

/** Whether values of one type convert to another in the given context. */
export function canCast(from: DataType, to: DataType, context: CastContext): boolean {
  if (convertsImplicitly(from.kind, to.kind) || sameType(from, to)) return true;
  if (context === 'implicit') return false;
  return convertsOnAssignment(from, to) || (context === 'explicit' && convertsExplicitly(from, to));
}

/** The type that both convert to implicitly, as in CASE and UNION. It is `unknown` only if both are. */
export function commonType(a: DataType, b: DataType): DataType | undefined {
  if (sameType(a, b) || b.kind === 'unknown') return a;
  if (a.kind === 'unknown') return b;
  if (a.kind === 'text' && b.kind === 'text') return TEXT;
  if (isExactType(a) && isExactType(b) && (a.kind === 'decimal' || b.kind === 'decimal')) {
    return decimalWith(Math.max(wholeDigitsOf(a), wholeDigitsOf(b)), Math.max(scaleOf(a), scaleOf(b)));
  }
  if (convertsImplicitly(a.kind, b.kind)) return b;
  return convertsImplicitly(b.kind, a.kind) ? a : undefined;
}

/** Whether values of the two types can be compared as they are: the same kind, or exact numbers of one scale. */
export function comparesDirectly(a: DataType, b: DataType): boolean {
  if (a.kind === 'opaque') return sameType(a, b);
  return isExactType(a) && isExactType(b) ? scaleOf(a) === scaleOf(b) : a.kind === b.kind;
}
