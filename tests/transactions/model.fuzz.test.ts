/** Transactions, flushes, compaction, redistribution, reopening and failed writes, interleaved, beside a plain reference. */
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { loadDurable } from '@planisphere/storage';
import fc from 'fast-check';
import { onTestFinished, test, vi } from 'vitest';
import { scenarios } from './steps.js';
import { Faults, Trial } from './trial.js';

/** A scenario's background work is not timed alike each time, so shrinking it is given a limit. */
const runs = (quick, long) =>
  import.meta.env.MODE === 'fuzz'
    ? { numRuns: Number(process.env.FUZZ_SCENARIOS ?? long), interruptAfterTimeLimit: 600_000 }
    : { numRuns: quick, seed: 1, endOnFailure: true };

/** The other database's new definition of the table is read back from the disk. */
const REDISTRIBUTED_ELSEWHERE = {
  options: { partitions: 3, cellRows: 16 },
  steps: [
    { kind: 'begin', connection: 0 },
    { kind: 'write', connection: 0, write: { kind: 'insert', table: 'bag', from: 0, count: 5 } },
    { kind: 'alter', connection: 2, sql: 'ALTER TABLE bag SET DISTRIBUTED REPLICATED' },
    { kind: 'finishAlter' },
  ],
};

test('a database in memory agrees with the reference', async () => {
  const property = fc.asyncProperty(scenarios(false), ({ options, steps }) => new Trial(options).run(steps));
  await fc.assert(property, runs(6, 500));
});

test('two databases on one folder agree with the reference, whatever fails', async () => {
  const { DurableStore } = await loadDurable();
  const { open } = DurableStore;
  let faults;
  const spy = vi.spyOn(DurableStore, 'open');
  spy.mockImplementation((options) => open({ ...options, beforeWrite: faults.beforeWrite }));
  onTestFinished(() => spy.mockRestore());
  const property = fc.asyncProperty(scenarios(true), async ({ options, steps }) => {
    const path = await mkdtemp(join(tmpdir(), 'planisphere-model-'));
    try {
      await new Trial({ ...options, path }, (faults = new Faults())).run(steps);
    } finally {
      await rm(path, { recursive: true });
    }
  });
  await fc.assert(property, { ...runs(4, 200), examples: [[REDISTRIBUTED_ELSEWHERE]] });
});
