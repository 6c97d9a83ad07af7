import { integerRange, outOfRange, type TableDefinition } from '@planisphere/cascades';
import { type RowBatch, rowCountOf } from '@planisphere/runtime';
import type { TableVersion } from './table-version.js';

/** Sets aside `count` numbers for the identity column at a position, and gives the first. */
export type NumberSource = (table: string, version: TableVersion, position: number, count: number) => number;

/** Fills the columns at some positions with their next numbers. */
export function numberRows(
  table: TableDefinition,
  version: TableVersion,
  batches: readonly RowBatch[],
  positions: readonly number[],
  claimNumbers: NumberSource,
): { batches: readonly RowBatch[]; identities: TableVersion['identities'] } {
  const count = rowCountOf(batches);
  let { identities } = version;
  for (const position of count > 0 ? positions : []) {
    let next = claimNumbers(table.name, version, position, count);
    const { type } = table.columns[position];
    if (next + count - 1 > integerRange(type)[1]) throw outOfRange(type);
    batches = batches.map(({ rowCount, columns }) => {
      const values = new Float64Array(rowCount).map(() => next++);
      return { rowCount, columns: columns.with(position, { kind: 'numbers', values }) };
    });
    identities = new Map(identities).set(position, next - 1);
  }
  return { batches, identities };
}
