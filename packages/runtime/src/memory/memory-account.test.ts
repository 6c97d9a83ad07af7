import { expect, test } from 'vitest';
import { Arena } from './arena.js';
import { MemoryAccount } from './memory-account.js';
import { MemoryPool } from './memory-pool.js';

const MB = 2 ** 20;

test('accounts that overlap each know their own peak', () => {
  const pool = new MemoryPool(16 * MB);
  const [first, second] = [new MemoryAccount(pool), new MemoryAccount(pool)];
  const arena = new Arena(first);
  arena.allocate(MB - 1);
  const release = second.reserve(3 * MB);
  arena.allocate(MB);
  expect([first.usedBytes, first.availableBytes]).toEqual([2 * MB, 11 * MB]);
  arena.release();
  release();
  expect([first.peakBytes, second.peakBytes]).toEqual([2 * MB, 3 * MB]);
  expect([first.usedBytes, second.usedBytes, pool.usedBytes]).toEqual([0, 0, 0]);
});

test('an allowance refuses a block before the pool gives it', () => {
  const pool = new MemoryPool(16 * MB);
  const cover = (bytes: number) => {
    if (bytes > 2 * MB) throw new Error('not now');
  };
  const account = new MemoryAccount(pool, { limit: 4 * MB, limitName: 'the share', cover });
  account.allocate(MB);
  expect(() => account.allocate(2 * MB)).toThrow('not now');
  expect(() => account.reserve(4 * MB)).toThrow('4 MB more is needed, and 1 MB of the share of 4 MB is in use');
  expect([account.peakBytes, pool.usedBytes]).toEqual([MB, MB]);
});
