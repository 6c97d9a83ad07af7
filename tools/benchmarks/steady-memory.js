// Shows whether memory stays flat over many small queries, which differ in their shapes, names and constants.
// usage: node --expose-gc tools/benchmarks/steady-memory.js [queries]
import fc from 'fast-check';
import { Database } from 'planisphere';
import { loadTables } from 'planisphere/tpch';

const QUERIES = Number(process.argv[2] ?? 10_000);
const REPORTS = 10;

const column = fc.constantFrom('l_quantity', 'l_tax', 'l_discount', 'l_partkey', 'l_suppkey', 'l_linenumber');
const operand = fc.oneof(column, fc.nat(5000));
const number = fc.tuple(column, fc.constantFrom('+', '-', '*'), operand).map((parts) => parts.join(' '));
const condition = fc.oneof(
  fc.tuple(number, fc.constantFrom('<', '>=', '<>'), operand).map((parts) => parts.join(' ')),
  fc.stringMatching(/^[a-z]{2,5}$/).map((word) => `l_comment NOT LIKE '%${word}%'`),
  fc.nat(99_999).map((key) => `l_shipmode IN ('AIR', 'mode ${key}')`),
);
const query = fc
  .record({
    key: fc.constantFrom('l_shipmode', 'l_returnflag', 'l_suppkey', 'extract(year FROM l_shipdate)'),
    aggregate: fc.constantFrom('sum', 'avg', 'min', 'max', 'count', 'median'),
    value: number,
    join: fc.constantFrom('', 'JOIN orders ON o_orderkey = l_orderkey', 'JOIN part ON p_partkey = l_partkey'),
    conditions: fc.array(condition, { minLength: 1, maxLength: 3 }),
    name: fc.nat(),
  })
  .map(
    ({ key, aggregate, value, join, conditions, name }) =>
      `SELECT ${key}, ${aggregate}(${value}) AS a${name} FROM lineitem ${join}
       WHERE ${conditions.join(' AND ')} GROUP BY 1 ORDER BY 2 LIMIT 5`,
  );

const megabytes = (bytes) => Number((bytes / 2 ** 20).toFixed(1));

const db = await Database.open();
await loadTables(db, { scaleFactor: 0.001 });
const reports = {};
for (let report = 1; report <= REPORTS; report++) {
  for (const sql of fc.sample(query, { seed: report, numRuns: QUERIES / REPORTS })) await db.query(sql);
  globalThis.gc();
  const { rss, heapUsed, arrayBuffers } = process.memoryUsage();
  reports[(report * QUERIES) / REPORTS] = {
    'resident MB': megabytes(rss),
    'heap MB': megabytes(heapUsed),
    'buffers MB': megabytes(arrayBuffers),
    'tables MB': megabytes(db.usedBytes),
  };
}
console.table(reports);
await db.close();
