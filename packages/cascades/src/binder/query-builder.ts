import { aggregate, distinctColumns, filter, join, project } from '../algebra/builders.js';
import { ColumnSet } from '../algebra/column-set.js';
import { IdSource } from '../algebra/id-source.js';
import type { LogicalPlan, LogicalQuery } from '../algebra/logical-plan.js';
import { outputOf } from '../algebra/logical-properties.js';
import { inputsOf } from '../algebra/plan-structure.js';
import type { Catalog } from '../catalog/catalog.js';
import { nameKey } from '../catalog/names.js';
import { type ErrorCode, PlanisphereError, suggest } from '../errors.js';
import { resolveAggregate } from '../functions/aggregates.js';
import { conjunctsOf } from '../rewrite/expressions.js';
import { cast, commonTypeOf } from '../scalar/conversion.js';
import type { Column, Scalar, SortKey } from '../scalar/scalar.js';
import { columnsOf } from '../scalar/traversal.js';
import { typeName } from '../types/type-name.js';
import { resolveFunction } from './expressions/calls.js';
import { typed } from './expressions/expression.js';
import { parameterConstant } from './expressions/parameters.js';

/** An aggregate by name, such as `{ name: 'sum', args: [price] }`. `count` without arguments counts rows. */
export interface AggregateDescription {
  readonly name: string;
  readonly args?: readonly Scalar[];
  readonly distinct?: boolean;
}

/** A sort key. NULLs are largest unless `nullsFirst` says otherwise. */
export interface SortDescription {
  readonly column: Column;
  readonly descending?: boolean;
  readonly nullsFirst?: boolean;
}

function reject(code: ErrorCode, message: string, suggestion?: string): never {
  const hint = suggestion === undefined ? '' : `. Did you mean "${suggestion}"?`;
  throw new PlanisphereError(code, message + hint, { suggestion });
}

function requireColumns(scalars: readonly Scalar[], available: readonly Column[]): void {
  const known = new Set(available);
  const missing = scalars.flatMap(columnsOf).find((column) => !known.has(column));
  if (missing) reject('UNKNOWN_COLUMN', `column "${missing.name}" is not among those of the input`);
}

function conditionsOf(condition: Scalar, available: readonly Column[]): readonly Scalar[] {
  if (condition.type.kind !== 'boolean')
    reject('TYPE_MISMATCH', `a condition must be BOOLEAN, not ${typeName(condition.type)}`);
  requireColumns([condition], available);
  return conjunctsOf(condition);
}

/** A query under construction. Each method checks its arguments and gives a new one. */
export class RelationBuilder {
  constructor(
    private readonly ids: IdSource,
    private readonly plan: LogicalPlan,
    /** Its outputs, in order. */
    readonly columns: readonly Column[],
    private readonly order: readonly SortKey[] = [],
  ) {}

  /** The output of that name. After a join, a side's own `column` tells apart two of one name. */
  column(name: string): Column {
    const [column, other] = this.columns.filter((candidate) => nameKey(candidate.name) === nameKey(name));
    if (other) reject('AMBIGUOUS_NAME', `column "${name}" is ambiguous`);
    const names = this.columns.map((candidate) => candidate.name);
    return column ?? reject('UNKNOWN_COLUMN', `column "${name}" does not exist`, suggest(name, names));
  }

  filter(condition: Scalar): RelationBuilder {
    const plan = filter(this.plan, conditionsOf(condition, this.columns));
    return new RelationBuilder(this.ids, plan, this.columns, this.order);
  }

  /** Replaces the outputs. */
  select(outputs: Readonly<Record<string, Scalar>>): RelationBuilder {
    requireColumns(Object.values(outputs), this.columns);
    const assignments = Object.entries(outputs).map(([name, written]) => {
      const value = typed(written);
      return { column: this.ids.column(name, value.type), value };
    });
    const columns = assignments.map(({ column }) => column);
    return new RelationBuilder(this.ids, project(this.plan, assignments), columns, this.order);
  }

  /** A semi or anti join keeps only this side's outputs. */
  join(
    right: RelationBuilder,
    condition: Scalar,
    type: 'inner' | 'left' | 'full' | 'semi' | 'anti' = 'inner',
  ): RelationBuilder {
    this.requireSeparate(right);
    const both = [...this.columns, ...right.columns];
    const plan = join(type, this.plan, right.plan, conditionsOf(condition, both));
    return new RelationBuilder(this.ids, plan, type === 'semi' || type === 'anti' ? this.columns : both);
  }

