import type { Column, FrameBound, Scalar, SortKey, WindowCall } from '../../scalar/scalar.js';
import { scalarKey } from '../../scalar/key.js';
import type { PendingWindow } from '../expressions/windows.js';
import { withoutRepeats } from './ordering.js';
import type { PlanBuilder } from './plan-builder.js';
import type { Lift } from './select.js';

/** With no order of their own, these follow that of an ordered subquery. */
function followsInputOrder({ name }: WindowCall): boolean {
  return name === 'row_number' || name === 'lag' || name === 'lead' || name === 'ntile';
}

function placeCall(call: WindowCall, argument: Lift): WindowCall {
  const bound = (end: FrameBound): FrameBound => (end.kind === 'offset' ? { ...end, value: argument(end.value) } : end);
  const { column, name, args, filter, frame } = call;
  return {
    column,
    name,
    args: args.map(argument),
    frame: { ...frame, start: bound(frame.start), end: bound(frame.end) },
    ...(filter && { filter: argument(filter) }),
  };
}

/** Stacks one operator for each partitioning and order. */
export function addWindows(
  builder: PlanBuilder,
  windows: Iterable<PendingWindow>,
  lift: Lift,
  inputOrder: readonly SortKey[],
): void {
  // Windows that share a key share its column, so that one sort or exchange can serve them all.
  const keyColumns = new Map<string, Column>();
  const keyColumn = (value: Scalar): Column => {
    const column = keyColumns.get(scalarKey(value)) ?? builder.column(lift(value), 'window_key');
    keyColumns.set(scalarKey(value), column);
    return column;
  };
  for (const window of windows) {
    const partitionBy = [...new Set(window.partitionBy.map(keyColumn))];
    const own = window.orderBy.map(({ value, ...direction }) => ({ column: keyColumn(value), ...direction }));
    const calls = [...window.calls.values()].map((call) => placeCall(call, (value) => builder.argument(lift(value))));
    const stack = (orderBy: readonly SortKey[], functions: readonly WindowCall[]): void => {
      if (functions.length > 0) builder.stack((input) => ({ kind: 'window', input, partitionBy, orderBy, functions }));
    };
    const inherits = (call: WindowCall): boolean =>
      own.length === 0 && inputOrder.length > 0 && followsInputOrder(call);
    stack(
      withoutRepeats(own),
      calls.filter((call) => !inherits(call)),
    );
    stack(inputOrder, calls.filter(inherits));
  }
}
