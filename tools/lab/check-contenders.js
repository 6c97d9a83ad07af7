// Tries the contenders that need more than Node: the Python example, and the PostgreSQL server at POSTGRES_URL.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { cpSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { test } from 'node:test';
import { Client } from 'pg';
import { runExperiment } from 'planisphere/lab';
import { DIST, readJson, ROOT } from '../build/workspace.js';

const postgres = process.env.POSTGRES_URL;
assert(postgres, 'Run this through tools/postgres/with-server.sh.');

test('the Python example makes the round trip', (context) => {
  const cwd = mkdtempSync(join(tmpdir(), 'planisphere-python-'));
  context.after(() => rmSync(cwd, { recursive: true }));
  cpSync(join(ROOT, 'examples', 'python'), cwd, { recursive: true });
  const experiment = [join(DIST, 'cli.js'), 'experiment', 'experiment.json'];
  execFileSync(process.execPath, [...experiment, '--export', 'exported'], { cwd });
  execFileSync('python3', ['contender.py', 'exported'], { cwd });
  execFileSync(process.execPath, [...experiment, '--out', 'results'], { cwd });

  const [histograms, rows, scores] = readJson(cwd, 'results', 'report.json').contenders;
  assert.equal(rows.delegatedShare, 0);
  assert(rows.qError.max < histograms.qError.max);
  assert(scores.sampledPlans.length > 0 && Math.abs(scores.rankCorrelation) <= 1);
});

const TABLES = `
  CREATE TABLE a AS SELECT i AS id, i % 10 AS x, i % 10 AS y, DATE '2020-01-01' + i::INTEGER AS day FROM generate_series(1, 1000) AS s(i);
  CREATE TABLE b AS SELECT i % 100 AS id, 'it''s ' || i % 3 AS label FROM generate_series(1, 500) AS s(i)`;

function againstServer(queries, sql = TABLES) {
  return runExperiment({
    data: { sql },
    workload: { queries, testShare: 1 },
    contenders: [{ name: 'server', postgres }],
    runs: 0,
  });
}

test("a server's estimates are scored", async () => {
  const client = new Client(postgres);
  await client.connect();
  await client.query(`${TABLES}; ANALYZE`).finally(() => client.end());
  const { contenders } = await againstServer([
    'SELECT * FROM a WHERE x = 1 AND y = 1',
    "SELECT x, count(*) FROM a LEFT JOIN b ON a.id = b.id AND label LIKE 'it''s 1%' WHERE day > '2020-03-01' GROUP BY x",
    'SELECT * FROM a WHERE x IN (1, 2) AND id NOT IN (SELECT id FROM b) OR EXISTS (SELECT 1 FROM b WHERE b.id = a.y)',
  ]);
  assert.equal(contenders[0].delegatedShare, 0);
  // PostgreSQL takes the two columns to be independent.
  assert.equal(contenders[0].queries[0].maxQError, 10);
});

test('a table that the server lacks is named, and the password is not', async () => {
  await assert.rejects(
    againstServer(['SELECT * FROM absent WHERE i > 0'], 'CREATE TABLE absent AS SELECT 1 AS i'),
    ({ message }) =>
      /^contender server: .*"absent" does not exist/.test(message) && !message.includes(new URL(postgres).password),
  );
});
