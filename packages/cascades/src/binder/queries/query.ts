import type { Query, QueryBody } from '@planisphere/sql-parser';
import type { LogicalQuery } from '../../algebra/logical-plan.js';
import { typed } from '../expressions/expression.js';
import { namespaceOf } from '../names/namespace.js';
import type { Relation } from '../relation.js';
import { type Binding, openScope, type Surroundings } from '../scope.js';
import { bindWith } from './common-tables.js';
import { sourceOf } from './from.js';
import { applyLimit, orderingOf, withoutRepeats, withRowsSpread } from './ordering.js';
import { PlanBuilder } from './plan-builder.js';
import { bindSelect } from './select.js';
import { resolveItem } from './select-list.js';
import { bindSetOperation } from './set-operations.js';
import { withShares } from './shared-results.js';
import { bindValues } from './values.js';

/** A query takes several times the stack of an expression, here and in every later stage. */
const LEVELS_PER_QUERY = 4;

function nested(node: QueryBody, { binding }: Surroundings, bind: () => Relation): Relation {
  binding.enter(node, LEVELS_PER_QUERY);
  const relation = bind();
  binding.leave(LEVELS_PER_QUERY);
  return relation;
}

export function bindBody(node: QueryBody, surroundings: Surroundings): Relation {
  switch (node.kind) {
    case 'select':
      return bindSelect(node, [], surroundings);
    case 'values':
      return bindValues(node, surroundings);
    case 'setOperation':
      return nested(node, surroundings, () => bindSetOperation(node, surroundings));
    case 'query':
      return bindRelation(node, surroundings);
  }
}

/** Applies a query's last clauses to a body other than a SELECT, where they see only the outputs. */
export function sortAndLimit(body: Relation, query: Query, surroundings: Surroundings): Relation {
  if (query.orderBy.length === 0) return applyLimit(body, query, surroundings);
  const scope = openScope(surroundings, { name: 'ORDER BY' }, namespaceOf(sourceOf(body)));
  const items = body.outputs.map(({ name, column }) => ({
    name,
    node: undefined,
    followsGrouping: false,
    value: column,
  }));
  const builder = new PlanBuilder(body.plan, scope);
  const keys = withRowsSpread(query.orderBy).map((key) =>
    builder.sortKey(orderingOf(typed(resolveItem(key.expression, items, scope, true).value), key)),
  );
  return applyLimit(
    { plan: builder.build(), outputs: body.outputs, orderBy: withoutRepeats(keys) },
    query,
    surroundings,
  );
}

export function bindRelation(node: Query, outer: Surroundings): Relation {
  const { body } = node;
  const bindClauses = (surroundings: Surroundings): Relation =>
    body.kind === 'select'
      ? applyLimit(bindSelect(body, withRowsSpread(node.orderBy), surroundings), node, surroundings)
      : sortAndLimit(bindBody(body, surroundings), node, surroundings);
  return nested(node, outer, () => bindWith(node.with, outer, bindClauses));
}

/** The relation as the whole of a statement, beneath the views that the statement reads. */
export function finishQuery({ plan, outputs, orderBy }: Relation, binding: Binding): LogicalQuery {
  return {
    plan: withShares([...binding.views.values()], plan),
    outputs: outputs.map(({ name, column }) => ({ name, column })),
    orderBy,
  };
}
