import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test, vi } from 'vitest';
import { bundleAll } from '../tools/build/bundle.js';
import { MANIFEST, ROOT } from '../tools/build/workspace.js';

// Inside the repository, so that the bundle finds its dependencies.
mkdirSync(join(ROOT, '.cache'), { recursive: true });
const scratch = mkdtempSync(join(ROOT, '.cache', 'cli-'));
const program = join(scratch, 'dist', 'cli.js');

beforeAll(() => bundleAll(join(scratch, 'dist')));
afterAll(() => rmSync(scratch, { recursive: true }));

function run(args, input = '') {
  const list = typeof args === 'string' ? args.split(' ') : args;
  const { status, stdout, stderr } = spawnSync(process.execPath, [program, ...list], {
    cwd: scratch,
    input,
    encoding: 'utf8',
  });
  return { status, stdout, stderr };
}

describe('the command', () => {
  test.each(['--help', 'tpch run --help', 'tpch gen --help', 'tpch explain --help', 'sql --help'])(
    '%s has examples',
    (args) => {
      expect(run(args)).toMatchObject({ status: 0, stdout: expect.stringContaining('Examples:\n  planisphere ') });
    },
  );

  test("prints the package's version", () => {
    expect(run('--version').stdout).toBe(`${MANIFEST.version}\n`);
  });

  test.each([
    ['tpch run --sf huge', 'Expected a number above 0'],
    ['tpch run --queries 1,23', 'from 1 to 22'],
    ['tpch run --thread 2', 'Did you mean --threads?'],
    ['tpch run --memory-limit lots', 'lots'],
    ['tpch run --sf 100 --memory-limit 1GB', 'Scale factor 100 needs about'],
    ['tpch run --max-regression 5', 'need --baseline'],
    ['tpch run --baseline absent.json', 'absent.json'],
    ['tpch gen --sf 1', '--out'],
    ['tpch gen --out x --refresh 1000', 'from 1 to 999'],
    ['tpch gen --out x --format xml', 'tbl, csv'],
    ['sql --partitions 0', 'partitions must be a whole number from 1'],
    ['explain --schema a.sql', 'Give one query'],
    ['explain 9', 'Give the tables'],
    ['explain 9 --tpch 1 --schema a.sql', 'cannot be used with'],
    ['sql -f absent.sql', 'Cannot read absent.sql'],
  ])('%s fails in one line', (args, message) => {
    const { status, stdout, stderr } = run(args);
    expect({ status, stdout, stderr }).toEqual({
      status: 1,
      stdout: '',
      stderr: expect.stringMatching(/^error: .*\n$/),
    });
    expect(stderr).toContain(message);
  });
});

describe('tpch', () => {
  test('run prints a checked line for each query, and nothing else in a pipe', () => {
    const { status, stdout, stderr } = run('tpch run --sf 0.01 --queries 1,5-6 --streams 2');
    expect([status, stderr]).toEqual([0, '']);
    expect(stdout.match(/^Q\d+(?= +[\d.]+ +[\d.]+ +\d+ +ok$)/gm)).toEqual(['Q1', 'Q5', 'Q6']);
    expect(stdout).toMatch(/3 of 3 answers right[^]*Throughput with 2 streams[^]*not comparable with published TPC-H/);
  });

  test('run fails when a query does more work than in the baseline', () => {
    const flags = 'tpch run --sf 0.001 --queries 3,6 --runs 1';
    const report = JSON.parse(run(`${flags} --json`).stdout);
    expect(report).toMatchObject({
      version: 1,
      settings: { scaleFactor: 0.001, runs: 1, learning: false },
      machine: { node: process.version },
    });
    Object.assign(report.queries[0], { planDigest: 'other', intermediateRows: 1 });
    writeFileSync(join(scratch, 'old.json'), JSON.stringify(report));
    const { status, stdout, stderr } = run(`${flags} --baseline old.json --max-regression 5%`);
    expect([status, stderr]).toEqual([1, 'error: intermediate rows grew by more than 5% in Q3\n']);
    expect(stdout).toMatch(/not checked[^]*Plans changed since the baseline: Q3\./);
  });

  test('explain shows the query and its plan', () => {
    expect(run('tpch explain q9 --sf 0.001 --analyze --partitions 2').stdout).toMatch(
      /^-- Q9[^]*Gather[^]*Scan lineitem/,
    );
  });

  test('gen writes the files', () => {
    expect(run('tpch gen --sf 0.001 --format csv --out csv').stdout).toContain(
      `6,005 rows  ${join('csv', 'lineitem.csv')}`,
    );
    expect(readFileSync(join(scratch, 'csv', 'region.csv'), 'utf8')).toMatch(
      /^r_regionkey,r_name,r_comment\n0,AFRICA,"lar /,
    );
  });

  test.skipIf(process.platform === 'win32')('gen stops on Ctrl-C and leaves no file', async () => {
    const folder = join(scratch, 'interrupted');
    const child = spawn(process.execPath, [program, 'tpch', 'gen', '--sf', '1', '--out', folder]);
    await vi.waitUntil(() => existsSync(join(folder, 'lineitem.tbl.partial')), { timeout: 60_000 });
    child.kill('SIGINT');
    expect(await once(child, 'exit')).toEqual([null, 'SIGINT']);
    expect(readdirSync(folder)).toEqual([]);
  });
});

