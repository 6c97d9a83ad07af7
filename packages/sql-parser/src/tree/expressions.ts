import type { Query } from './queries.js';
import type { Located, Name } from './source.js';

/** A scalar expression. Parentheses leave no node. */
export type Expression =
  | NullLiteral
  | BooleanLiteral
  | NumberLiteral
  | StringLiteral
  | Parameter
  | ColumnReference
  | Star
  | DefaultValue
  | UnaryOperation
  | BinaryOperation
  | LogicalOperation
  | IsTest
  | Between
  | PatternMatch
  | InList
  | InQuery
  | QuantifiedQuery
  | QuantifiedArray
  | Exists
  | ScalarSubquery
  | Case
  | Cast
  | Collate
  | FunctionCall
  | RowConstructor
  | ArrayConstructor;

/** `NULL`. */
export interface NullLiteral extends Located {
  readonly kind: 'null';
}

/** `TRUE` or `FALSE`. */
export interface BooleanLiteral extends Located {
  readonly kind: 'boolean';
  readonly value: boolean;
}

/** A number in decimal digits, such as `12`, `-1.50`, `.5` or `1e3`. A minus sign directly before it is part of it. */
export interface NumberLiteral extends Located {
  readonly kind: 'number';
  readonly text: string;
}

/** A string in any quoting, with its escapes resolved. */
export interface StringLiteral extends Located {
  readonly kind: 'string';
  readonly value: string;
}

/** `$1` has position 1. */
export interface Parameter extends Located {
  readonly kind: 'parameter';
  readonly position: number;
}

/** `column`, `table.column` or `schema.table.column`. */
export interface ColumnReference extends Located {
  readonly kind: 'column';
  readonly qualifiers: readonly Name[];
  readonly name: Name;
}

/** `*` or `table.*`: a select item, or the only argument of a call such as `count(*)`. */
export interface Star extends Located {
  readonly kind: 'star';
  readonly qualifiers: readonly Name[];
}

/** `DEFAULT`, which has a meaning only in `INSERT ... VALUES` and `UPDATE ... SET`. */
export interface DefaultValue extends Located {
  readonly kind: 'default';
}

/** A prefix operator. `~` is bitwise not, `@` absolute value, `|/` square root and `||/` cube root. */
export type UnaryOperator = 'not' | '-' | '+' | '~' | '@' | '|/' | '||/';

/** `NOT a`, `-a`. */
export interface UnaryOperation extends Located {
  readonly kind: 'unary';
  readonly operator: UnaryOperator;
  readonly operand: Expression;
}

/** `!=` is read as `<>`. */
export type ComparisonOperator = '=' | '<>' | '<' | '<=' | '>' | '>=';

/** An infix operator. `~`, `~*`, `!~` and `!~*` match regular expressions; `^@` is "starts with". */
export type BinaryOperator =
  | ComparisonOperator
  | 'is distinct from'
  | 'is not distinct from'
  | '+'
  | '-'
  | '*'
  | '/'
  | '%'
  | '^'
  | '||'
  | '~'
  | '~*'
  | '!~'
  | '!~*'
  | '^@'
  | '&'
  | '|'
  | '#'
  | '<<'
  | '>>';

/** `a + b`, `a < b`, `a IS DISTINCT FROM b`. */
export interface BinaryOperation extends Located {
  readonly kind: 'binary';
  readonly operator: BinaryOperator;
  readonly left: Expression;
  readonly right: Expression;
}

/** A whole chain of `AND` or of `OR`, with two or more operands. */
export interface LogicalOperation extends Located {
  readonly kind: 'logical';
  readonly operator: 'and' | 'or';
  readonly operands: readonly Expression[];
}

/** `a IS [NOT] NULL`, `TRUE`, `FALSE` or `UNKNOWN`; also `ISNULL` and `NOTNULL`. */
export interface IsTest extends Located {
  readonly kind: 'is';
  readonly operand: Expression;
  readonly negated: boolean;
  readonly test: 'null' | 'true' | 'false' | 'unknown';
}

/** `a [NOT] BETWEEN [SYMMETRIC] low AND high`. */
export interface Between extends Located {
  readonly kind: 'between';
  readonly operand: Expression;
  readonly negated: boolean;
  readonly symmetric: boolean;
  readonly low: Expression;
  readonly high: Expression;
}

/** `a [NOT] LIKE`, `ILIKE` or `SIMILAR TO pattern [ESCAPE e]`; also `~~`, `~~*`, `!~~` and `!~~*`. */
export interface PatternMatch extends Located {
  readonly kind: 'like';
  readonly operator: 'like' | 'ilike' | 'similar to';
  readonly operand: Expression;
  readonly negated: boolean;
  readonly pattern: Expression;
  readonly escape: Expression | undefined;
}

/** `a [NOT] IN (x, y)`, with one item or more. */
export interface InList extends Located {
  readonly kind: 'inList';
  readonly operand: Expression;
  readonly negated: boolean;
  readonly items: readonly Expression[];
}

/** `a [NOT] IN (query)`. */
export interface InQuery extends Located {
  readonly kind: 'inQuery';
  readonly operand: Expression;
  readonly negated: boolean;
  readonly query: Query;
}

/** What may stand before `ANY` or `ALL`. */
export type QuantifiedOperator =
  ComparisonOperator | 'like' | 'not like' | 'ilike' | 'not ilike' | '~' | '~*' | '!~' | '!~*';

/** `a = ANY (query)`, `a < ALL (query)`. `SOME` is read as `ANY`. */
export interface QuantifiedQuery extends Located {
  readonly kind: 'quantifiedQuery';
  readonly operator: QuantifiedOperator;
  readonly quantifier: 'any' | 'all';
  readonly operand: Expression;
  readonly query: Query;
}

