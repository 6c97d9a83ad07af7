import type { Located, OrderItem, Select } from '@planisphere/sql-parser';
import type { LogicalPlan } from '../../algebra/logical-plan.js';
import type { Column, Scalar, SortKey } from '../../scalar/scalar.js';
import { bindCondition, isUntyped, typed } from '../expressions/expression.js';
import { fail } from '../failures.js';
import { requireDistinctNames } from '../names/catalog-names.js';
import type { Output, Relation } from '../relation.js';
import { Block, type Clause, inClause, openScope, type Scope, type Surroundings } from '../scope.js';
import { bindFrom } from './from.js';
import { bindGroupBy } from './group-by.js';
import { Grouping } from './grouping.js';
import { directionOf, keepFirstRows, withoutRepeats } from './ordering.js';
import { PlanBuilder } from './plan-builder.js';
import { bindSelectList, resolveItem, type SelectItem } from './select-list.js';
import { addSeries } from './series.js';
import { addWindows } from './window-operators.js';

export const WHERE: Clause = { name: 'WHERE' };
const HAVING: Clause = { name: 'HAVING', aggregates: true };
const SELECT_LIST: Clause = { name: 'the select list', aggregates: true, windows: true, series: true };
const ORDER_BY: Clause = { ...SELECT_LIST, name: 'ORDER BY' };
const DISTINCT_ON: Clause = { ...SELECT_LIST, name: 'DISTINCT ON' };

/** Turns an expression over the rows of FROM into one over the rows that the select list sees. */
export type Lift = (scalar: Scalar) => Scalar;

/** The clauses of a SELECT that are evaluated last. */
interface Projection {
  readonly items: readonly SelectItem[];
  readonly distinct: boolean;
  readonly distinctOn: readonly SelectItem[];
  readonly orderBy: readonly { readonly item: SelectItem; readonly syntax: OrderItem }[];
}

export function distinctRows(input: LogicalPlan, keys: readonly Column[]): LogicalPlan {
  if (keys.length === 0) return { kind: 'limit', input, orderBy: [], offset: 0, count: 1 };
  return { kind: 'aggregate', input, keys, aggregates: [] };
}

function failUnselected(node: Located): never {
  fail('INVALID_QUERY', 'with SELECT DISTINCT, a key of ORDER BY must be in the select list', node);
}

function bindProjection(node: Select, items: SelectItem[], sortItems: readonly OrderItem[], scope: Scope): Projection {
  const known = [...items];
  const resolve = (key: OrderItem['expression'], clause: Clause): SelectItem => {
    const item = resolveItem(key, key.kind === 'number' ? items : known, inClause(scope, clause, items), true);
    if (!known.includes(item)) known.push(node.distinct ? failUnselected(key) : item);
    return item;
  };
  const orderBy = sortItems.map((syntax) => ({ item: resolve(syntax.expression, ORDER_BY), syntax }));
  return {
    items,
    distinct: node.distinct,
    distinctOn: node.distinctOn.map((key) => resolve(key, DISTINCT_ON)),
    orderBy,
  };
}

function project(
  { items, distinct, distinctOn, orderBy: sortItems }: Projection,
  builder: PlanBuilder,
  liftItem: (item: SelectItem) => Scalar,
  inherited: readonly SortKey[],
  { binding }: Scope,
): Relation {
  const columns = new Map<SelectItem, Column>();
  const taken = new Set<Column>();
  const outputs = items.map((item): Output => {
    const value = liftItem(item);
    const held = builder.column(typed(value), item.name);
    const column = taken.has(held) ? builder.newColumn(typed(value), item.name) : held;
    taken.add(column);
    columns.set(item, column);
    return { name: item.name, column, untyped: isUntyped(value) ? value : undefined };
  });
  const columnOf = (item: SelectItem): Column => {
    const column = columns.get(item) ?? builder.column(typed(liftItem(item)), 'sort_key');
    columns.set(item, column);
    return column;
  };
  const own = withoutRepeats(sortItems.map(({ item, syntax }) => ({ column: columnOf(item), ...directionOf(syntax) })));
  const orderBy = own.length > 0 || distinct ? own : inherited;
  if (distinctOn.length > 0) keepFirstRows(builder, distinctOn.map(columnOf), orderBy, binding);
  const plan = builder.build();
  return { plan: distinct ? distinctRows(plan, [...taken]) : plan, outputs, orderBy };
}

/**
 * Binds every clause against the FROM items first, since an aggregate in any of them makes the query grouped. Then it
 * stacks the operators in SQL's order: WHERE, grouping, HAVING, windows, series, the select list and DISTINCT.
 */
export function bindSelect(node: Select, sortItems: readonly OrderItem[], surroundings: Surroundings): Relation {
  const windowNames = node.windows.map(({ name }) => name);
  if (windowNames.length > 1) requireDistinctNames(windowNames, 'window');
  const block = new Block(node.windows);
  const from = bindFrom(node.from, surroundings, block);
  const scope = openScope(surroundings, SELECT_LIST, from.namespace, block);
  let builder = new PlanBuilder(from.plan, scope);
  if (node.where) builder.filter(bindCondition(node.where, inClause(scope, WHERE)));

  const firstReference = scope.binding.references.length;
  const items = bindSelectList(node.items, scope);
  const groupBy = node.groupBy && bindGroupBy(node.groupBy, items, scope);
  const having = node.having && bindCondition(node.having, inClause(scope, HAVING, items));
  const projection = bindProjection(node, items, sortItems, scope);

  const isGrouped = groupBy || having || block.aggregates.size > 0 || block.groupings.size > 0;
  const grouping = isGrouped ? new Grouping(groupBy, scope, firstReference) : undefined;
  if (grouping) builder = new PlanBuilder(grouping.aggregate(builder, from.orderBy), scope);
  const lift: Lift = (scalar) => grouping?.lift(scalar) ?? scalar;
  const inherited = grouping ? [] : from.orderBy;

  if (having) builder.filter(lift(having));
  addWindows(builder, block.windows.values(), lift, inherited);
  addSeries(builder, [...block.series.values()], lift, scope.binding.ids);
  return project(projection, builder, (item) => grouping?.liftItem(item) ?? item.value, inherited, scope);
}
