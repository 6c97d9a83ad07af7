import { columnFromValues, type RowBatch } from '@planisphere/runtime';
import { loadArrow, toArrowTable } from '@planisphere/storage';
import type { RecordBatch } from 'apache-arrow';
import { distinctNames, type ResultColumn } from './result.js';

/** Gives each batch in Arrow's form. With no rows it gives an empty one, which still tells the schema. */
export async function giveRecordBatches(
  columns: readonly ResultColumn[],
  batches: AsyncIterable<RowBatch>,
  give: (batch: RecordBatch) => Promise<void>,
): Promise<void> {
  const [arrow, names, types] = [loadArrow(), distinctNames(columns), columns.map(({ type }) => type)];
  const convert = (batch: RowBatch): RecordBatch => toArrowTable(arrow, names, types, [batch]).batches[0];
  let isEmpty = true;
  for await (const batch of batches) {
    isEmpty = false;
    await give(convert(batch));
  }
  if (isEmpty) await give(convert({ rowCount: 0, columns: types.map((type) => columnFromValues([], type)) }));
}
