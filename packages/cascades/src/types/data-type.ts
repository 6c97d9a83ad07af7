/** An exact number of `precision` digits, `scale` of them after the point. */
export interface DecimalType {
  readonly kind: 'decimal';
  readonly precision: number;
  readonly scale: number;
}

/** Text, which compares by its UTF-8 bytes. */
export interface TextType {
  readonly kind: 'text';
  /** The declared limit of `VARCHAR(n)` and `CHAR(n)`, in characters. */
  readonly length?: number;
}

/** A type without modifiers. */
export interface SimpleType {
  readonly kind:
    | 'boolean'
    | 'smallint'
    | 'integer'
    | 'bigint'
    | 'real'
    | 'double'
    | 'bytea'
    | 'date'
    | 'time'
    | 'timestamp'
    | 'timestamptz'
    | 'interval'
    /** A NULL or string literal that has not met a type yet. It never leaves the binder. */
    | 'unknown';
}

/** A type that only the caller's engine knows, such as `uuid`. Its only constant is NULL; a literal is a cast of text. */
export interface OpaqueType {
  readonly kind: 'opaque';
  readonly name: string;
}

/** The type of a column or an expression. */
export type DataType = SimpleType | DecimalType | TextType | OpaqueType;

/** TRUE or FALSE. */
export const BOOLEAN: DataType = { kind: 'boolean' };
/** A 16-bit integer. */
export const SMALLINT: DataType = { kind: 'smallint' };
/** A 32-bit integer. */
export const INTEGER: DataType = { kind: 'integer' };
/** A 64-bit integer. */
export const BIGINT: DataType = { kind: 'bigint' };
/** A 32-bit floating-point number. */
export const REAL: DataType = { kind: 'real' };
/** A 64-bit floating-point number. */
export const DOUBLE: DataType = { kind: 'double' };
/** Text of any length. */
export const TEXT: DataType = { kind: 'text' };
/** A string of bytes. */
export const BYTEA: DataType = { kind: 'bytea' };
/** A calendar day. */
export const DATE: DataType = { kind: 'date' };
/** A time of day. */
export const TIME: DataType = { kind: 'time' };
/** A date and a time, without a time zone. */
export const TIMESTAMP: DataType = { kind: 'timestamp' };
/** An instant, shown in UTC. */
export const TIMESTAMPTZ: DataType = { kind: 'timestamptz' };
/** A length of time. */
export const INTERVAL: DataType = { kind: 'interval' };
/** The type of a literal that has not met another type yet. */
export const UNKNOWN: DataType = { kind: 'unknown' };

/** The most digits that a DECIMAL holds. */
export const MAX_DECIMAL_PRECISION = 38;

/** `DECIMAL(precision, scale)`. */
export function decimal(precision: number, scale: number): DecimalType {
  return { kind: 'decimal', precision, scale };
}
