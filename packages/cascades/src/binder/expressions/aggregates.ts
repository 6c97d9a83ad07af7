import type { FunctionCall, Located } from '@planisphere/sql-parser';
import { resolveAggregate } from '../../functions/aggregates.js';
import { isVolatile } from '../../functions/calls.js';
import { scalarKey } from '../../scalar/key.js';
import type { Column, Scalar } from '../../scalar/scalar.js';
import { BIGINT, INTEGER } from '../../types/data-type.js';
import { fail } from '../failures.js';
import { type Ordering, orderingKey, orderingOf } from '../queries/ordering.js';
import { type Clause, inClause, recordReference, type Reference, type Scope } from '../scope.js';
import { bindArguments } from './calls.js';
import { bindRow } from './comparisons.js';
import { bindCondition, bindExpression, typed } from './expression.js';

/** An aggregate call that is waiting for its operator. */
export interface PendingAggregate {
  readonly column: Column;
  readonly name: string;
  /** `count` has several only as the fields of a row. */
  readonly args: readonly Scalar[];
  readonly distinct: boolean;
  readonly filter: Scalar | undefined;
  readonly orderBy: readonly Ordering[];
}

/** A call of `grouping`, whose value is known once the grouping sets are. */
export interface PendingGrouping {
  readonly column: Column;
  readonly args: readonly Scalar[];
  readonly node: FunctionCall;
}

/** An aggregate within is refused later, unless it turns out to belong to an enclosing query. */
const ARGUMENTS: Clause = { name: 'the arguments of an aggregate', aggregates: true };
const STORED_ARGUMENTS: Clause = { name: ARGUMENTS.name, stored: true };
const MAX_GROUPING_ARGUMENTS = 31;

function requireAggregatesAllowed({ clause }: Scope, node: Located): void {
  if (!clause.aggregates) fail('INVALID_QUERY', `an aggregate cannot stand in ${clause.name}`, node);
}

/** An aggregate belongs to the innermost query whose columns it reads. */
function ownerOf(references: readonly Reference[], scope: Scope): Scope {
  for (let level: Scope | undefined = scope; level; level = level.outer) {
    const { block } = level;
    if (references.some((reference) => reference.scope.block === block)) return level;
  }
  return scope;
}

function claimReferences(references: readonly Reference[], owner: Scope): void {
  for (const reference of references) {
    if (reference.scope.block !== owner.block) continue;
    if (!reference.source) fail('INVALID_QUERY', 'aggregates cannot be nested', reference);
    reference.aggregated = true;
  }
}

function bindWithinGroup(node: FunctionCall, scope: Scope): { value: Scalar; descending: boolean } | undefined {
  const [item, extra] = node.withinGroup;
  if (!item) return undefined;
  if (extra) fail('INVALID_QUERY', 'WITHIN GROUP takes one sort key', extra.expression);
  return { value: bindExpression(item.expression, scope), descending: item.descending };
}

/** The fields of the row in `count(DISTINCT (a, b))`. */
function bindDistinctRow({ name, distinct, args }: FunctionCall, scope: Scope): Scalar[] | undefined {
  const [row] = args;
  const countsRows =
    name.text === 'count' && distinct && args.length === 1 && row.kind === 'row' && row.items.length > 1;
  return countsRows ? bindRow(row, scope).map(typed) : undefined;
}

function requireOrderAmongArguments(node: FunctionCall, args: readonly Scalar[], orderBy: readonly Ordering[]): void {
  const keys = new Set(args.map(scalarKey));
  const stray = orderBy.findIndex(({ value }) => !keys.has(scalarKey(value)));
  if (stray < 0) return;
  fail('INVALID_QUERY', 'with DISTINCT, an aggregate is ordered only by its arguments', node.orderBy[stray].expression);
}

export function bindAggregate(node: FunctionCall, scope: Scope): Scalar {
  const { references, ids } = scope.binding;
  const start = references.length;
  const inner = inClause(scope, scope.clause.stored ? STORED_ARGUMENTS : ARGUMENTS);
  const fields = bindDistinctRow(node, inner);
  const written = fields ?? bindArguments(node, inner);
  const { name, args, type } = fields
    ? { name: 'count', args: fields, type: BIGINT }
    : resolveAggregate(node.name.text, written, bindWithinGroup(node, inner));
  const filter = node.filter && bindCondition(node.filter, inner, 'FILTER');
  const orderBy = node.orderBy.map((item) => orderingOf(typed(bindExpression(item.expression, inner)), item));
  const { distinct } = node;
  if (distinct) requireOrderAmongArguments(node, written, orderBy);

  const read = references.slice(start);
  const owner = ownerOf(read, scope);
  requireAggregatesAllowed(owner, node);
  claimReferences(read, owner);

  const { aggregates } = owner.block;
  const parts = [name, distinct, args.map(scalarKey), filter && scalarKey(filter), orderBy.map(orderingKey)];
  const key = parts.join(';') + (args.some(isVolatile) ? aggregates.size : '');
  const call = aggregates.get(key) ?? { column: ids.column(name, type), name, args, distinct, filter, orderBy };
  aggregates.set(key, call);
  return recordReference(scope, owner, call.column, node);
}

export function bindGrouping(node: FunctionCall, scope: Scope): Scalar {
  requireAggregatesAllowed(scope, node);
  if (node.args.length === 0 || node.args.length > MAX_GROUPING_ARGUMENTS) {
    fail('INVALID_QUERY', `grouping takes from 1 to ${MAX_GROUPING_ARGUMENTS} arguments`, node);
  }
  const args = node.args.map((arg) => bindExpression(arg, scope));
  const { groupings } = scope.block;
  const key = args.map(scalarKey).join();
  const call = groupings.get(key) ?? { column: scope.binding.ids.column('grouping', INTEGER), args, node };
  groupings.set(key, call);
  return recordReference(scope, scope, call.column, node);
}
