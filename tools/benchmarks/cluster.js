// TPC-H on three worker processes: the overhead of a query, and right answers while workers and Temporal are killed.
// After `npm run build`, with `temporal` on the PATH:
//   node tools/benchmarks/cluster.js [--sf 1] [--partitions 3] [--runs 3] [--kill-every 3] [--logs FOLDER]
// With `weed` on the PATH too, this does the same from S3:
//   node tools/s3/with-server.js tools/benchmarks/cluster.js
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { Database } from 'planisphere';
import { checkAnswer, loadTables, QUERY_NUMBERS, tpchQuery } from 'planisphere/tpch';
import { end, LocalCluster } from '../cluster/local-cluster.js';

const DEFAULTS = { sf: 1, partitions: 3, runs: 3, 'kill-every': 3 };
const [WORKERS, POOL] = [3, 'benchmark'];
const KNOWN_SCALES = [0.01, 1];
/** The faults go on until they have caused this many. */
const [LEAST_RETRIES, LEAST_RERUNS, MOST_PASSES] = [20, 5, 20];

const flags = Object.fromEntries([...Object.keys(DEFAULTS), 'logs'].map((name) => [name, { type: 'string' }]));
const { logs, ...given } = parseArgs({ options: flags }).values;
const numbers = Object.fromEntries(Object.entries(given).map(([name, text]) => [name, Number(text)]));
const { sf: scaleFactor, partitions, runs, 'kill-every': killEvery } = { ...DEFAULTS, ...numbers };

const median = (values) => values.toSorted((left, right) => left - right)[values.length >> 1];
const spread = (values) => `median ${median(values).toFixed(0)} ms, most ${Math.max(...values).toFixed(0)} ms`;

function answerOf(result) {
  return { rows: result.toText(), inexact: result.columns.map(({ type }) => type.kind === 'double') };
}

function isSame({ rows, inexact }, expected) {
  const [left, right] = [rows, expected.rows].map((all) => all.toSorted());
  const agrees = (value, other, column) =>
    value === other || (inexact[column] && Math.abs(value - other) <= 1e-9 * Math.abs(other));
  return left.length === right.length && left.every((row, i) => row.every((value, j) => agrees(value, right[i][j], j)));
}

/** Each query's answer and its median time. A first run, which fills the caches, is not timed. */
async function measure(db, check = () => {}) {
  const measured = [];
  for (const number of QUERY_NUMBERS) {
    const { sql } = tpchQuery(number, { scaleFactor });
    const answer = answerOf(await db.query(sql));
    check(number, answer);
    const times = [];
    for (let run = 0; run < runs; run++) {
      const start = performance.now();
      await db.query(sql);
      times.push(performance.now() - start);
    }
    measured.push({ answer, milliseconds: median(times) });
  }
  return measured;
}

/** Kills the oldest worker every few seconds, and starts another. Gives the kills. */
async function killWorkers(cluster, workers, signal) {
  const kills = [];
  while (await setTimeout(killEvery * 1000, true, { signal }).catch(() => false)) {
    // A worker cannot start while Temporal is away.
    const joined = await cluster.addWorker(POOL).catch(() => undefined);
    if (!joined) continue;
    workers.push(joined);
    const victim = workers.shift();
    kills.push({ at: Date.now(), address: victim.address });
    await end(victim);
  }
  return kills;
}

/** From each kill that a query felt, until that query next started a task again. */
function recoveryTimes(kills, transitionLogs) {
  return transitionLogs.flatMap(({ events, transitions }) =>
    events.flatMap(({ kind, worker, at: noticedAt }) => {
      const kill = kind === 'worker-lost' && kills.find(({ address }) => worker.startsWith(`${address}#`));
      const retry =
        kill && transitions.find(({ to, attempt, at }) => to === 'running' && attempt > 1 && at >= noticedAt);
      return retry ? retry.at - kill.at : [];
    }),
  );
}

async function runUnderFaults(cluster, db, workers, check) {
  const stop = new AbortController();
  const killing = killWorkers(cluster, workers, stop.signal);
  const counts = { queries: 0, retries: 0, reruns: 0 };
  const transitionLogs = [];
  try {
    for (let pass = 0; counts.retries < LEAST_RETRIES || counts.reruns < LEAST_RERUNS; pass++) {
      if (pass === MOST_PASSES) throw new Error(`the kills caused too little: ${JSON.stringify(counts)}`);
      for (const number of QUERY_NUMBERS) {
        const restarts = pass === 0 && number === 9;
        const restart =
          restarts &&
          setTimeout(100)
            .then(() => cluster.killTemporal())
            .then(() => cluster.startTemporal());
        const [result] = await Promise.all([db.query(tpchQuery(number, { scaleFactor }).sql), restart]);
        check(number, answerOf(result));
        const logged = await db.query('SELECT retries, reruns FROM system.transition_logs WHERE query_id = $1', [
          result.queryId,
        ]);
        const [{ retries, reruns }] = logged.toObjects();
        Object.assign(counts, {
          queries: counts.queries + 1,
          retries: counts.retries + retries,
          reruns: counts.reruns + reruns,
        });
        if (!restarts) transitionLogs.push(db.workload.transitionLog(result.queryId));
      }
    }
  } finally {
    stop.abort();
    await killing;
  }
  const kills = await killing;
  console.log(`  ${counts.queries} right answers through ${kills.length} kills and a restart of Temporal`);
  console.log(`  ${counts.retries} tasks retried, of which ${counts.reruns} producers rerun for a lost output`);
  console.log(`  from a kill to the first retry: ${spread(recoveryTimes(kills, transitionLogs))}`);
}

async function benchmark(label, cellStore) {
  console.log(`TPC-H at scale factor ${scaleFactor} from ${label}, in ${partitions} partitions on ${WORKERS} workers`);
  const cluster = await LocalCluster.start();
  const options = { path: join(cluster.folder, 'database'), cellStore, partitions, learning: false, warmUp: false };
  let db = await Database.open(options);
  try {
    await loadTables(db, { scaleFactor });
    const embedded = await measure(db);
    await db.close();
    const check = (number, answer) => {
      const fault = KNOWN_SCALES.includes(scaleFactor) ? checkAnswer(number, scaleFactor, answer) : undefined;
      if (fault || !isSame(answer, embedded[number - 1].answer))
        throw new Error(`Q${number} is wrong: ${fault ?? 'unlike embedded'}`);
    };

    const workers = await cluster.addWorkers(WORKERS, POOL);
    const { temporal, secret } = cluster.options;
    db = await Database.open({ ...options, cluster: { temporal, secret, pool: POOL, logs, timeoutMs: 60_000 } });
    const times = (await measure(db, check)).map(({ milliseconds }) => milliseconds);
    const overheads = times.map((time, index) => time - embedded[index].milliseconds);
    console.log(`  a query takes: ${spread(times)}\n  more than embedded: ${spread(overheads)}`);
    await runUnderFaults(cluster, db, workers, check);
  } finally {
    await db.close();
    await cluster.stop();
  }
}

const bucket = process.env.S3_TEST_BUCKET;
await (bucket ? benchmark('S3', `s3://${bucket}/cells`) : benchmark('a folder'));
