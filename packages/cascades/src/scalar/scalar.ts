import type { LogicalPlan } from '../algebra/logical-plan.js';
import type { DataType } from '../types/data-type.js';
import type { Interval } from '../types/value.js';

/** Unique within one query. */
export type ColumnId = number;

/** Both the declaration of a column and a reference to it. */
export interface Column {
  readonly kind: 'column';
  readonly id: ColumnId;
  /** For display only. */
  readonly name: string;
  readonly type: DataType;
}

/** A `Value` that JSON can hold: bigints, NaN and the infinities are spelled as strings. */
export type Literal = null | boolean | number | string | Interval;

/** Make one with `constant`, and read it with `constantValue`. */
export interface Constant {
  readonly kind: 'constant';
  readonly literal: Literal;
  readonly type: DataType;
}

/** What the optimizer knows of a function that a catalog declares. */
export interface CallTraits {
  readonly volatility: 'immutable' | 'stable' | 'volatile';
  readonly strict: boolean;
}

/** A function or operator. The name and the arguments' types select the implementation. */
export interface Call {
  readonly kind: 'call';
  readonly name: string;
  readonly args: readonly Scalar[];
  readonly type: DataType;
  /** Present if the function is not built in. */
  readonly declared?: CallTraits;
}

/** Converts the operand to `type`. */
export interface Cast {
  readonly kind: 'cast';
  readonly operand: Scalar;
  readonly type: DataType;
}

/** All but `is not distinct from` give NULL when a side is NULL. */
export type ComparisonOperator = '=' | '<>' | '<' | '<=' | '>' | '>=' | 'is not distinct from';

/** The sides' values compare directly: the same kind of type, or exact numbers of the same scale. */
export interface Comparison {
  readonly kind: 'comparison';
  readonly operator: ComparisonOperator;
  readonly left: Scalar;
  readonly right: Scalar;
  readonly type: DataType;
}

/** A three-valued AND or OR. */
export interface Junction {
  readonly kind: 'and' | 'or';
  readonly operands: readonly Scalar[];
  readonly type: DataType;
}

/** `NOT operand` or `operand IS NULL`. */
export interface UnaryTest {
  readonly kind: 'not' | 'isNull';
  readonly operand: Scalar;
  readonly type: DataType;
}

/** The values are distinct, not null, and compare directly with the operand. */
export interface InList {
  readonly kind: 'in';
  readonly operand: Scalar;
  readonly values: readonly Constant[];
  readonly type: DataType;
}

/** Only the branch that is taken is evaluated. */
export interface Case {
  readonly kind: 'case';
  readonly branches: readonly { readonly when: Scalar; readonly then: Scalar }[];
  readonly otherwise: Scalar;
  readonly type: DataType;
}

/** Operands after the first that is not null are not evaluated. */
export interface Coalesce {
  readonly kind: 'coalesce';
  readonly operands: readonly Scalar[];
  readonly type: DataType;
}

/** Made by the binder and removed by the rewrites. The plan may refer to columns of any enclosing query. */
export interface Subquery {
  readonly kind: 'subquery';
  /**
   * `scalar`: `body` on the plan's only row, or NULL without one.
   * `exists`: whether the plan has a row; `body` is TRUE.
   * `any`: the three-valued OR of `body` over the plan's rows. `IN` and `ALL` are written with it.
   */
  readonly mode: 'scalar' | 'exists' | 'any';
  readonly plan: LogicalPlan;
  readonly body: Scalar;
  readonly type: DataType;
}

/** A typed expression over the columns of one row. */
export type Scalar =
  Column | Constant | Call | Cast | Comparison | Junction | UnaryTest | InList | Case | Coalesce | Subquery;

/** Defines a new column. */
export interface Assignment {
  readonly column: Column;
  readonly value: Scalar;
}

/** One key of an order. */
export interface SortKey {
  readonly column: Column;
  readonly descending: boolean;
  readonly nullsFirst: boolean;
}

/** An aggregate over the rows of a group that pass `filter`, and the column that holds its result. */
export interface AggregateCall {
  readonly column: Column;
  /** `count` without arguments is `count(*)`. */
  readonly name: string;
  readonly args: readonly Scalar[];
  readonly distinct: boolean;
  readonly filter?: Scalar;
  /** The order in which the function must see its rows. */
  readonly orderBy?: readonly SortKey[];
}

/**
 * One end of a window frame. With `rows` and `groups`, `value` is a constant, signed distance from the current row.
 * With `range`, it is the current row's sort key already moved by the offset, and compares directly with that key.
 */
export type FrameBound =
  { readonly kind: 'unbounded' } | { readonly kind: 'current' } | { readonly kind: 'offset'; readonly value: Scalar };

/** The rows of its partition that a window function sees, both ends included. */
export interface WindowFrame {
  readonly unit: 'rows' | 'range' | 'groups';
  readonly start: FrameBound;
  readonly end: FrameBound;
  /** The rows around the current one that are left out. */
  readonly exclude?: 'current row' | 'group' | 'ties';
}

/** A window function, or an aggregate used as one. */
export interface WindowCall {
  readonly column: Column;
  readonly name: string;
  readonly args: readonly Scalar[];
  readonly filter?: Scalar;
  readonly frame: WindowFrame;
}
