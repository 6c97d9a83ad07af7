import { afterAll, expect, test } from 'vitest';
import { QUERIES_IN_A_ROUND, runRound } from './round.js';

const isLong = import.meta.env.MODE === 'fuzz';
const queries = Number(process.env.FUZZ_QUERIES ?? (isLong ? 20_000 : 400));
const firstSeed = Number(process.env.FUZZ_SEED ?? (isLong ? Math.floor(Math.random() * 1e9) : 1));
const seeds = Array.from({ length: Math.ceil(queries / QUERIES_IN_A_ROUND) }, (_, index) => firstSeed + index);

const counts = { rows: 0, 'no rows': 0, 'no oracle': 0, overflow: 0, fault: 0 };

test.each(seeds)("seed %i gives DuckDB's rows", async (seed) => {
  const { verdicts, failure } = await runRound(seed);
  for (const verdict of verdicts) counts[verdict]++;
  if (failure) expect.fail(failure);
  expect(verdicts).toContain('rows');
});

afterAll(() => {
  if (!isLong) return;
  const compared = counts.rows + counts['no rows'];
  console.log(
    `From seed ${firstSeed}: ${compared} queries agreed, and ${Math.round((100 * counts.rows) / compared)}% of them returned rows. ` +
      `${counts.fault} failed. Left out: ${counts['no oracle']} that DuckDB failed on, ${counts.overflow} that overflowed.`,
  );
});
