import {
  comparatorFor,
  equalityKeyFor,
  implementAggregate,
  keepsValues,
  PlanisphereError,
  type SortKey,
  type Value,
} from '@planisphere/cascades';
import type { ValuesSpec } from '../../pipeline/program.js';
import type { HeapCharge } from './heap-charge.js';

/** Rough sizes on the JavaScript heap. */
const ACCUMULATOR_BYTES = 400;
const VALUE_BYTES = 16;
const ROW_BYTES = 64;
/** V8 ends the process when an array grows much past this. */
const MAX_KEPT_ROWS = 100_000_000;

interface Accumulator {
  add(...values: Value[]): void;
  result(): Value;
}

/** The argument lists seen so far, one level for each argument. */
type Seen = Map<unknown, Seen | undefined>;

function withDistinct(create: () => Accumulator, spec: ValuesSpec, heap: HeapCharge): () => Accumulator {
  const createCharged = withChargedRows(create, spec, ROW_BYTES, heap);
  const keysOf = spec.argumentTypes.map(equalityKeyFor);
  const isNew = (seen: Seen, values: readonly Value[], position: number): boolean => {
    const value = values[position];
    const key = value === null ? null : keysOf[position](value);
    if (position === values.length - 1) return !seen.has(key) && seen.set(key, undefined).size > 0;
    const rest: Seen = seen.get(key) ?? new Map();
    seen.set(key, rest);
    return isNew(rest, values, position + 1);
  };
  return () => {
    const inner = createCharged();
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

function withOrder(create: () => Accumulator, { argumentTypes, orderBy }: ValuesSpec): () => Accumulator {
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

function withChargedRows(
  create: () => Accumulator,
  { name }: ValuesSpec,
  rowBytes: number,
  heap: HeapCharge,
): () => Accumulator {
  return () => {
    const inner = create();
    let rows = 0;
    const add = (...values: Value[]): void => {
      if (++rows > MAX_KEPT_ROWS) {
        throw new PlanisphereError(
          'LIMIT_EXCEEDED',
          `${name} takes at most ${MAX_KEPT_ROWS.toLocaleString('en-US')} rows in a group`,
        );
      }
      heap.add(typeof values[0] === 'string' ? ROW_BYTES + values[0].length : rowBytes);
      inner.add(...values);
    };
    return { add, result: inner.result };
  };
}

function accumulatorFactory(spec: ValuesSpec, heap: HeapCharge): () => Accumulator {
  const plain = implementAggregate(spec.name, spec.argumentTypes, spec.type);
  const growing = keepsValues(spec.name, spec.argumentTypes) ? withChargedRows(plain, spec, VALUE_BYTES, heap) : plain;
  const deduplicated = spec.distinct ? withDistinct(growing, spec, heap) : growing;
  const create =
    spec.orderBy.length > 0 ? withChargedRows(withOrder(deduplicated, spec), spec, ROW_BYTES, heap) : deduplicated;
  return () => {
    heap.add(ACCUMULATOR_BYTES);
    return create();
  };
}

/** An object for each group, which takes any aggregate of any values. */
export class GroupedValues {
  private readonly create: () => Accumulator;
  private accumulators: Accumulator[] = [];

  constructor(spec: ValuesSpec, heap: HeapCharge) {
    this.create = accumulatorFactory(spec, heap);
  }

  of(group: number): Accumulator {
    while (this.accumulators.length <= group) this.accumulators.push(this.create());
    return this.accumulators[group];
  }

  clear(): void {
    this.accumulators = [];
  }
}
