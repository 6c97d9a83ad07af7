import type * as syntax from '@planisphere/sql-parser';
import { print } from '@planisphere/sql-parser';
import { nameKey } from '../../catalog/names.js';
import { scalarKey } from '../../scalar/key.js';
import type { Scalar } from '../../scalar/scalar.js';
import { containsScalar } from '../../scalar/traversal.js';
import { bindExpression } from '../expressions/expression.js';
import { fail } from '../failures.js';
import { checkLimit } from '../limits.js';
import { expandStar, findColumn } from '../names/columns.js';
import { outputName, UNNAMED } from '../names/output-name.js';
import type { Scope } from '../scope.js';

/** An output of a SELECT, or an expression that is computed beside the outputs to group or sort by. */
export interface SelectItem {
  readonly name: string;
  readonly node: syntax.Expression | undefined;
  /** Whether it calls an aggregate, a window function or a series of its own query. */
  readonly followsGrouping: boolean;
  /** Replaced by a shared operand when another expression uses the item's alias. */
  value: Scalar;
}

export function bindItem(node: syntax.Expression, name: string, scope: Scope): SelectItem {
  const { references } = scope.binding;
  const start = references.length;
  const value = bindExpression(node, scope);
  let followsGrouping = false;
  for (let index = start; index < references.length; index++) {
    followsGrouping ||= !references[index].source && references[index].scope.block === scope.block;
  }
  return { name, node, followsGrouping, value };
}

export function bindSelectList(list: readonly syntax.SelectItem[], scope: Scope): SelectItem[] {
  const items: SelectItem[] = [];
  for (const { expression, alias } of list) {
    if (expression.kind === 'star') {
      for (const { name, value } of expandStar(expression, scope)) {
        items.push({ name, node: undefined, followsGrouping: false, value });
      }
    } else items.push(bindItem(expression, alias?.text ?? nameOf(expression, scope), scope));
    checkLimit(items.length, 'columns', expression);
  }
  return items;
}

/** A bare column keeps its declared spelling, however the query spells it. */
function nameOf(expression: syntax.Expression, scope: Scope): string {
  const field = expression.kind === 'column' ? findColumn(expression, scope)?.field : undefined;
  return field?.name ?? outputName(expression);
}

/** The output of that name. Several may have it if they are the same expression. */
export function findItem(items: readonly SelectItem[], name: syntax.Name): SelectItem | undefined {
  const key = nameKey(name.text);
  const [first, ...others] = items.filter((item) => nameKey(item.name) === key);
  if (others.some(({ value }) => scalarKey(value) !== scalarKey(first.value))) {
    fail('AMBIGUOUS_NAME', `several outputs are named "${name.text}"`, name);
  }
  return first;
}

function itemAt(node: syntax.NumberLiteral, items: readonly SelectItem[], clause: string): SelectItem {
  if (!/^-?\d+$/.test(node.text)) fail('INVALID_QUERY', `a position in ${clause} must be an integer`, node);
  const item: SelectItem | undefined = items[Number(node.text) - 1];
  return item ?? fail('INVALID_QUERY', `${clause} position ${node.text} is not in the select list`, node);
}

/** Subqueries and shared operands get new columns each time they are bound, so only their text shows them equal. */
function findEqualItem(item: SelectItem, items: readonly SelectItem[], scope: Scope): SelectItem | undefined {
  const { value, node } = item;
  const isOpaque = (part: Scalar): boolean =>
    part.kind === 'subquery' || (part.kind === 'column' && scope.binding.sharedOperands.has(part.id));
  if (node && containsScalar(value, isOpaque)) {
    const text = print(node);
    return items.find((other) => other.node && print(other.node) === text);
  }
  if (value.kind === 'column') return items.find((other) => other.value === value);
  const key = scalarKey(value);
  return items.find((other) => other.value.kind === value.kind && scalarKey(other.value) === key);
}

/** What a key of ORDER BY, GROUP BY or DISTINCT ON means: an output by position, name or expression, or a new item. */
export function resolveItem(
  node: syntax.Expression,
  items: readonly SelectItem[],
  scope: Scope,
  byName: boolean,
): SelectItem {
  if (node.kind === 'number') return itemAt(node, items, scope.clause.name);
  const named = byName && node.kind === 'column' && node.qualifiers.length === 0 && findItem(items, node.name);
  if (named) return named;
  const item = bindItem(node, UNNAMED, scope);
  return findEqualItem(item, items, scope) ?? item;
}
