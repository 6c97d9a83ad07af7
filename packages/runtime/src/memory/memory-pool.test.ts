import { setTimeout } from 'node:timers/promises';
import fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import { Arena } from './arena.js';
import { MemoryPool } from './memory-pool.js';
import { bytesAt } from './slabs.js';

test('blocks never overlap, and all memory comes back', () => {
  const steps = fc.array(fc.oneof(fc.integer({ min: 1, max: 3 * 2 ** 20 }), fc.integer({ min: -50, max: -1 })));
  fc.assert(
    fc.property(steps, (sizes) => {
      const pool = new MemoryPool(2 ** 30);
      const held = [];
      for (const size of sizes) {
        if (size > 0) held.push({ address: pool.allocate(size), size });
        else for (const { address } of held.splice(-size % (held.length || 1), 1)) pool.release(address);
      }
      held.sort((a, b) => a.address - b.address);
      held.slice(1).forEach(({ address }, i) => expect(address).toBeGreaterThanOrEqual(held[i].address + held[i].size));
      for (const { address, size } of held) expect(bytesAt(address, size)).toHaveLength(size);
      for (const { address } of held) pool.release(address);
      expect(pool.usedBytes).toBe(0);
      pool.close();
    }),
    { seed: 1 },
  );
});

test('released neighbours serve one larger block without a new slab', () => {
  const pool = new MemoryPool(2 ** 30);
  const arena = new Arena(pool);
  for (let i = 0; i < 8; i++) arena.allocate(2 ** 20);
  arena.release();
  pool.allocate(8 * 2 ** 20);
  expect(pool.slabs).toHaveLength(1);
  pool.close();
});

test('the limit counts blocks and reservations', () => {
  const pool = new MemoryPool(2 ** 20);
  const release = pool.reserve(2 ** 19);
  pool.allocate(2 ** 19);
  expect(() => pool.allocate(1)).toThrow(expect.objectContaining({ code: 'OUT_OF_MEMORY' }));
  release();
  pool.allocate(1);
  expect(pool.usedBytes).toBe(2 ** 19 + 64);
  pool.close();
});

test('the memory of a closed pool is freed in a process that makes little garbage', async () => {
  let freed = 0;
  // Looking through a WeakRef would keep the memory alive for a collection that is under way.
  const registry = new FinalizationRegistry(() => freed++);
  for (let round = 0; round < 60 && freed === 0; round++) {
    const pool = new MemoryPool(2 ** 30);
    pool.allocate(2 ** 27);
    registry.register(pool.reachable.memory, round);
    pool.close();
    await setTimeout(round);
  }
  await vi.waitFor(() => expect(freed).toBeGreaterThan(0), 10_000);
});

test('a lack of address space is named', ({ onTestFinished }) => {
  const refusal = vi.spyOn(WebAssembly, 'Memory').mockImplementation(function () {
    throw new RangeError('could not allocate memory');
  });
  onTestFinished(() => refusal.mockRestore());
  expect(() => new MemoryPool(2 ** 30).allocate(1)).toThrow('address space');
});
