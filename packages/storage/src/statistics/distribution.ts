import {
  type ColumnStatistics,
  comparatorFor,
  type DataType,
  formatValue,
  type StatisticValue,
  toPublicValue,
  type Value,
} from '@planisphere/cascades';

const MAX_COMMON_VALUES = 100;
const MAX_BUCKETS = 64;
const MAX_TEXT_LENGTH = 256;

/** A value, and how often a sample holds it. */
export interface Tally {
  readonly value: NonNullable<Value>;
  count: number;
}

/** The built-in sorts are many times faster than a comparator, and leave it little or nothing to do. */
function ascending(
  values: readonly Value[],
  compare: (left: Value, right: Value) => number,
): Iterable<NonNullable<Value>> {
  const present = values.filter((value) => value !== null);
  if (present.every((value) => typeof value === 'number')) return new Float64Array(present).sort();
  // Slices of a longer string compare slowly, and their clones are whole strings.
  return (typeof present[0] === 'string' ? structuredClone(present).sort() : present).sort(compare);
}

/** The distinct values of a sample, in ascending order and without NULL. */
export function tallyValues(values: readonly Value[], type: DataType): Tally[] {
  const compare = comparatorFor(type);
  const tallies: Tally[] = [];
  let last: Tally | undefined;
  for (const value of ascending(values, compare)) {
    if (last && compare(last.value, value) === 0) last.count++;
    else tallies.push((last = { value, count: 1 }));
  }
  return tallies;
}

/** A value as JSON can hold it. Long text is cut. */
export function toStatisticValue(value: NonNullable<Value>, type: DataType): StatisticValue {
  const published = toPublicValue(value, type);
  if (typeof published === 'boolean' || (typeof published === 'number' && Number.isFinite(published))) return published;
  return (typeof published === 'string' ? published : formatValue(value, type)).slice(0, MAX_TEXT_LENGTH);
}

function countOf(tallies: readonly Tally[]): number {
  return tallies.reduce((sum, { count }) => sum + count, 0);
}

/** All values if they are few, and otherwise those that stand out from the average by more than chance. */
function commonValues(tallies: readonly Tally[], distinct: number): Tally[] {
  const average = countOf(tallies) / distinct;
  const threshold = distinct <= MAX_COMMON_VALUES ? 0 : Math.max(3, average + 4 * Math.sqrt(average));
  return tallies
    .filter(
      ({ value, count }) => count > threshold && !(typeof value === 'string' && value.length > MAX_TEXT_LENGTH / 4),
    )
    .sort((left, right) => right.count - left.count)
    .slice(0, MAX_COMMON_VALUES);
}

function bucketBounds(tallies: readonly Tally[]): NonNullable<Value>[] {
  const rows = countOf(tallies);
  const buckets = Math.min(MAX_BUCKETS, tallies.length - 1);
  let [index, passed] = [0, 0];
  return Array.from({ length: buckets + 1 }, (_, bound) => {
    const rank = Math.round((bound * (rows - 1)) / buckets);
    while (passed + tallies[index].count <= rank) passed += tallies[index++].count;
    return tallies[index].value;
  });
}

/** What a sample of `sampledRows` rows tells about a column that has `distinct` values in all. */
export function describeDistribution(
  tallies: readonly Tally[],
  sampledRows: number,
  distinct: number,
  type: DataType,
): ColumnStatistics {
  if (tallies.length === 0) return {};
  const publish = (value: NonNullable<Value>): StatisticValue => toStatisticValue(value, type);
  const common = new Set(commonValues(tallies, distinct));
  const rest = tallies.filter((tally) => !common.has(tally));
  return {
    min: publish(tallies[0].value),
    max: publish(tallies[tallies.length - 1].value),
    mostCommon: Array.from(common, ({ value, count }) => ({ value: publish(value), fraction: count / sampledRows })),
    ...(rest.length > 1 && { histogram: bucketBounds(rest).map(publish) }),
  };
}
