import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { formatterFor, typeName } from '@planisphere/cascades';
import { Arena, Runtime, valuesOfColumn } from '@planisphere/runtime';
import { afterAll } from 'vitest';
import { readRanges, storeOf } from '../src/files/stores.js';
import { JobRunner } from '../src/jobs/job-runner.js';

/** Gives a function that saves some content and reads it through a format, with each value as SQL prints it. */
export function textFileReader(format, fileName) {
  const folder = mkdtempSync(join(tmpdir(), 'planisphere-text-'));
  const path = join(folder, fileName);
  const runtime = new Runtime({ threads: 1, memoryLimit: 2 ** 28 });
  const jobs = new JobRunner(runtime, new Arena(runtime.memory), Infinity, undefined);
  afterAll(async () => {
    await runtime.close();
    rmSync(folder, { recursive: true });
  });
  return async (content, given = {}, declared = undefined) => {
    writeFileSync(path, content);
    const file = await (await storeOf(path)).stat(path);
    const options = Object.entries(given).map(([name, value]) => ({ name, value }));
    const { columns, splits, layout } = await format.describe({ file, options, declared, jobs });
    const wanted = columns.map(({ type }, position) => ({ position, type }));
    const printers = columns.map(({ type }) => formatterFor(type));
    const rows = [];
    for (const { place, rowCount } of splits) {
      const end = rows.length + rowCount;
      const read = (ranges) => readRanges(file, ranges);
      for await (const batch of format.read({ file, layout, place, rowCount, columns: wanted, read })) {
        const values = batch.columns.map((data, i) => valuesOfColumn(data, columns[i].type, batch.rowCount));
        for (let row = 0; row < batch.rowCount; row++) {
          rows.push(values.map((column, i) => (column[row] === null ? null : printers[i](column[row]))));
        }
      }
      if (rows.length !== end) throw new Error('a split has another number of rows than it said');
    }
    return { columns: columns.map(({ name, type }) => `${name} ${typeName(type)}`), rows, splits };
  };
}
