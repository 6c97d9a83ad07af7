import type { Expression, FunctionCall, OrderItem, WindowSpecification } from './expressions.js';
import type { Located, Name, QualifiedName } from './source.js';
import type { Option } from './statements.js';

/** A body with the clauses that apply to the whole of it. Redundant parentheses leave no node. */
export interface Query extends Located {
  readonly kind: 'query';
  readonly with: WithClause | undefined;
  readonly body: QueryBody;
  readonly orderBy: readonly OrderItem[];
  /** From `LIMIT` or `FETCH FIRST`; `LIMIT ALL` is a NULL literal. */
  readonly limit: Expression | undefined;
  /** `FETCH FIRST n ROWS WITH TIES`. */
  readonly withTies: boolean;
  readonly offset: Expression | undefined;
}

/** A `Query` appears here only when it has clauses of its own. `TABLE t` is read as `SELECT * FROM t`. */
export type QueryBody = Select | SetOperation | Values | Query;

/** `WITH [RECURSIVE] ...`. */
export interface WithClause {
  readonly recursive: boolean;
  readonly tables: readonly CommonTable[];
}

/** `name (columns) AS [[NOT] MATERIALIZED] (query)`. */
export interface CommonTable extends Located {
  readonly name: Name;
  readonly columns: readonly Name[];
  readonly materialized: boolean | undefined;
  readonly query: Query;
}

/** `SELECT` up to its `WINDOW` clause. */
export interface Select extends Located {
  readonly kind: 'select';
  /** Plain `DISTINCT`; false under `DISTINCT ON`. */
  readonly distinct: boolean;
  readonly distinctOn: readonly Expression[];
  readonly items: readonly SelectItem[];
  readonly from: readonly FromItem[];
  readonly where: Expression | undefined;
  readonly groupBy: GroupBy | undefined;
  readonly having: Expression | undefined;
  readonly windows: readonly NamedWindow[];
}

/** An output column, or several when the expression is a star. */
export interface SelectItem {
  readonly expression: Expression;
  readonly alias: Name | undefined;
}

/** `GROUP BY [DISTINCT] ...`, where `DISTINCT` drops repeated grouping sets. */
export interface GroupBy {
  readonly distinct: boolean;
  readonly elements: readonly GroupingElement[];
}

/** An expression, `ROLLUP`, `CUBE` or `GROUPING SETS`. `(a, b)` and `()` are row constructors. */
export type GroupingElement = Expression | Rollup | GroupingSets;

/** `ROLLUP (a, (b, c))` or `CUBE (...)`. */
export interface Rollup extends Located {
  readonly kind: 'rollup' | 'cube';
  readonly items: readonly Expression[];
}

/** `GROUPING SETS (...)`. */
export interface GroupingSets extends Located {
  readonly kind: 'groupingSets';
  readonly sets: readonly GroupingElement[];
}

/** `WINDOW name AS (...)`. */
export interface NamedWindow {
  readonly name: Name;
  readonly specification: WindowSpecification;
}

/** A whole chain of one operator, with two or more inputs that associate to the left. */
export interface SetOperation extends Located {
  readonly kind: 'setOperation';
  readonly operator: 'union' | 'intersect' | 'except';
  readonly all: boolean;
  readonly inputs: readonly QueryBody[];
}

/** `VALUES (...), (...)`. */
export interface Values extends Located {
  readonly kind: 'values';
  readonly rows: readonly (readonly Expression[])[];
}

/** An item of a `FROM` clause. */
export type FromItem = TableReference | FileReference | DerivedTable | TableFunction | Join;

/** `AS name (columns)`. */
export interface TableAlias {
  readonly name: Name;
  readonly columns: readonly Name[];
}

/** A table, view or common table by name. */
export interface TableReference extends Located {
  readonly kind: 'table';
  readonly table: QualifiedName;
  /** After `PARTITION`, the user partitions to read. */
  readonly partitions?: readonly Name[];
  readonly alias: TableAlias | undefined;
}

/** A file, a folder or a glob, and how to read it. */
export interface FileLocation {
  readonly path: string;
  readonly options: readonly Option[];
}

/** `'file.parquet'` or `read_csv('file', option => value)` in place of a table. */
export interface FileReference extends Located, FileLocation {
  readonly kind: 'file';
  readonly alias: TableAlias | undefined;
}

/** `[LATERAL] (query)`. */
export interface DerivedTable extends Located {
  readonly kind: 'derived';
  readonly lateral: boolean;
  readonly query: Query;
  readonly alias: TableAlias | undefined;
}

/** `generate_series(1, 3) [WITH ORDINALITY]`. It is lateral with or without the keyword. */
export interface TableFunction extends Located {
  readonly kind: 'function';
  readonly call: FunctionCall;
  readonly ordinality: boolean;
  readonly alias: TableAlias | undefined;
}

/** Two items joined. Only a cross join has no condition, and only one in parentheses an alias. */
export interface Join extends Located {
  readonly kind: 'join';
  readonly type: 'inner' | 'left' | 'right' | 'full' | 'cross';
  readonly left: FromItem;
  readonly right: FromItem;
  readonly condition: JoinCondition | undefined;
  readonly alias: TableAlias | undefined;
}

/** `ON ...`, `USING (...)` or `NATURAL`. */
export type JoinCondition =
  | { readonly kind: 'on'; readonly expression: Expression }
  | { readonly kind: 'using'; readonly columns: readonly Name[] }
  | { readonly kind: 'natural' };
