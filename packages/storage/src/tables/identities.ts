import { integerRange, outOfRange, type TableDefinition } from '@planisphere/cascades';
import type { RowBatch } from '@planisphere/runtime';
import type { TableVersion } from './table-version.js';

type Identities = TableVersion['identities'];

/** Fills the columns at some positions with their next numbers. */
export function numberRows(
  table: TableDefinition,
  batches: readonly RowBatch[],
  positions: readonly number[],
  before: Identities,
): { batches: RowBatch[]; identities: Identities } {
  const identities = new Map(before);
  const numberBatch = ({ rowCount, columns }: RowBatch): RowBatch => {
    const numbered = [...columns];
    for (const position of positions) {
      const [last, { type }] = [identities.get(position) ?? 0, table.columns[position]];
      if (last + rowCount > integerRange(type)[1]) throw outOfRange(type);
      numbered[position] = { kind: 'numbers', values: new Float64Array(rowCount).map((_, row) => last + row + 1) };
      identities.set(position, last + rowCount);
    }
    return { rowCount, columns: numbered };
  };
  return { batches: batches.map(numberBatch), identities };
}
