import { formatValue } from '@planisphere/cascades';
import { valuesOfColumn } from '@planisphere/runtime';
import { localStore } from '../src/files/local-store.js';
import { readRanges } from '../src/files/stores.js';

/** Reads a file straight through a format. Values come back as PostgreSQL prints them. */
export async function readFormat(format, path, positions) {
  const file = await localStore.stat(path);
  const description = await format.describe({ file, options: [] });
  const columns = (positions ?? [...description.columns.keys()]).map((position) => ({
    position,
    type: description.columns[position].type,
  }));
  const rows = [];
  let bytesRead = 0;
  const read = (ranges) => {
    for (const { length } of ranges) bytesRead += length;
    return readRanges(file, ranges);
  };
  for (const { place, rowCount } of columns.length > 0 ? description.splits : []) {
    const request = { ...structuredClone({ layout: description.layout, place }), file, rowCount, columns, read };
    for await (const batch of format.read(request)) {
      const values = batch.columns.map((data, i) => valuesOfColumn(data, columns[i].type, batch.rowCount));
      for (let row = 0; row < batch.rowCount; row++) {
        rows.push(values.map((all, i) => (all[row] === null ? null : formatValue(all[row], columns[i].type))));
      }
    }
  }
  return { ...description, rows, bytesRead };
}