/** `a = ANY (ARRAY[1, 2])`. The array is any expression: people also write `'{1,2}'` and `$1`. */
export interface QuantifiedArray extends Located {
  readonly kind: 'quantifiedArray';
  readonly operator: QuantifiedOperator;
  readonly quantifier: 'any' | 'all';
  readonly operand: Expression;
  readonly array: Expression;
}

/** `EXISTS (query)`. */
export interface Exists extends Located {
  readonly kind: 'exists';
  readonly query: Query;
}

/** `(query)` used as a value. */
export interface ScalarSubquery extends Located {
  readonly kind: 'subquery';
  readonly query: Query;
}

/** `CASE [operand] WHEN ... THEN ... [ELSE ...] END`. */
export interface Case extends Located {
  readonly kind: 'case';
  readonly operand: Expression | undefined;
  readonly branches: readonly CaseBranch[];
  readonly otherwise: Expression | undefined;
}

/** One `WHEN condition THEN result`. */
export interface CaseBranch {
  readonly condition: Expression;
  readonly result: Expression;
}

/** `CAST(a AS type)`, `a::type`, and typed literals: `DATE '2020-01-01'`, `INTERVAL '3' MONTH`. */
export interface Cast extends Located {
  readonly kind: 'cast';
  readonly operand: Expression;
  readonly type: TypeName;
}

/** A unit that can qualify an interval. */
export type IntervalField = 'year' | 'month' | 'day' | 'hour' | 'minute' | 'second';

/** `DAY TO SECOND`. A single field, as in `INTERVAL '3' MONTH`, is both `from` and `to`. */
export interface IntervalFields {
  readonly from: IntervalField;
  readonly to: IntervalField;
}

/**
 * A type as written, in lower case. Names of several words become PostgreSQL's one-word aliases:
 * `float8`, `varchar`, `varbit`, `timestamp`, `timestamptz`, `time` and `timetz`.
 */
export interface TypeName extends Located {
  readonly name: string;
  /** The numbers in parentheses, as in `DECIMAL(15, 2)`. */
  readonly modifiers: readonly number[];
  readonly intervalFields: IntervalFields | undefined;
  /** Whether `[]` follows. */
  readonly array: boolean;
}

/** `a COLLATE "C"`. */
export interface Collate extends Located {
  readonly kind: 'collate';
  readonly operand: Expression;
  readonly collation: Name;
}

/**
 * A call of a scalar, aggregate, window or table function; also `COALESCE`, `NULLIF`, `GREATEST`,
 * `LEAST` and `GROUPING`. Special syntax becomes the call that PostgreSQL makes of it:
 *
 * - `EXTRACT(YEAR FROM d)` is `extract('year', d)`
 * - `SUBSTRING(s FROM a FOR n)` is `substring(s, a, n)`
 * - `TRIM([BOTH | LEADING | TRAILING] c FROM s)` is `btrim`, `ltrim` or `rtrim` of `(s, c)`
 * - `POSITION(a IN s)` is `strpos(s, a)`
 * - `OVERLAY(s PLACING r FROM a FOR n)` is `overlay(s, r, a, n)`
 * - `t AT TIME ZONE z` is `timezone(z, t)`
 * - `(a, b) OVERLAPS (c, d)` is `overlaps(a, b, c, d)`
 * - `CURRENT_DATE`, `CURRENT_TIME`, `CURRENT_TIMESTAMP`, `LOCALTIME` and `LOCALTIMESTAMP` are calls
 *   of those names
 */
export interface FunctionCall extends Located {
  readonly kind: 'call';
  /** In lower case, without the schema `pg_catalog` or `public`. */
  readonly name: Name;
  readonly args: readonly Expression[];
  readonly distinct: boolean;
  /** `string_agg(a, ',' ORDER BY b)`. */
  readonly orderBy: readonly OrderItem[];
  /** `percentile_cont(0.5) WITHIN GROUP (ORDER BY b)`. */
  readonly withinGroup: readonly OrderItem[];
  readonly filter: Expression | undefined;
  /** `OVER w` is a specification with only a `base`. */
  readonly over: WindowSpecification | undefined;
}

/** `(a, b)` or `ROW(a, b)`. */
export interface RowConstructor extends Located {
  readonly kind: 'row';
  readonly items: readonly Expression[];
}

/** `ARRAY[a, b]`. */
export interface ArrayConstructor extends Located {
  readonly kind: 'array';
  readonly items: readonly Expression[];
}

/** One key of an `ORDER BY`. */
export interface OrderItem {
  readonly expression: Expression;
  readonly descending: boolean;
  readonly nulls: 'first' | 'last' | undefined;
}

/** What stands in the parentheses of `OVER (...)` or `WINDOW w AS (...)`. */
export interface WindowSpecification extends Located {
  readonly base: Name | undefined;
  readonly partitionBy: readonly Expression[];
  readonly orderBy: readonly OrderItem[];
  readonly frame: WindowFrame | undefined;
}

/** A frame. Without `BETWEEN`, it ends at the current row. */
export interface WindowFrame extends Located {
  readonly unit: 'rows' | 'range' | 'groups';
  readonly start: FrameBound;
  readonly end: FrameBound;
  readonly exclude: 'current row' | 'group' | 'ties' | undefined;
}

/** One end of a frame. */
export type FrameBound =
  | { readonly kind: 'unboundedPreceding' | 'currentRow' | 'unboundedFollowing' }
  | { readonly kind: 'preceding' | 'following'; readonly offset: Expression };
