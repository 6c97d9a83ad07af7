import type { FunctionCall, Name, NamedWindow, WindowSpecification } from '@planisphere/sql-parser';
import { nameKey } from '../../catalog/names.js';
import { functionKind, resolveAggregate, resolveWindowFunction } from '../../functions/aggregates.js';
import { scalarKey } from '../../scalar/key.js';
import type { FrameBound, Scalar, WindowCall } from '../../scalar/scalar.js';
import { fail, failUnknown, failUnsupported } from '../failures.js';
import { type Ordering, orderingKey, orderingOf } from '../queries/ordering.js';
import { type Clause, inClause, recordReference, type Scope } from '../scope.js';
import { bindArguments } from './calls.js';
import { bindCondition, bindExpression, typed } from './expression.js';
import { bindFrame } from './frames.js';

/** The calls over one partitioning and order, waiting for their operator. */
export interface PendingWindow {
  readonly partitionBy: readonly Scalar[];
  readonly orderBy: readonly Ordering[];
  readonly calls: Map<string, WindowCall>;
}

const WINDOW_ARGUMENTS: Clause = { name: 'a window function', aggregates: true };

function findWindow(name: Name, windows: readonly NamedWindow[]): number {
  const index = windows.findIndex((window) => nameKey(window.name.text) === nameKey(name.text));
  if (index >= 0) return index;
  const candidates = windows.map((window) => window.name.text);
  failUnknown('INVALID_QUERY', `window "${name.text}" does not exist`, name, candidates);
}

/** A specification with all that it takes from the named window that it refines. */
function inherit(own: WindowSpecification, windows: readonly NamedWindow[]): WindowSpecification {
  if (!own.base) return own;
  const index = findWindow(own.base, windows);
  const base = inherit(windows[index].specification, windows.slice(0, index));
  const refuse = (clause: string): never =>
    fail('INVALID_QUERY', `the ${clause} of window "${own.base?.text}" cannot be replaced`, own);
  if (own.partitionBy.length > 0) refuse('PARTITION BY');
  if (own.orderBy.length > 0 && base.orderBy.length > 0) refuse('ORDER BY');
  if (own.frame && base.frame) refuse('frame');
  return { ...base, orderBy: own.orderBy.length > 0 ? own.orderBy : base.orderBy, frame: own.frame ?? base.frame };
}

function boundKey(bound: FrameBound): string {
  return bound.kind === 'offset' ? scalarKey(bound.value) : bound.kind;
}

export function bindWindowCall(node: FunctionCall, over: WindowSpecification, scope: Scope): Scalar {
  const { block, binding, clause } = scope;
  if (!clause.windows) fail('INVALID_QUERY', `a window function cannot stand in ${clause.name}`, node);
  if (node.distinct) failUnsupported('DISTINCT in a window function', node);
  if (node.orderBy.length + node.withinGroup.length > 0) failUnsupported('an ordered aggregate with OVER', node);
  const isAggregate = functionKind(node.name.text) === 'aggregate';
  if (node.filter && !isAggregate) fail('INVALID_QUERY', 'only an aggregate takes a FILTER', node.filter);

  const inner = inClause(scope, WINDOW_ARGUMENTS);
  const resolve = isAggregate ? resolveAggregate : resolveWindowFunction;
  const { name, args, type } = resolve(node.name.text, bindArguments(node, inner));
  const filter = node.filter && bindCondition(node.filter, inner, 'FILTER');
  const specification = inherit(over, block.namedWindows);
  const partitionBy = specification.partitionBy.map((key) => typed(bindExpression(key, inner)));
  const written = specification.orderBy.map((item) => orderingOf(typed(bindExpression(item.expression, inner)), item));
  const { frame, orderBy } = bindFrame(specification.frame, written, inner);

  const windowKey = [partitionBy.map(scalarKey).sort(), orderBy.map(orderingKey)].join(';');
  const window = block.windows.get(windowKey) ?? { partitionBy, orderBy, calls: new Map<string, WindowCall>() };
  block.windows.set(windowKey, window);
  const frameKey = [frame.unit, boundKey(frame.start), boundKey(frame.end), frame.exclude];
  const key = [name, args.map(scalarKey), filter && scalarKey(filter), frameKey].join(';');
  const call = window.calls.get(key) ?? { column: binding.ids.column(name, type), name, args, filter, frame };
  window.calls.set(key, call);
  return recordReference(scope, scope, call.column, node);
}
