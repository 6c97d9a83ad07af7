import type { Expression, OrderItem, Query } from '@planisphere/sql-parser';
import { resolveCall } from '../../functions/calls.js';
import { constant } from '../../scalar/constant.js';
import { cast, compare } from '../../scalar/conversion.js';
import { scalarKey } from '../../scalar/key.js';
import { isNull, or } from '../../scalar/logic.js';
import type { Column, Scalar, SortKey } from '../../scalar/scalar.js';
import { canCast } from '../../types/coercion.js';
import { BIGINT } from '../../types/data-type.js';
import { typeName } from '../../types/type-name.js';
import { bindExpression, valueIfConstant } from '../expressions/expression.js';
import { UP_TO_PEERS } from '../expressions/frames.js';
import { at, fail } from '../failures.js';
import type { Relation } from '../relation.js';
import { type Binding, openScope, type Scope, type Surroundings } from '../scope.js';
import { PlanBuilder } from './plan-builder.js';

/** A sort key that is not a column yet. */
export interface Ordering {
  readonly value: Scalar;
  readonly descending: boolean;
  readonly nullsFirst: boolean;
}

const ZERO = constant(0, BIGINT);
const ONE = constant(1, BIGINT);
const NO_LIMIT = constant(null, BIGINT);

/** NULLs sort as the largest values. */
export function directionOf({ descending, nulls }: OrderItem): Omit<Ordering, 'value'> {
  return { descending, nullsFirst: nulls ? nulls === 'first' : descending };
}

/** Sorting by a row is sorting by its fields, whose NULLs are largest whatever is said of the row's. */
export function withRowsSpread(items: readonly OrderItem[]): readonly OrderItem[] {
  return items.flatMap((item) =>
    item.expression.kind === 'row' && item.expression.items.every(({ kind }) => kind !== 'number')
      ? item.expression.items.map((expression) => ({ expression, descending: item.descending, nulls: undefined }))
      : item,
  );
}

export function orderingOf(value: Scalar, item: OrderItem): Ordering {
  return { value, ...directionOf(item) };
}

export function orderingKey({ value, descending, nullsFirst }: Ordering): string {
  return `${scalarKey(value)} ${descending} ${nullsFirst}`;
}

/** The order without the keys that repeat an earlier column, and so decide nothing. */
export function withoutRepeats(orderBy: readonly SortKey[], decided: readonly Column[] = []): SortKey[] {
  const seen = new Set(decided.map(({ id }) => id));
  return orderBy.filter(({ column }) => !seen.has(column.id) && seen.add(column.id));
}

export function numberRows(
  builder: PlanBuilder,
  name: 'row_number' | 'rank' | 'dense_rank',
  window: { partitionBy: readonly Column[]; orderBy: readonly SortKey[] },
  binding: Binding,
): Column {
  const column = binding.ids.column(name, BIGINT);
  const functions = [{ column, name, args: [], frame: UP_TO_PEERS }];
  builder.stack((input) => ({ kind: 'window', input, ...window, functions }));
  return column;
}

/** Keeps the first row in the order for each value of the keys, as DISTINCT ON does. */
export function keepFirstRows(
  builder: PlanBuilder,
  keys: readonly Column[],
  orderBy: readonly SortKey[],
  binding: Binding,
): void {
  const window = { partitionBy: [...new Set(keys)], orderBy: withoutRepeats(orderBy, keys) };
  builder.filter(compare('<=', numberRows(builder, 'row_number', window, binding), ONE));
}

/** A BIGINT, which is a constant unless it reads a subquery or an enclosing query. */
function bindRowCount(node: Expression, clause: string, scope: Scope): Scalar {
  const written = bindExpression(node, scope);
  if (!canCast(written.type, BIGINT, 'assignment')) {
    fail('TYPE_MISMATCH', `the argument of ${clause} must be a number, not ${typeName(written.type)}`, node);
  }
  const count = at(node, () => cast(written, BIGINT));
  const value = at(node, () => valueIfConstant(count));
  if (value === undefined) return count;
  if (Number(value) < 0) fail('INVALID_ARGUMENT', `${clause} cannot be negative`, node);
  return value === null ? NO_LIMIT : constant(Math.min(Number(value), Number.MAX_SAFE_INTEGER), BIGINT);
}

function orZero(count: Scalar): Scalar {
  return resolveCall('coalesce', [count, ZERO]);
}

/** A slice whose ends are known only when the query runs, or that includes ties, is a filter on the rows' numbers. */
function sliceByNumbers(relation: Relation, query: Query, offset: Scalar, count: Scalar, scope: Scope): Relation {
  const builder = new PlanBuilder(relation.plan, scope);
  const window = { partitionBy: [], orderBy: relation.orderBy };
  const skipped = builder.column(orZero(offset), 'offset');
  const taken = builder.column(count, 'count');
  const number = numberRows(builder, 'row_number', window, scope.binding);
  const rank = query.withTies ? numberRows(builder, 'rank', window, scope.binding) : number;
  builder.filter(compare('>', number, skipped));
  builder.filter(or([isNull(taken), compare('<=', resolveCall('-', [rank, skipped]), taken)]));
  if (query.withTies) builder.filter(or([isNull(taken), compare('>', taken, ZERO)]));
  return { ...relation, plan: builder.build() };
}

export function applyLimit(relation: Relation, query: Query, surroundings: Surroundings): Relation {
  if (!query.limit && !query.offset) return relation;
  const scope = openScope(surroundings, { name: 'LIMIT or OFFSET' });
  const count = query.limit ? bindRowCount(query.limit, 'LIMIT', scope) : NO_LIMIT;
  const offset = query.offset ? bindRowCount(query.offset, 'OFFSET', scope) : ZERO;
  if (query.withTies && query.orderBy.length === 0) fail('INVALID_QUERY', 'WITH TIES needs an ORDER BY', query);
  if (query.withTies || count.kind !== 'constant' || offset.kind !== 'constant') {
    return sliceByNumbers(relation, query, offset, count, scope);
  }
  const slice = { offset: Number(offset.literal), count: count.literal === null ? null : Number(count.literal) };
  if (slice.offset === 0 && slice.count === null) return relation;
  return { ...relation, plan: { kind: 'limit', input: relation.plan, orderBy: relation.orderBy, ...slice } };
}