describe('a query on disk leaves no file', () => {
  test.skipIf(process.platform === 'win32')('when sql gets Ctrl-C', async () => {
    const folder = mkdtempSync(join(scratch, 'temp-'));
    const script = 'SET disk_partitions = 2; SELECT sum(sin(n)) FROM generate_series(1, 100000000000) n';
    const child = spawn(process.execPath, [program, 'sql', '--temp-folder', folder, '-c', script]);
    await vi.waitUntil(() => readdirSync(folder).length > 0, { timeout: 60_000 });
    child.kill('SIGINT');
    expect([await once(child, 'exit'), readdirSync(folder)]).toEqual([[null, 'SIGINT'], []]);
  });

  test('when its program exits', () => {
    writeFileSync(
      join(scratch, 'exits.mjs'),
      `import { Database } from './dist/database.js';
      const db = await Database.open({ tempFolder: 'exits', diskPartitions: 2 });
      for await (const batch of db.stream('SELECT n FROM generate_series(1, 1000000) n')) process.exit(3);`,
    );
    const { status } = spawnSync(process.execPath, ['exits.mjs'], { cwd: scratch });
    expect([status, readdirSync(join(scratch, 'exits'))]).toEqual([3, []]);
  });
});

describe('explain', () => {
  const files = ['explain', '--schema', 'schema.sql', '--stats', 'stats.json'];
  const writeStatistics = (statistics) => writeFileSync(join(scratch, 'stats.json'), JSON.stringify(statistics));
  beforeAll(() => writeFileSync(join(scratch, 'schema.sql'), 'CREATE TABLE t (x INTEGER);'));

  test('with data, gives the plan that the database would run', () => {
    const sql = "SELECT p_size FROM part WHERE p_name LIKE '%green%' AND p_size < 9";
    const { stdout } = run(['explain', '--tpch', '0.001', sql]);
    expect(stdout).toContain('by samples');
    expect(run(['sql', '--tpch', '0.001', '-c', `EXPLAIN ${sql}`]).stdout).toContain(stdout.trim());
  });

  test('plans from a schema and statistics alone', () => {
    writeStatistics({ t: { rows: 1234 } });
    const plan = JSON.parse(run([...files, '--format', 'json', '-f', '-'], 'SELECT x FROM t;').stdout);
    expect(plan.root).toMatchObject({ operator: 'Scan', estimatedRows: 1234 });
    expect(run([...files, '--html', 'plan.html', 'SELECT x FROM t']).status).toBe(0);
    expect(readFileSync(join(scratch, 'plan.html'), 'utf8')).toContain('rows 1,234 estimated<');
  });

  test('names a bad field of the statistics', () => {
    writeStatistics({ t: { rows: 'many' } });
    expect(run([...files, 'SELECT 1'])).toMatchObject({
      status: 1,
      stderr: expect.stringMatching(/^error: .*t\.rows.*\n$/),
    });
  });

  test('runs a TPC-H query for the page', () => {
    expect(run('explain --tpch 0.001 --html q1.html q1').stdout).toBe('Wrote q1.html\n');
    expect(readFileSync(join(scratch, 'q1.html'), 'utf8')).toMatch(/<title>TPC-H Q1: [^]*estimated, 4 actual/);
  });
});

describe('sql', () => {
  test('runs -c, -f and standard input in order', () => {
    writeFileSync(join(scratch, 'fill.sql'), "\uFEFFINSERT INTO t VALUES ('a;b');\r\n-- done\r\n");
    const args = ['sql', '--format', 'csv', '-c', 'CREATE TABLE t (x TEXT)', '-f', 'fill.sql', '-f', '-'];
    expect(run(args, 'SELECT * FROM t')).toEqual({ status: 0, stdout: 'x\na;b\n', stderr: '' });
  });

  test('stops at the first error, and says where it is', () => {
    const { status, stdout, stderr } = run('sql --format json', 'SELECT 1 AS a;\n\nSELECT\n  nope;\nSELECT 3;');
    expect([status, stdout]).toEqual([1, '[{"a":1}]\n']);
    expect(stderr).toMatch(/^error: standard input: .*line 4, column 3\)\n +nope;\n +\^{4}\n$/);
  });

  test('starts with TPC-H data', () => {
    expect(run('sql --tpch 0.001 --format csv', 'SELECT count(*) AS n FROM lineitem').stdout).toBe('n\n6005\n');
  });

  test('ends quietly when the reader has seen enough', async () => {
    const child = spawn(process.execPath, [
      program,
      'sql',
      '--format',
      'csv',
      '-c',
      'SELECT * FROM generate_series(1, 1000000)',
    ]);
    child.stdout.once('data', () => child.stdout.destroy());
    const [messages, [status]] = await Promise.all([child.stderr.toArray(), once(child, 'exit')]);
    expect([status, messages]).toEqual([0, []]);
  });
});
