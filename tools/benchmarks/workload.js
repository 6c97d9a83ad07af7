// Usage: node tools/benchmarks/workload.js [--rows N] [--queries N] [--memory SIZE] [--concurrency N] [--partitions N]
// Runs many queries at once in a small resource pool, and times a short query in another pool meanwhile.
import { parseArgs } from 'node:util';
import { Database } from 'planisphere';
import { runCrowd, SHORT_QUERY, tablesOf, workloadOf } from './mixed-queries.js';

const { values } = parseArgs({
  options: {
    rows: { type: 'string', default: '300000' },
    queries: { type: 'string', default: '200' },
    memory: { type: 'string', default: '96MB' },
    concurrency: { type: 'string', default: '8' },
    partitions: { type: 'string', default: '1' },
  },
});
const [rows, queries, concurrency, partitions] = ['rows', 'queries', 'concurrency', 'partitions'].map((name) =>
  Number(values[name]),
);
const IDLE_RUNS = 200;

const megabytes = (bytes) => `${(bytes / 2 ** 20).toFixed(1)} MB`;

function latencies(times) {
  const sorted = times.toSorted((left, right) => left - right);
  const at = (share) => sorted[Math.ceil(share * sorted.length) - 1].toFixed(1);
  return `median ${at(0.5)} ms, p95 ${at(0.95)} ms, worst ${at(1)} ms, of ${sorted.length} runs`;
}

const db = await Database.open({ partitions, workload: workloadOf(values.memory, concurrency) });
await db.query(tablesOf(rows));
const { right, milliseconds, shorts, pools } = await runCrowd(db, queries);
const idle = [];
for (let run = 0; run < IDLE_RUNS; run++) {
  const start = performance.now();
  await db.query(SHORT_QUERY, [], { applicationName: 'dashboard' });
  idle.push(performance.now() - start);
}
await db.close();

const { crowd, desk } = pools;
console.log(`${right} of ${queries} queries right, in ${(milliseconds / 1000).toFixed(1)} s`);
console.log(`Peak real use: ${megabytes(crowd.peak_memory)} of ${megabytes(crowd.memory_limit)}`);
console.log(`At most ${crowd.peak_running} ran at once; ${crowd.queued} queued, and ${crowd.requeued} started over`);
console.log(`Short query meanwhile: ${latencies(shorts.map((short) => short.milliseconds))}; ${desk.queued} queued`);
console.log(`Short query when idle: ${latencies(idle)}`);
if (right < queries || crowd.peak_memory > crowd.memory_limit || desk.queued > 0) process.exitCode = 1;
