export interface DecimalType {
  readonly kind: 'decimal';
  readonly precision: number;
  readonly scale: number;
}

export interface TextType {
  readonly kind: 'text';
  /** The declared limit of `VARCHAR(n)` and `CHAR(n)`, in characters. */
  readonly length?: number;
}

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

export type DataType = SimpleType | DecimalType | TextType | OpaqueType;

export const BOOLEAN: DataType = { kind: 'boolean' };
export const SMALLINT: DataType = { kind: 'smallint' };
export const INTEGER: DataType = { kind: 'integer' };
export const BIGINT: DataType = { kind: 'bigint' };
export const REAL: DataType = { kind: 'real' };
export const DOUBLE: DataType = { kind: 'double' };
export const TEXT: DataType = { kind: 'text' };
export const BYTEA: DataType = { kind: 'bytea' };
export const DATE: DataType = { kind: 'date' };
export const TIME: DataType = { kind: 'time' };
export const TIMESTAMP: DataType = { kind: 'timestamp' };
export const TIMESTAMPTZ: DataType = { kind: 'timestamptz' };
export const INTERVAL: DataType = { kind: 'interval' };
export const UNKNOWN: DataType = { kind: 'unknown' };

export const MAX_DECIMAL_PRECISION = 38;

export function decimal(precision: number, scale: number): DecimalType {
  return { kind: 'decimal', precision, scale };
}
