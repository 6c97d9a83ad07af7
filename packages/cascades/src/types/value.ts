/** An exact integer: a number when it is a safe integer, otherwise a bigint. One spelling each, so `===` and `<` work. */
export type Integer = number | bigint;

/** A length of time. Months and days are kept apart, because their lengths vary. */
export interface Interval {
  readonly months: number;
  readonly days: number;
  /** A safe integer. */
  readonly micros: number;
}

/**
 * A SQL value inside the engine. Its type says how to read it:
 *
 * | type | value |
 * | --- | --- |
 * | boolean | boolean |
 * | smallint, integer, real, double | number |
 * | bigint | Integer |
 * | decimal | Integer, unscaled |
 * | date | number of days since 1970 |
 * | time | number of microseconds since midnight |
 * | timestamp, timestamptz | Integer of microseconds since 1970, in UTC |
 * | interval | Interval |
 * | text | string |
 * | bytea | string with one code unit for each byte |
 */
export type Value = null | boolean | Integer | string | Interval;

/** The value of each kind of type, NULL aside. */
export interface ValueOfKind {
  boolean: boolean;
  smallint: number;
  integer: number;
  bigint: Integer;
  decimal: Integer;
  real: number;
  double: number;
  text: string;
  bytea: string;
  date: number;
  time: number;
  timestamp: Integer;
  timestamptz: Integer;
  interval: Interval;
  unknown: string;
}

/**
 * A function on values. It is declared as a method so that an implementation may name the narrower values that the SQL
 * types of its arguments guarantee.
 */
export type Operation<Result = Value> = { run(...values: Value[]): Result }['run'];
