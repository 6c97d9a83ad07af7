import { expect, test } from 'vitest';
import { isAlive, THIS_PROCESS } from './processes.js';

test('an earlier process with the pid of this one is dead', () => {
  expect(isAlive(THIS_PROCESS)).toBe(true);
  expect(isAlive({ ...THIS_PROCESS, startedAt: THIS_PROCESS.startedAt - 5000 })).toBe(false);
});

test.runIf(process.platform === 'linux')('so is one whose pid another process now has', () => {
  expect(THIS_PROCESS.startTicks).toMatch(/^\d+$/);
  expect(isAlive({ pid: process.ppid, startedAt: 0 })).toBe(true);
  expect(isAlive({ pid: process.ppid, startedAt: 0, startTicks: `1${THIS_PROCESS.startTicks}` })).toBe(false);
});
