import { BIGINT, DOUBLE, INTERVAL, TEXT } from '@planisphere/cascades';
import { Arena, cellValueReader, columnFromValues, encodeCell, MemoryPool } from '@planisphere/runtime';
import { CompressionType, compressionRegistry, tableFromIPC } from 'apache-arrow';
import fc from 'fast-check';
import { decompressFrameSync } from 'lz4-napi';
import { afterAll, expect, test } from 'vitest';
import { expandColumn, loadedBytesOf } from './read-cell-file.js';
import { encodeCellFile } from './write-cell-file.js';

const memory = new MemoryPool(2 ** 28);
const arena = new Arena(memory);
afterAll(() => memory.close());

const cellOf = (values, type) =>
  encodeCell({ rowCount: values.length, columns: [columnFromValues(values, type)] }, [type], arena);

async function valuesIn(bytes, file, rowCount, type) {
  const stored = file.arrays.map(([offset, length]) => bytes.subarray(offset, offset + length));
  const column = await expandColumn({ file, block: arena.allocate(loadedBytesOf(file)) }, stored);
  const read = cellValueReader({ rowCount, columns: [column], block: 0 }, 0, type);
  return Array.from({ length: rowCount }, (_, row) => read(row));
}

const columnOf = (type, value) =>
  fc
    .tuple(fc.array(fc.option(value), { minLength: 1 }), fc.constantFrom(1, 100))
    .map(([values, repeats]) => ({ type, values: Array(repeats).fill(values).flat() }));

const COLUMNS = fc.oneof(
  columnOf(BIGINT, fc.integer({ min: -100, max: 200 })),
  columnOf(BIGINT, fc.bigInt(2n ** 60n, 2n ** 62n)),
  columnOf(DOUBLE, fc.double()),
  columnOf(TEXT, fc.string({ unit: 'grapheme' })),
  columnOf(INTERVAL, fc.constant(null)),
);

test('a column comes back as it was, through a descriptor that is JSON', async () => {
  const property = fc.asyncProperty(COLUMNS, async ({ type, values }) => {
    const { bytes, columns } = await encodeCellFile({ cell: cellOf(values, type), path: 'cell' });
    expect(await valuesIn(bytes, JSON.parse(JSON.stringify(columns[0])), values.length, type)).toEqual(values);
  });
  await fc.assert(property, { seed: 1, numRuns: 100 });
});

test('no changed byte gives other values', async () => {
  const values = Array.from({ length: 100 }, (_, row) => (row % 9 ? `text ${row % 4}` : null));
  const { bytes, columns } = await encodeCellFile({ cell: cellOf(values, TEXT), path: 'cell' });
  for (let at = 0; at < bytes.length; at++) {
    const changed = bytes.map((byte, index) => (index === at ? ~byte : byte));
    const outcome = await valuesIn(changed, columns[0], values.length, TEXT).catch(({ code }) => code);
    expect([values, 'BAD_FILE']).toContainEqual(outcome);
  }
});

test('apache-arrow reads the file', async () => {
  compressionRegistry.set(CompressionType.LZ4_FRAME, {
    decode: (frame) => new Uint8Array(decompressFrameSync(Buffer.from(frame))),
  });
  const rows = Array.from({ length: 5000 }, (_, n) => ({
    n: n % 7 ? n : null,
    kind: `kind ${n % 3}`,
    name: `name ${n}`,
  }));
  const [names, types] = [Object.keys(rows[0]), [BIGINT, TEXT, TEXT]];
  const columns = names.map((name, at) =>
    columnFromValues(
      rows.map((row) => row[name]),
      types[at],
    ),
  );
  const { bytes } = await encodeCellFile({
    cell: encodeCell({ rowCount: 5000, columns }, types, arena),
    path: 'cell',
    names,
  });
  const table = tableFromIPC(new Uint8Array(bytes));
  expect(table.schema.fields.map(({ type }) => String(type))).toEqual(['Int16', 'Dictionary<Int8, Utf8>', 'Utf8']);
  expect(table.toArray().map((row) => row.toJSON())).toEqual(rows);
});
