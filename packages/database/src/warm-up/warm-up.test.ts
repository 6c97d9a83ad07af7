import { setTimeout } from 'node:timers/promises';
import { expect, test, vi } from 'vitest';
import { Database } from '../database.js';
import { REHEARSAL_OPTIONS, rehearse } from './rehearsal.js';
import { WarmUp } from './warm-up.js';

test('every statement of a round runs, and an early end drops the tables', async () => {
  const db = await Database.open({ threads: 2, ...REHEARSAL_OPTIONS });
  let steps = 0;
  for await (const result of rehearse((sql) => db.query(sql))) {
    if (result.command === 'SELECT') expect(result.rowCount).toBeGreaterThan(0);
    if (++steps === 24) break;
  }
  expect([steps, db.catalog.tables(), db.usedBytes]).toEqual([24, [], 0]);
  await db.close();
});

test('it takes steps only while a database with much data is idle, and none after it is stopped', async () => {
  const memory = { limit: 2 ** 32, usedBytes: 1000 };
  let [steps, isDropped] = [0, false];
  const warmUp = new WarmUp(memory, async function* () {
    try {
      for (;;) yield steps++;
    } finally {
      isDropped = true;
    }
  });
  const stepsOverTime = async () => {
    const before = steps;
    await setTimeout(60);
    return steps - before;
  };
  warmUp.resume();
  expect(await stepsOverTime()).toBe(0);
  memory.usedBytes = 2 ** 30;
  warmUp.resume();
  await vi.waitFor(() => expect(steps).toBeGreaterThan(2), 10_000);
  warmUp.pause();
  expect([await stepsOverTime(), isDropped]).toEqual([0, false]);
  await warmUp.stop();
  warmUp.resume();
  expect([await stepsOverTime(), isDropped]).toEqual([0, true]);
});
