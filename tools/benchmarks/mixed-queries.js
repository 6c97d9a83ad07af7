import { setImmediate, setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';

export const SHORT_QUERY = 'SELECT count(*) FROM regions WHERE region < 10';
const SHORT_EVERY_MS = 10;

export const tablesOf = (rows) => `
  CREATE TABLE regions AS SELECT i AS region, 'region ' || i AS name FROM generate_series(0, 49) AS s (i);
  CREATE TABLE sales AS
  SELECT i AS id, i::BIGINT * 7919 % ${rows} * 1000003 AS customer, i % 50 AS region, i % 997 AS amount, 'note ' || i AS note
  FROM generate_series(1, ${rows}) AS s (i)`;

/** From look-ups to joins and sorts of the whole table. The optimizer underestimates the last. */
const KINDS = [
  (n) => `SELECT note FROM sales WHERE id = ${n}`,
  (n) => `SELECT name, sum(amount) FROM sales JOIN regions USING (region) WHERE amount > ${n} GROUP BY 1 ORDER BY 1`,
  (n) => `SELECT count(*), max(total) FROM (SELECT sum(amount + ${n}) AS total FROM sales GROUP BY customer) AS t`,
  (n) => `SELECT sum(a.amount * b.region + ${n}) FROM sales a JOIN sales b USING (customer)`,
  (n) =>
    `SELECT sum(place % 7 * amount) FROM (SELECT amount, rank() OVER (ORDER BY customer + ${n}) AS place FROM sales) AS t`,
  (n) => `SELECT count(DISTINCT note || '${n}') FROM sales WHERE length(note || random()) > 0`,
];
const VARIANTS = 3;

/** A pool with little memory for the crowd, and another for the short query. */
export const workloadOf = (memory, concurrency) => ({
  pools: { crowd: { memory, concurrency }, desk: { memory } },
  groups: { batch: 'crowd', interactive: 'desk' },
  applications: { reports: 'batch', dashboard: 'interactive' },
});

/**
 * Sends `count` queries to the crowd's pool at once, and the short one to the other pool over and over until they are
 * done. Each answer is compared with that of the same query alone and in no pool's limit.
 */
export async function runCrowd(db, count) {
  const texts = Array.from({ length: count }, (_, i) =>
    KINDS[i % KINDS.length](1 + (Math.floor(i / KINDS.length) % VARIANTS)),
  );
  const answers = new Map();
  for (const sql of new Set(texts)) answers.set(sql, (await db.query(sql)).rows());

  const start = performance.now();
  let unfinished = count;
  const crowd = Promise.all(
    texts.map(async (sql) => {
      const result = await db.query(sql, [], { applicationName: 'reports' }).finally(() => unfinished--);
      return isDeepStrictEqual(result.rows(), answers.get(sql));
    }),
  );
  crowd.catch(() => {});
  const shorts = [];
  while (unfinished > 0) {
    const sent = performance.now();
    await setImmediate();
    await db.query(SHORT_QUERY, [], { applicationName: 'dashboard' });
    shorts.push({ milliseconds: performance.now() - sent, unfinished });
    await sleep(SHORT_EVERY_MS);
  }
  const right = (await crowd).filter(Boolean).length;
  const milliseconds = performance.now() - start;
  const pools = (await db.query('SELECT * FROM system.pools')).toObjects();
  return { right, milliseconds, shorts, pools: Object.fromEntries(pools.map((row) => [row.pool, row])) };
}
