import { Buffer } from 'node:buffer';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { formatValue } from '@planisphere/cascades';
import { rowCountOf, valuesOfColumn } from '@planisphere/runtime';
import fc from 'fast-check';
import { expect, onTestFinished } from 'vitest';
import { localStore } from '../src/files/local-store.js';
import { readRanges } from '../src/files/stores.js';

/** Reads a file straight through a format. Values come back as PostgreSQL prints them. */
async function readFormat(format, path, positions) {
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
    const request = {
      ...globalThis.structuredClone({ layout: description.layout, place }),
      file,
      rowCount,
      columns,
      read,
    };
    for await (const batch of format.read(request)) {
      const values = batch.columns.map((data, i) => valuesOfColumn(data, columns[i].type, batch.rowCount));
      for (let row = 0; row < batch.rowCount; row++) {
        rows.push(values.map((all, i) => (all[row] === null ? null : formatValue(all[row], columns[i].type))));
      }
    }
  }
  return { ...description, rows, bytesRead };
}

/** Reads bytes as a file that lasts as long as the test. */
export function bytesReader(format, name) {
  const folder = mkdtempSync(join(tmpdir(), 'planisphere-format-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  return (bytes, positions) => {
    writeFileSync(join(folder, name), bytes);
    return readFormat(format, join(folder, name), positions);
  };
}

/** Damaged copies of a file give all the rows that they declare, or an error with the file's name. Cut ones fail. */
export async function checkDamage(format, name, bytes, numRuns) {
  const read = bytesReader(format, name);
  const position = fc.noBias(fc.nat(bytes.length - 1));
  const edit = fc.tuple(position, fc.oneof(fc.constantFrom(0, 0x7f, 0x80, 0xff), fc.nat(255)));
  const damage = fc.oneof({ arbitrary: fc.array(edit, { minLength: 1, maxLength: 3 }), weight: 5 }, position);
  const property = fc.asyncProperty(damage, async (edits) => {
    const isCut = typeof edits === 'number';
    const copy = Buffer.from(bytes.subarray(0, isCut ? edits : undefined));
    if (!isCut) for (const [at, byte] of edits) copy[at] = byte;
    const outcome = await read(copy).catch((error) => error);
    if (outcome instanceof Error) {
      expect(outcome.message).toContain(name);
      expect(['BAD_FILE', 'UNSUPPORTED', 'OUT_OF_RANGE', 'LIMIT_EXCEEDED']).toContain(outcome.code);
      return;
    }
    expect(isCut).toBe(false);
    if (outcome.columns.length > 0) expect(outcome.rows.length).toBe(rowCountOf(outcome.splits));
  });
  await fc.assert(property, { seed: 8, numRuns, endOnFailure: true });
}
