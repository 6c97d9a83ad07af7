import {
  comparesDirectly,
  type DataType,
  formatValue,
  implementCast,
  type Integer,
  integerRange,
  isExactType,
  isFloatType,
  PlanisphereError,
  typeName,
  type Value,
} from '@planisphere/cascades';
import {
  type ColumnData,
  columnFromValues,
  type NumberData,
  type SplitBounds,
  takeRows,
  valuesOfColumn,
} from '@planisphere/runtime';
import { areWithin } from '../columns/int32-range.js';

/** What the plan and the compiled code take for granted about a column of a split. */
export interface ExpectedColumn extends SplitBounds {
  readonly name: string;
  readonly type: DataType;
  readonly notNull: boolean;
}

const MICROSECONDS_A_DAY = 86_400e6;
/** Just short of the numbers that stand for infinity in files, and for nothing here. */
const [LAST_DAY, LAST_MICROSECOND] = [2 ** 31 - 2, 2n ** 63n - 1024n];
const DISTRUST = 'the option statistics => false reads it without them';

export function constantColumn(value: Value, type: DataType, rowCount: number): ColumnData {
  if (typeof value === 'string') return { kind: 'dictionary', codes: new Int32Array(rowCount), entries: [value] };
  if (value === null && (type.kind === 'text' || type.kind === 'bytea'))
    return { ...constantColumn('', type, rowCount), nulls: new Uint8Array(rowCount).fill(1) };
  return takeRows({ rowCount: 1, columns: [columnFromValues([value], type)] }, new Int32Array(rowCount)).columns[0];
}

export function castColumn(data: ColumnData, from: DataType, to: DataType, rowCount: number): ColumnData {
  const isWidened = isFloatType(from) ? to.kind === 'double' || to.kind === from.kind : comparesDirectly(from, to);
  if (isWidened) return data;
  if (
    from.kind === 'bigint' &&
    isFloatType(to) &&
    data.kind === 'triples' &&
    valuesOfColumn(data, from, rowCount).some((value) => typeof value === 'bigint')
  )
    throw new PlanisphereError(
      'OUT_OF_RANGE',
      `it holds an integer too long for ${typeName(to)}; declare the column as TEXT or DECIMAL`,
    );
  return columnFromValues(valuesOfColumn(data, from, rowCount).map(implementCast(from, to)), to);
}

function firstOutside({ values, nulls }: ColumnData & NumberData, min: number, max: number): number {
  if (values instanceof Int32Array && areWithin(values, min, max)) return -1;
  for (let row = 0; row < values.length; row++)
    if ((values[row] < min || values[row] > max) && !nulls?.[row]) return row;
  return -1;
}

function outlier(data: ColumnData, type: DataType, rowCount: number, min: Value, max: Value): Value {
  const [low, high] = [Number(min ?? -Infinity), Number(max ?? Infinity)];
  if (data.kind === 'numbers') return data.values[firstOutside(data, low, high)] ?? null;
  const isOutside = (value: Value): boolean => value !== null && (Number(value) < low || Number(value) > high);
  return valuesOfColumn(data, type, rowCount).find(isOutside) ?? null;
}

function limitsOf(type: DataType): readonly [Integer, Integer] | readonly [null, null] {
  if (type.kind === 'time') return [0, MICROSECONDS_A_DAY];
  if (type.kind === 'date') return [-LAST_DAY, LAST_DAY];
  if (type.kind === 'timestamp' || type.kind === 'timestamptz') return [-LAST_MICROSECOND, LAST_MICROSECOND];
  return isExactType(type) ? integerRange(type) : [null, null];
}

function checkRange(data: ColumnData, { type, min = null, max = null }: ExpectedColumn, rowCount: number): void {
  const [least, greatest] = limitsOf(type);
  const isStated = min !== null || max !== null;
  if (!isStated && (least === null || (typeof least === 'bigint' && data.kind === 'numbers'))) return;
  const low = min !== null && (least === null || Number(min) > least) ? min : least;
  const high = max !== null && (greatest === null || Number(max) < greatest) ? max : greatest;
  const value = outlier(data, type, rowCount, low, high);
  if (value === null) return;
  if (least !== null && greatest !== null && (Number(value) < least || Number(value) > greatest))
    throw new PlanisphereError('OUT_OF_RANGE', `it holds a value that is out of range for ${typeName(type)}`);
  throw new PlanisphereError(
    'BAD_FILE',
    `it holds ${formatValue(value, type)}, which its statistics rule out; ${DISTRUST}`,
  );
}

/** Code is compiled for the ranges that a file states, so a file that states them wrongly must not get past here. */
export function checkColumn(data: ColumnData, expected: ExpectedColumn, rowCount: number, splitRows: number): void {
  const { type, notNull, nullCount } = expected;
  const hasNulls = data.nulls?.includes(1) ?? false;
  if (hasNulls && notNull)
    throw new PlanisphereError('CONSTRAINT_VIOLATION', 'it holds NULL, but is declared NOT NULL');
  if (nullCount === 0 ? hasNulls : nullCount === splitRows && (data.nulls?.includes(0) ?? true))
    throw new PlanisphereError('BAD_FILE', `its statistics miscount its NULLs; ${DISTRUST}`);
  if ('values' in data && type.kind !== 'interval') checkRange(data, expected, rowCount);
}