  /** Gives the keys, then the aggregates. Without aggregates it is DISTINCT. */
  aggregate(keys: readonly Column[], aggregates: Readonly<Record<string, AggregateDescription>> = {}): RelationBuilder {
    const calls = Object.entries(aggregates).map(([output, call]) => {
      const { name, args, type } = resolveAggregate(nameKey(call.name), call.args ?? []);
      return { column: this.ids.column(output, type), name, args, distinct: call.distinct ?? false };
    });
    requireColumns([...keys, ...calls.flatMap(({ args }) => args)], this.columns);
    const distinctKeys = distinctColumns(keys);
    const columns = [...distinctKeys, ...calls.map(({ column }) => column)];
    return new RelationBuilder(this.ids, aggregate(this.plan, distinctKeys, calls), columns);
  }

  /** Matches outputs by position. They keep this side's names. */
  unionAll(other: RelationBuilder): RelationBuilder {
    this.requireSeparate(other);
    if (other.columns.length !== this.columns.length) {
      reject('INVALID_QUERY', `the sides of the union have ${this.columns.length} and ${other.columns.length} columns`);
    }
    const columns = this.columns.map((column, position) =>
      this.ids.column(column.name, commonTypeOf([column, other.columns[position]], 'UNION')),
    );
    const arms = [this, other].map((side) => {
      const assignments = columns.map(({ name, type }, position) => ({
        column: this.ids.column(name, type),
        value: cast(side.columns[position], type),
      }));
      return { plan: project(side.plan, assignments), columns: assignments.map(({ column }) => column) };
    });
    return new RelationBuilder(this.ids, { kind: 'unionAll', arms, columns }, columns);
  }

  /** The order lasts through `filter`, `select` and `limit`. */
  orderBy(...keys: readonly SortDescription[]): RelationBuilder {
    const order = keys.map(({ column, descending = false, nullsFirst = descending }) => ({
      column,
      descending,
      nullsFirst,
    }));
    requireColumns(
      order.map(({ column }) => column),
      this.columns,
    );
    return new RelationBuilder(this.ids, this.plan, this.columns, order);
  }

  limit(count: number, offset = 0): RelationBuilder {
    if (![count, offset].every((rows) => Number.isSafeInteger(rows) && rows >= 0)) {
      reject('INVALID_ARGUMENT', 'a limit and its offset must be integers that are not negative');
    }
    const plan: LogicalPlan = { kind: 'limit', input: this.plan, orderBy: this.order, offset, count };
    return new RelationBuilder(this.ids, plan, this.columns, this.order);
  }

  /** What `optimizeQuery` takes, with the builder's `ids`. */
  build(): LogicalQuery {
    return {
      plan: this.plan,
      outputs: this.columns.map((column) => ({ name: column.name, column })),
      orderBy: this.order,
    };
  }

  /** Each column is defined once in a query, so no part of a plan may stand in two places. */
  private requireSeparate(other: RelationBuilder): void {
    if (other.ids !== this.ids) reject('INVALID_ARGUMENT', 'the two sides come from different builders');
    if (scannedColumns(this.plan).intersects(scannedColumns(other.plan))) {
      reject('INVALID_ARGUMENT', 'the two sides share a scan; scan the table again for the second');
    }
  }
}

function scannedColumns(plan: LogicalPlan): ColumnSet {
  return plan.kind === 'scan' ? outputOf(plan) : ColumnSet.unionOf(inputsOf(plan).map(scannedColumns));
}

/** Builds one query without SQL. */
export class QueryBuilder {
  readonly ids = new IdSource();

  constructor(private readonly catalog: Catalog) {}

  scan(name: string, alias?: string): RelationBuilder {
    const table =
      this.catalog.table(name) ??
      reject('UNKNOWN_TABLE', `table "${name}" does not exist`, suggest(name, this.catalog.names('table')));
    const outputs = table.columns.map((column) => this.ids.column(column.name, column.type));
    const columns = outputs.map((column, position) => ({ column, position }));
    return new RelationBuilder(this.ids, { kind: 'scan', table, alias: alias ?? table.name, columns }, outputs);
  }

  /** A JavaScript value as a constant. A string takes the type of what it meets, as a literal does. */
  value(value: unknown): Scalar {
    return parameterConstant(value);
  }

  /** A call of an operator such as `+`, a built-in function, or one that the catalog declares. */
  call(name: string, ...args: readonly Scalar[]): Scalar {
    return resolveFunction(nameKey(name), args, { catalog: this.catalog, now: undefined });
  }
}
