/** The rest of what a simple engine needs of SQL's semantics, beside `compileScalar`. */
import { implementAggregate } from '../functions/aggregates.js';
import { comparatorFor, equalityKeyFor } from '../types/order.js';
import type { Value } from '../types/value.js';
import { compileScalar, type RowLayout } from './compile.js';
import type { AggregateCall, Scalar, SortKey } from './scalar.js';

/** A value for each column of a layout. */
export type Row = readonly Value[];

/** A function that gives rows the same text exactly when the scalars are equal on them, with NULL equal to NULL. */
export function compileKey(scalars: readonly Scalar[], layout: RowLayout): (row: Row) => string {
  const parts = scalars.map((scalar) => ({ read: compileScalar(scalar, layout), keyOf: equalityKeyFor(scalar.type) }));
  return (row) => JSON.stringify(parts.map(({ read, keyOf }) => keyOf(read(row))?.toString()));
}

/** A comparison of rows, for `Array.sort`. */
export function compileOrder(keys: readonly SortKey[], layout: RowLayout): (first: Row, second: Row) => number {
  const parts = keys.map((key) => ({
    ...key,
    read: compileScalar(key.column, layout),
    compare: comparatorFor(key.column.type),
  }));
  return (first, second) => {
    for (const { read, compare, descending, nullsFirst } of parts) {
      const [a, b] = [read(first), read(second)];
      if (a === b) continue;
      if (a === null || b === null) return (a === null) === nullsFirst ? -1 : 1;
      const order = compare(a, b);
      if (order !== 0) return descending ? -order : order;
    }
    return 0;
  };
}

/** A function that aggregates the rows of one group, with the call's FILTER, DISTINCT and ORDER BY. */
export function compileAggregate(call: AggregateCall, layout: RowLayout): (rows: readonly Row[]) => Value {
  const create = implementAggregate(
    call.name,
    call.args.map((arg) => arg.type),
    call.column.type,
  );
  const args = call.args.map((arg) => compileScalar(arg, layout));
  const passes = call.filter && compileScalar(call.filter, layout);
  const keyOf = compileKey(call.args, layout);
  const order = call.orderBy && compileOrder(call.orderBy, layout);
  return (group) => {
    let rows = passes ? group.filter((row) => passes(row) === true) : group;
    if (call.distinct) rows = [...new Map(rows.map((row) => [keyOf(row), row])).values()];
    const accumulator = create();
    for (const row of order ? rows.toSorted(order) : rows) accumulator.add(...args.map((arg) => arg(row)));
    return accumulator.result();
  };
}
