import type { Exists, Located, QuantifiedQuery, Query, ScalarSubquery } from '@planisphere/sql-parser';
import { TRUE } from '../../scalar/constant.js';
import { not } from '../../scalar/logic.js';
import type { Scalar } from '../../scalar/scalar.js';
import { BOOLEAN } from '../../types/data-type.js';
import { fail } from '../failures.js';
import { bindRelation } from '../queries/query.js';
import { type Relation, valueOf } from '../relation.js';
import { inside, type Scope } from '../scope.js';
import { bindRow, compareRows } from './comparisons.js';
import { isUntypedNull, UNTYPED_NULL } from './expression.js';

function bindSubquery(query: Query, scope: Scope): Relation {
  if (scope.clause.stored) fail('INVALID_QUERY', `a subquery cannot stand in ${scope.clause.name}`, query);
  return bindRelation(query, inside(scope));
}

/** A subquery's row. A bare NULL in it still takes the type of what it meets. */
function rowOf({ outputs }: Relation): Scalar[] {
  return outputs.map((output) => (isUntypedNull(valueOf(output)) ? UNTYPED_NULL : output.column));
}

export function bindExists({ query }: Exists, scope: Scope): Scalar {
  return { kind: 'subquery', mode: 'exists', plan: bindSubquery(query, scope).plan, body: TRUE, type: BOOLEAN };
}

/** The subquery's one value, or else what `read` makes of its row. */
export function bindScalarSubquery(node: ScalarSubquery, scope: Scope, read?: (row: Scalar[]) => Scalar): Scalar {
  const relation = bindSubquery(node.query, scope);
  const { plan, outputs } = relation;
  if (!read && outputs.length !== 1) {
    fail('INVALID_QUERY', `a subquery used as a value must give one column, not ${outputs.length}`, node);
  }
  const body = read ? read(rowOf(relation)) : outputs[0].column;
  return { kind: 'subquery', mode: 'scalar', plan, body, type: body.type };
}

type Quantified = Located & Pick<QuantifiedQuery, 'operand' | 'operator' | 'quantifier' | 'query'>;

/** `x op ALL (query)` is `NOT (x negated-op ANY (query))`, so `<> ALL` is NOT IN. */
export function bindQuantifiedQuery(node: Quantified, scope: Scope): Scalar {
  const operand = bindRow(node.operand, scope);
  const relation = bindSubquery(node.query, scope);
  const isAll = node.quantifier === 'all';
  const isNotIn = isAll && node.operator === '<>';
  const test = compareRows(isNotIn ? '=' : node.operator, operand, rowOf(relation), node, scope);
  const body = isAll && !isNotIn ? not(test) : test;
  const any: Scalar = { kind: 'subquery', mode: 'any', plan: relation.plan, body, type: BOOLEAN };
  return isAll ? not(any) : any;
}
