import type { Call, Scalar } from '../scalar/scalar.js';
import type { DataType } from '../types/data-type.js';
import type { Operation, Value } from '../types/value.js';
import type { Moments } from './moments.js';
import type { Parameter, Returns, Signature, ValueOf, ValuesOf } from './signature.js';

interface Documented {
  readonly name: string;
  readonly aliases?: readonly string[];
  readonly description: string;
  /** What may follow SELECT, and its result as text. A function without one is internal, and left out of the docs. */
  readonly example?: readonly [sql: string, result: string];
}

/** Resolves a call, so that one function can be written with others. */
export type Caller = (name: string, ...args: Scalar[]) => Scalar;

export interface ComputedOverload extends Signature {
  /** Binds the types once, outside the function that runs on each row. */
  readonly implement: (argTypes: readonly DataType[], resultType: DataType) => Operation;
  /** Gives a better scalar for some arguments, such as constant ones. */
  readonly expand?: (args: readonly Scalar[], call: Caller) => Scalar | undefined;
}

/** Shorthand for another scalar, so it never appears in a plan. */
export interface ExpandedOverload extends Signature {
  readonly implement?: undefined;
  readonly expand: (args: readonly Scalar[], call: Caller) => Scalar;
}

export interface ScalarFunction extends Documented {
  readonly kind?: 'scalar';
  readonly overloads: readonly (ComputedOverload | ExpandedOverload)[];
  /** Without this, a NULL argument gives NULL and the implementation never sees one. */
  readonly seesNulls?: boolean;
  /** `stable` reads the statement's clock; `volatile` may differ on every call. */
  readonly volatility?: 'stable' | 'volatile';
  /** Whether some arguments raise an error. */
  readonly mayFail?: boolean | ((call: Call) => boolean);
  /** Whether one call may take far longer than its arguments are long, as a regular expression may. */
  readonly mayRunAway?: boolean | ((call: Call) => boolean);
}

/** The state of one aggregate in one group. */
export interface Accumulator {
  add(...values: Value[]): void;
  /** It may be called between adds. */
  result(): Value;
}

/** Values in ascending order. */
export interface Ranked {
  readonly length: number;
  at(rank: number): Value | undefined;
}

/** How an aggregate follows from the order of one of its arguments. The others are the same in all rows. */
export interface Ranking {
  readonly rankedArgument: number;
  readonly pick: (ranked: Ranked, args: readonly Value[], order: Operation<number>) => Value;
}

export interface AccumulatedOverload extends Signature {
  readonly accumulate: (argTypes: readonly DataType[], resultType: DataType) => () => Accumulator;
  /** The aggregate that combines the results of parts of a group. */
  readonly mergedBy?: string;
  /** Its state grows with each row. */
  readonly keepsValues?: boolean;
  /** For an engine that keeps the moments itself. One argument stands for both y and x. */
  readonly statistic?: (moments: Moments) => Value;
  /** For an engine that keeps the values itself. */
  readonly ranking?: Ranking;
  readonly compose?: undefined;
}

/** A formula over other aggregates, which both runs it and splits it into phases. */
export interface ComposedOverload extends Signature {
  readonly compose: (args: readonly Scalar[], aggregate: Caller, call: Caller) => Scalar;
}

export type AggregateOverload = AccumulatedOverload | ComposedOverload;

export interface AggregateFunction extends Documented {
  readonly kind: 'aggregate';
  readonly overloads: readonly AggregateOverload[];
  /** Rows with any NULL argument are skipped; with this, only those whose first is NULL. */
  readonly seesLaterNulls?: boolean;
  /** Repeated values do not change the result, so DISTINCT does not matter. */
  readonly ignoresRepeats?: boolean;
  /** Its last two arguments come from WITHIN GROUP: the value, and whether the order is descending. */
  readonly withinGroup?: boolean;
}

/** The runtime implements these, because they depend on a row's place in its partition. */
export interface WindowFunction extends Documented {
  readonly kind: 'window';
  readonly overloads: readonly Signature[];
}

export type FunctionDefinition = ScalarFunction | AggregateFunction | WindowFunction;

/** An overload whose implementation depends on the types, such as on a decimal's scale. */
export function typedOverload<const Parameters extends readonly Parameter[], Result extends Returns>(
  parameters: Parameters,
  returns: Result,
  implement: (
    argTypes: readonly DataType[],
    resultType: DataType,
  ) => (...values: ValuesOf<Parameters>) => ValueOf<Result> | null,
): ComputedOverload;
export function typedOverload(
  parameters: readonly Parameter[],
  returns: Returns,
  implement: ComputedOverload['implement'],
): ComputedOverload {
  return { parameters, returns, implement };
}

/** An overload that computes its result from the arguments' values. */
export function overload<const Parameters extends readonly Parameter[], Result extends Returns>(
  parameters: Parameters,
  returns: Result,
  run: (...values: ValuesOf<Parameters>) => ValueOf<Result> | null,
): ComputedOverload {
  return typedOverload(parameters, returns, () => run);
}

/** One overload for each number of arguments from `required` on. The implementation has defaults for the rest. */
export function optionalAfter(required: number, full: ComputedOverload): ComputedOverload[] {
  const counts = Array.from({ length: full.parameters.length - required + 1 }, (_, extra) => required + extra);
  return counts.map((count) => ({ ...full, parameters: full.parameters.slice(0, count) }));
}

export function expansion(
  parameters: readonly Parameter[],
  returns: Returns,
  expand: ExpandedOverload['expand'],
): ExpandedOverload {
  return { parameters, returns, expand };
}

/** Remembers the last result, for an argument that is usually constant, such as a pattern. */
export function rememberingLast<Result>(
  compute: (first: string, second: string) => Result,
): (first: string, second?: string) => Result {
  let last: { first: string; second: string; result: Result } | undefined;
  return (first, second = '') => {
    if (last?.first !== first || last.second !== second) last = { first, second, result: compute(first, second) };
    return last.result;
  };
}
