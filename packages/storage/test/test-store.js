import { Catalog, toPublicValue } from '@planisphere/cascades';
import { columnFromValues, decodeColumn, Runtime, valuesOfColumn } from '@planisphere/runtime';
import { Store } from '../src/index.js';
import { presentRows } from '../src/tables/stored-cell.js';

/** A store with a schema, driven without the SQL layers above it. */
export async function openStore(ddl, options = {}, runtime = new Runtime({ threads: 2, memoryLimit: 2 ** 30 })) {
  const store = new Store(runtime, {
    partitions: 1,
    cellRows: 65_536,
    inlineWork: Infinity,
    sampleRows: 65_536,
    ...options,
  });
  const catalog = Catalog.fromSql(ddl);
  await store.write((draft) => draft.changeSchema({ catalog, created: catalog.tables(), altered: [], dropped: [] }));
  const typesOf = (name) => catalog.table(name).columns.map(({ type }) => type);
  const batchOf = (rows, types) => ({
    rowCount: rows.length,
    columns: types.map((type, position) =>
      columnFromValues(
        rows.map((row) => row[position]),
        type,
      ),
    ),
  });
  const rowsIn = (snapshot, name) =>
    snapshot
      .version(name)
      .partitions.flat()
      .flatMap((stored) => {
        const rows = presentRows(stored);
        const columns = typesOf(name).map((type, i) =>
          valuesOfColumn(decodeColumn(stored.cell, i, rows), type, rows.length),
        );
        return Array.from(rows, (row, i) => ({
          id: stored.firstRowId + row,
          values: columns.map((column) => column[i]),
        }));
      });
  const idType = { kind: 'bigint' };
  const matching = (draft, name, test) => rowsIn(draft.snapshot, name).filter(({ values }) => test(values));
  return {
    store,
    runtime,
    rowsIn,
    version: (name) => store.read((snapshot) => snapshot.version(name)),
    statistics: (name) => store.read((snapshot) => snapshot.catalog.statistics(name)),
    values: (name) => store.read((snapshot) => rowsIn(snapshot, name).map(({ values }) => values)),
    rows: (name) =>
      store.read((snapshot) =>
        rowsIn(snapshot, name).map(({ values }) => values.map((value, i) => toPublicValue(value, typesOf(name)[i]))),
      ),
    insert: (name, rows) => store.write((draft) => draft.insert(catalog.table(name), [batchOf(rows, typesOf(name))])),
    delete: (name, test) =>
      store.write((draft) =>
        draft.delete(catalog.table(name), [
          batchOf(
            matching(draft, name, test).map(({ id }) => [id]),
            [idType],
          ),
        ]),
      ),
    update: (name, test, position, change) =>
      store.write((draft) => {
        const rows = matching(draft, name, test).map(({ id, values }) => [id, change(values[position])]);
        return draft.update(catalog.table(name), [position], [batchOf(rows, [idType, typesOf(name)[position]])]);
      }),
    truncate: () => store.write(async (draft) => draft.truncate(catalog.tables())),
    copy: (name, path, options = {}, columns = typesOf(name).map((_, position) => position)) =>
      store.write((draft) =>
        draft.copy({
          table: catalog.table(name),
          columns,
          path,
          options: Object.entries(options).map(([name, value]) => ({ name, value })),
        }),
      ),
  };
}
