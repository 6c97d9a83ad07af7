import type * as syntax from '@planisphere/sql-parser';
import { resolveCall } from '../../functions/calls.js';
import { constant } from '../../scalar/constant.js';
import { cast, commonTypeOf, compare, literalTypeBeside } from '../../scalar/conversion.js';
import type { FrameBound, Scalar, WindowFrame } from '../../scalar/scalar.js';
import { comparesDirectly, isIntegerType, isNumericType } from '../../types/coercion.js';
import { BIGINT, decimal, INTERVAL, UNKNOWN } from '../../types/data-type.js';
import { at, fail, failUnsupported } from '../failures.js';
import type { Ordering } from '../queries/ordering.js';
import type { Scope } from '../scope.js';
import { bindExpression, isUntyped, valueIfConstant } from './expression.js';
import { shareOperand } from './shared-operands.js';

const UNBOUNDED: FrameBound = { kind: 'unbounded' };
const CURRENT: FrameBound = { kind: 'current' };

export const WHOLE_PARTITION: WindowFrame = { unit: 'range', start: UNBOUNDED, end: UNBOUNDED };
export const UP_TO_PEERS: WindowFrame = { unit: 'range', start: UNBOUNDED, end: CURRENT };

const BOUND_ORDER: readonly syntax.FrameBound['kind'][] = [
  'unboundedPreceding',
  'preceding',
  'currentRow',
  'following',
  'unboundedFollowing',
];

/** No partition has more rows, so a larger offset means the same. */
const MAX_ROW_OFFSET = 2 ** 31 - 1;

/** Holds every BIGINT, and its sums gain a digit in place of overflowing. */
const ANY_INTEGER = decimal(19, 0);

/** A frame, and the order that it needs: a RANGE offset may widen the sort key's type. */
interface Framing {
  readonly frame: WindowFrame;
  readonly orderBy: readonly Ordering[];
}

function requireValidOffset(offset: Scalar, node: syntax.Located): void {
  const isValid = valueIfConstant(compare('>=', offset, constant('0', UNKNOWN)));
  if (isValid === undefined) fail('INVALID_QUERY', 'a frame offset must be a constant', node);
  if (!isValid) fail('INVALID_ARGUMENT', 'a frame offset cannot be negative or NULL', node);
}

function bindBound(
  bound: syntax.FrameBound,
  bindOffset: (node: syntax.Expression, back: boolean) => Scalar,
): FrameBound {
  if (!('offset' in bound)) return bound.kind === 'currentRow' ? CURRENT : UNBOUNDED;
  return { kind: 'offset', value: at(bound.offset, () => bindOffset(bound.offset, bound.kind === 'preceding')) };
}

function countedFrame({ unit, start, end }: syntax.WindowFrame, scope: Scope): WindowFrame {
  const distance = (node: syntax.Expression, back: boolean): Scalar => {
    const offset = cast(bindExpression(node, scope), BIGINT);
    requireValidOffset(offset, node);
    const rows = Math.min(Number(valueIfConstant(offset)), MAX_ROW_OFFSET);
    return constant(back ? 0 - rows : rows, BIGINT);
  };
  return { unit, start: bindBound(start, distance), end: bindBound(end, distance) };
}

function rangeFrame(node: syntax.WindowFrame, ordering: Ordering, scope: Scope): Framing {
  const key = shareOperand(ordering.value, node, scope);
  // The bound of a key near the end of its type's range must not overflow.
  const wideKey = isIntegerType(key.type) ? cast(key, ANY_INTEGER) : key;
  if (key.type.kind === 'time') failUnsupported('a RANGE offset from a TIME, which wraps at midnight,', node);
  const movedKey = (offsetNode: syntax.Expression, back: boolean): Scalar => {
    const written = bindExpression(offsetNode, scope);
    const literalType = isNumericType(key.type) ? literalTypeBeside(written, key.type) : INTERVAL;
    const offset = isUntyped(written) ? cast(written, literalType) : written;
    requireValidOffset(offset, offsetNode);
    return resolveCall(back === ordering.descending ? '+' : '-', [wideKey, offset]);
  };
  const bounds = [bindBound(node.start, movedKey), bindBound(node.end, movedKey)];
  const type = commonTypeOf(
    [key, ...bounds.flatMap((bound) => (bound.kind === 'offset' ? [bound.value] : []))],
    'RANGE',
  );
  const comparable = (value: Scalar): Scalar => (comparesDirectly(value.type, type) ? value : cast(value, type));
  const [start, end] = bounds.map((bound) =>
    bound.kind === 'offset' ? { ...bound, value: comparable(bound.value) } : bound,
  );
  return { frame: { unit: 'range', start, end }, orderBy: [{ ...ordering, value: comparable(key) }] };
}

export function bindFrame(node: syntax.WindowFrame | undefined, orderBy: readonly Ordering[], scope: Scope): Framing {
  if (!node) return { frame: orderBy.length > 0 ? UP_TO_PEERS : WHOLE_PARTITION, orderBy };
  const { unit, start, end, exclude } = node;
  const isBackward = BOUND_ORDER.indexOf(start.kind) > BOUND_ORDER.indexOf(end.kind);
  if (isBackward || start.kind === 'unboundedFollowing' || end.kind === 'unboundedPreceding') {
    fail('INVALID_QUERY', 'a frame cannot end before it starts', node);
  }
  if (unit === 'groups' && orderBy.length === 0) fail('INVALID_QUERY', 'a GROUPS frame needs an ORDER BY', node);
  const movesKey = unit === 'range' && ('offset' in start || 'offset' in end);
  if (movesKey && orderBy.length !== 1)
    fail('INVALID_QUERY', 'a RANGE frame with an offset needs exactly one ORDER BY key', node);
  const framing = movesKey ? rangeFrame(node, orderBy[0], scope) : { frame: countedFrame(node, scope), orderBy };
  return exclude ? { ...framing, frame: { ...framing.frame, exclude } } : framing;
}
