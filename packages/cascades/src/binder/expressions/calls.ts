import type { FunctionCall } from '@planisphere/sql-parser';
import { functionKind } from '../../functions/aggregates.js';
import { resolveCall } from '../../functions/calls.js';
import { resolveDeclared } from '../../functions/declared.js';
import { definitionOf } from '../../functions/registry.js';
import type { Scalar } from '../../scalar/scalar.js';
import { at, fail, failUnsupported } from '../failures.js';
import { bindSeriesValue, SERIES_FUNCTION } from '../queries/series.js';
import type { Binding, Scope } from '../scope.js';
import { bindAggregate, bindGrouping } from './aggregates.js';
import { bindExpression, isUntypedNull, UNTYPED_NULL } from './expression.js';
import { bindWindowCall } from './windows.js';

/** Functions whose result is one of their arguments. */
const CHOICES = new Set(['coalesce', 'greatest', 'least']);

export function bindCall(node: FunctionCall, scope: Scope): Scalar {
  const name = node.name.text;
  const kind = functionKind(name);
  if (kind === 'aggregate' || kind === 'window') {
    if (node.over) return bindWindowCall(node, node.over, scope);
    if (kind === 'window') fail('INVALID_QUERY', `window function ${name} needs an OVER clause`, node);
    return bindAggregate(node, scope);
  }
  const { functions } = scope.binding.catalog.declarations;
  if (!isBuiltInFunction(name) && !functions.has(name)) at(node.name, () => definitionOf(name, functions.keys()));
  requirePlainCall(node);
  if (name === 'grouping') return bindGrouping(node, scope);
  if (name === SERIES_FUNCTION) return bindSeriesValue(node, scope);
  const args = node.args.map((arg) => bindExpression(arg, scope));
  if (CHOICES.has(name) && args.length > 0 && args.every(isUntypedNull)) return UNTYPED_NULL;
  if (name === 'nullif' && args.length === 2 && isUntypedNull(args[0])) return UNTYPED_NULL;
  return resolveFunction(name, args, scope.binding);
}

export function isBuiltInFunction(name: string): boolean {
  return functionKind(name) !== undefined || name === 'grouping' || name === SERIES_FUNCTION;
}

export function resolveFunction(
  name: string,
  args: readonly Scalar[],
  { catalog, now }: Pick<Binding, 'catalog' | 'now'>,
): Scalar {
  const declared = catalog.declarations.functions.get(name);
  return declared ? resolveDeclared(declared, args) : resolveCall(name, args, now);
}

export function requirePlainCall(node: FunctionCall): void {
  const { distinct, orderBy, withinGroup, filter, over } = node;
  const clause =
    (over && 'OVER') ||
    (filter && 'FILTER') ||
    (distinct && 'DISTINCT') ||
    (orderBy.length > 0 && 'ORDER BY') ||
    (withinGroup.length > 0 && 'WITHIN GROUP');
  if (clause) fail('INVALID_QUERY', `${node.name.text} is not an aggregate, so it takes no ${clause}`, node);
}

/** The arguments of an aggregate or a window function; none for `count(*)`. */
export function bindArguments({ name, args }: FunctionCall, scope: Scope): Scalar[] {
  const [first] = args;
  if (name.text === 'count' && first?.kind === 'star')
    return first.qualifiers.length === 0 ? [] : failUnsupported('a whole row as a value', first);
  return args.map((arg) => bindExpression(arg, scope));
}
