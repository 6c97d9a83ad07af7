import { Buffer } from 'node:buffer';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { formatterFor, typeName } from '@planisphere/cascades';
import { Arena, rowCountOf, Runtime, valuesOfColumn } from '@planisphere/runtime';
import fc from 'fast-check';
import { afterAll, expect, onTestFinished } from 'vitest';
import { localStore } from '../src/files/local-store.js';
import { readRanges } from '../src/files/stores.js';
import { JobRunner } from '../src/jobs/job-runner.js';

/** Reads a file straight through a format. Values come back as PostgreSQL prints them. */
async function readFormat(format, path, jobs, { positions, given = {}, declared }) {
  const file = await localStore.stat(path);
  const options = Object.entries(given).map(([name, value]) => ({ name, value }));
  const description = await format.describe({ file, options, declared, jobs });
  const columns = (positions ?? [...description.columns.keys()]).map((position) => ({
    position,
    type: description.columns[position].type,
  }));
  const printers = columns.map(({ type }) => formatterFor(type));
  const rows = [];
  let bytesRead = 0;
  const read = (ranges) => {
    for (const { length } of ranges) bytesRead += length;
    return readRanges(file, ranges);
  };
  for (const { place, rowCount } of columns.length > 0 ? description.splits : []) {
    const end = rows.length + rowCount;
    const request = {
      ...structuredClone({ layout: description.layout, place }),
      file,
      rowCount,
      columns,
      read,
    };
    for await (const batch of format.read(request)) {
      const values = batch.columns.map((data, i) => valuesOfColumn(data, columns[i].type, batch.rowCount));
      for (let row = 0; row < batch.rowCount; row++) {
        rows.push(values.map((all, i) => (all[row] === null ? null : printers[i](all[row]))));
      }
    }
    if (rows.length !== end) throw new Error('a split has another number of rows than it said');
  }
  return { ...description, rows, bytesRead };
}

/** Gives a function that saves some content and reads it. `atEnd` is the hook that clears up. */
function contentReader(format, name, atEnd) {
  const folder = mkdtempSync(join(tmpdir(), 'planisphere-format-'));
  const runtime = new Runtime({ threads: 1, memoryLimit: 2 ** 28 });
  const jobs = new JobRunner(runtime, new Arena(runtime.memory), Infinity, undefined);
  atEnd(async () => {
    await runtime.close();
    rmSync(folder, { recursive: true });
  });
  return (content, request) => {
    writeFileSync(join(folder, name), content);
    return readFormat(format, join(folder, name), jobs, request);
  };
}

/** Reads some columns of a binary file, for as long as the test lasts. */
export function bytesReader(format, name) {
  const read = contentReader(format, name, onTestFinished);
  return (bytes, positions) => read(bytes, { positions });
}

/** Reads text with options, for a whole suite. Columns come back as `name TYPE`. */
export function textFileReader(format, name) {
  const read = contentReader(format, name, afterAll);
  return async (content, given, declared) => {
    const { columns, rows, splits } = await read(content, { given, declared });
    return { columns: columns.map(({ name, type }) => `${name} ${typeName(type)}`), rows, splits };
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
