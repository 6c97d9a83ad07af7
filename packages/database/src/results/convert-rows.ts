import { type DataType, PlanisphereError, type Value } from '@planisphere/cascades';
import { type RowBatch, sliceBatch, valueReader } from '@planisphere/runtime';

type Converter<Output> = (value: NonNullable<Value>) => Output;
type Reader<Output> = (row: number) => Output | null;

/** Dates repeat, so each is spelled once. */
function remembering<Output>(convert: Converter<Output>): Converter<Output> {
  const known = new Map<Value, Output>();
  return (value) => {
    let output = known.get(value);
    if (output === undefined) known.set(value, (output = convert(value)));
    return output;
  };
}

function* batchesBetween(batches: readonly RowBatch[], start: number, end: number): Generator<RowBatch> {
  if (![start, end].every((bound) => bound >= 0 && Math.floor(bound) === bound)) {
    throw new PlanisphereError(
      'INVALID_ARGUMENT',
      `a range of rows needs whole numbers from 0, but is ${start} to ${end}`,
    );
  }
  let passed = 0;
  for (const batch of batches) {
    const [from, to] = [Math.max(0, start - passed), Math.min(batch.rowCount, end - passed)];
    if (from < to) yield sliceBatch(batch, from, to);
    passed += batch.rowCount;
  }
}

/** Builds each row from `start` up to `end` from readers of its converted values. */
export function convertRows<Output, Row>(
  batches: readonly RowBatch[],
  columns: readonly { readonly type: DataType }[],
  start: number,
  end: number,
  converterFor: (type: DataType) => Converter<Output>,
  build: (readers: readonly Reader<Output>[], row: number) => Row,
): Row[] {
  const converters = columns.map(({ type }) =>
    type.kind === 'date' ? remembering(converterFor(type)) : converterFor(type),
  );
  const rows: Row[] = [];
  for (const batch of batchesBetween(batches, start, end)) {
    const readers = batch.columns.map((data, position): Reader<Output> => {
      const [read, convert] = [valueReader(data, columns[position].type, batch.rowCount), converters[position]];
      return (row) => {
        const value = read(row);
        return value === null ? null : convert(value);
      };
    });
    for (let row = 0; row < batch.rowCount; row++) rows.push(build(readers, row));
  }
  return rows;
}
