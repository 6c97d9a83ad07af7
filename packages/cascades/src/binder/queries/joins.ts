import type { Join, Name, TableAlias } from '@planisphere/sql-parser';
import type { LogicalPlan } from '../../algebra/logical-plan.js';
import { nameKey } from '../../catalog/names.js';
import { resolveCall } from '../../functions/calls.js';
import { conjunctsOf } from '../../rewrite/expressions.js';
import { cast, commonTypeOf, compare } from '../../scalar/conversion.js';
import { and } from '../../scalar/logic.js';
import type { Column, Scalar } from '../../scalar/scalar.js';
import { bindCondition } from '../expressions/expression.js';
import { OperandPlacer } from '../expressions/shared-operands.js';
import { at, failUnknown } from '../failures.js';
import { requireDistinctNames } from '../names/catalog-names.js';
import {
  aliased,
  concatenate,
  type Field,
  fieldsOf,
  findField,
  headingOf,
  type Namespace,
  namespaceOf,
  type Source,
} from '../names/namespace.js';
import type { Scope } from '../scope.js';
import type { FromClause } from './from.js';
import { PlanBuilder } from './plan-builder.js';

function innerJoin(left: LogicalPlan, right: LogicalPlan, conditions: readonly Scalar[]): LogicalPlan {
  return { kind: 'join', type: 'inner', left, right, conditions };
}

export function crossJoin(left: FromClause, right: FromClause): FromClause {
  const namespace = concatenate(left.namespace, right.namespace);
  return { plan: innerJoin(left.plan, right.plan, []), namespace, orderBy: [] };
}

/** Shared operands are computed above an inner join, laterally on the optional side of a left one, or not at all. */
function joinOn(
  type: Join['type'],
  left: LogicalPlan,
  right: LogicalPlan,
  condition: Scalar,
  scope: Scope,
): LogicalPlan {
  switch (type) {
    case 'cross':
    case 'inner': {
      const product = innerJoin(left, right, []);
      const builder = new PlanBuilder(product, scope);
      const conditions = conjunctsOf(builder.place(condition));
      const input = builder.build();
      return input === product ? innerJoin(left, right, conditions) : { kind: 'filter', input, conditions };
    }
    case 'left': {
      const builder = new PlanBuilder(right, scope);
      const conditions = conjunctsOf(builder.place(condition));
      return { kind: 'join', type, left, right: builder.build(), conditions };
    }
    case 'right':
      return joinOn('left', right, left, condition, scope);
    case 'full': {
      const conditions = conjunctsOf(new OperandPlacer(scope.binding).place(condition, false));
      return { kind: 'join', type, left, right, conditions };
    }
  }
}

function columnOf({ source, position }: Field): Column {
  return source.column(position);
}

function sourceOfFields(fields: readonly Field[]): Source {
  return {
    name: '',
    heading: headingOf(fields.map(({ name }) => name)),
    column: (position) => columnOf(fields[position]),
  };
}

function usingField({ unqualified }: Namespace, name: Name, side: string): Field {
  const field = findField(unqualified, name);
  if (field) return field;
  const candidates = fieldsOf(unqualified).map((candidate) => candidate.name);
  failUnknown('UNKNOWN_COLUMN', `the ${side} side of the join has no column "${name.text}"`, name, candidates);
}

function commonNames(left: Namespace, right: Namespace, { span }: Join): Name[] {
  const onRight = new Set(fieldsOf(right.unqualified).map(({ name }) => nameKey(name)));
  return fieldsOf(left.unqualified).flatMap(({ name }) => (onRight.has(nameKey(name)) ? [{ text: name, span }] : []));
}

/** The one column that USING shows for a pair: that of the side whose rows are all kept. */
function mergedValue(type: Join['type'], left: Column, right: Column): Scalar {
  if (type === 'full') return resolveCall('coalesce', [left, right]);
  const kept = type === 'right' ? right : left;
  return kept.type.kind === 'text' ? kept : cast(kept, commonTypeOf([left, right], 'USING'));
}

function joinUsing(node: Join, names: readonly Name[], left: FromClause, right: FromClause, scope: Scope): FromClause {
  const pairs = names.map((name) => [
    usingField(left.namespace, name, 'left'),
    usingField(right.namespace, name, 'right'),
  ]);
  requireDistinctNames(names, 'column');
  const equalities = pairs.map(([a, b], index) => at(names[index], () => compare('=', columnOf(a), columnOf(b))));
  const builder = new PlanBuilder(joinOn(node.type, left.plan, right.plan, and(equalities), scope), scope);
  const columns = pairs.map(([a, b]) => builder.column(mergedValue(node.type, columnOf(a), columnOf(b)), a.name));
  const heading = headingOf(pairs.map(([{ name }]) => name));
  const merged: Source = { name: '', heading, column: (position) => columns[position] };
  const others = scope.namespace.unqualified.map((source) => withoutColumns(source, heading.positions));
  const namespace = { qualified: scope.namespace.qualified, unqualified: [merged, ...others] };
  return { plan: builder.build(), namespace, orderBy: [] };
}

function withoutColumns(source: Source, hidden: ReadonlyMap<string, number>): Source {
  if (![...hidden.keys()].some((key) => source.heading.positions.has(key))) return source;
  const kept = sourceOfFields(fieldsOf([source]).filter(({ name }) => !hidden.has(nameKey(name))));
  return { ...kept, primaryKey: source.primaryKey };
}

/** An alias on a join in parentheses hides the names of its sides. */
function underAlias(joined: FromClause, alias: TableAlias | undefined): FromClause {
  if (!alias) return joined;
  return { ...joined, namespace: namespaceOf(aliased(sourceOfFields(fieldsOf(joined.namespace.unqualified)), alias)) };
}

/** `scope` sees the columns of both sides. */
export function joinItems(node: Join, left: FromClause, right: FromClause, scope: Scope): FromClause {
  const { condition, alias } = node;
  if (!condition) return underAlias(crossJoin(left, right), alias);
  if (condition.kind === 'on') {
    const plan = joinOn(node.type, left.plan, right.plan, bindCondition(condition.expression, scope, 'ON'), scope);
    return underAlias({ plan, namespace: scope.namespace, orderBy: [] }, alias);
  }
  const names = condition.kind === 'using' ? condition.columns : commonNames(left.namespace, right.namespace, node);
  return underAlias(joinUsing(node, names, left, right, scope), alias);
}
