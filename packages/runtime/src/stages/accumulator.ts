import { comparatorFor, equalityKeyFor, implementAggregate, type SortKey, type Value } from '@planisphere/cascades';
import type { AccumulatorSpec } from '../pipeline/program.js';

export interface Accumulator {
  add(...values: Value[]): void;
  result(): Value;
}

/** The argument lists seen so far, one level for each argument. */
type Seen = Map<unknown, Seen | undefined>;

function withDistinct(create: () => Accumulator, { argumentTypes }: AccumulatorSpec): () => Accumulator {
  const keysOf = argumentTypes.map(equalityKeyFor);
  const isNew = (seen: Seen, values: readonly Value[], position: number): boolean => {
    const value = values[position];
    const key = value === null ? null : keysOf[position](value);
    if (position === values.length - 1) return !seen.has(key) && seen.set(key, undefined).size > 0;
    const rest: Seen = seen.get(key) ?? new Map();
    seen.set(key, rest);
    return isNew(rest, values, position + 1);
  };
  return () => {
    const inner = create();
    const seen: Seen = new Map();
    return { add: (...values) => isNew(seen, values, 0) && inner.add(...values), result: () => inner.result() };
  };
}

function rowComparator(orderBy: readonly SortKey[], first: number): (a: Value[], b: Value[]) => number {
  const comparators = orderBy.map(({ column }) => comparatorFor(column.type));
  return (a, b) => {
    for (const [position, { descending, nullsFirst }] of orderBy.entries()) {
      const [left, right] = [a[first + position], b[first + position]];
      const order =
        left === null || right === null
          ? (Number(left === null) - Number(right === null)) * (nullsFirst ? -1 : 1)
          : comparators[position](left, right) * (descending ? -1 : 1);
      if (order !== 0) return order;
    }
    return 0;
  };
}

function withOrder(create: () => Accumulator, { argumentTypes, orderBy }: AccumulatorSpec): () => Accumulator {
  const compare = rowComparator(orderBy, argumentTypes.length);
  return () => {
    const rows: Value[][] = [];
    return {
      add: (...values) => void rows.push(values),
      result: () => {
        const inner = create();
        for (const row of rows.sort(compare)) inner.add(...row.slice(0, argumentTypes.length));
        return inner.result();
      },
    };
  };
}

export function accumulatorFactory(spec: AccumulatorSpec): () => Accumulator {
  const plain = implementAggregate(spec.name, spec.argumentTypes, spec.type);
  const deduplicated = spec.distinct ? withDistinct(plain, spec) : plain;
  return spec.orderBy.length > 0 ? withOrder(deduplicated, spec) : deduplicated;
}
