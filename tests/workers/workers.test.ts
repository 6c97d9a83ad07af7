import { cellFilesOf, filesIn, GROUPED, midway, NUMBERS, openRig } from './hosts.js';
import { spawnSync } from 'node:child_process';
import { mkdirSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { planNodes } from '@planisphere/cascades';
import { newOwnedName } from '@planisphere/storage';
import { describe, expect, test } from 'vitest';
import { folderWith } from '../files/scratch.js';

const kindsOf = ({ outcomes }) => new Set(outcomes.map(({ kind }) => kind));

describe('answers', () => {
  test('every type, in stored cells, in files and across exchanges', async () => {
    const folder = folderWith();
    const rig = await openRig(`
      CREATE TABLE odd (id INTEGER, b BOOLEAN, i BIGINT, d DECIMAL(38, 4), f DOUBLE PRECISION, s TEXT, y BYTEA, day DATE,
        moment TIMESTAMP, span INTERVAL, nothing SMALLINT);
      INSERT INTO odd VALUES
        (1, TRUE, 9223372036854775807, 1234567890123456789012345678901234.5678, 'NaN', 'žluť 🐎', '\\x00ff', '0001-01-01', '9999-12-31 23:59:59.999999', '1 year -2 days', NULL),
        (2, FALSE, -9223372036854775807, -0.0001, '-Infinity', '', '\\x', '2024-02-29', '1969-12-31', '0', NULL),
        (3, NULL, NULL, NULL, '-0', NULL, NULL, NULL, NULL, NULL, NULL);
      CREATE TABLE empty (id INTEGER);
      COPY (SELECT id, b, i, d, f, s, y, day, moment FROM odd) TO '${folder}/odd.parquet'`);
    expect(await rig.expectAgreement('SELECT DISTINCT * FROM odd ORDER BY id')).toHaveLength(3);
    expect(
      await rig.expectAgreement(`SELECT DISTINCT * FROM '${folder}/odd.parquet' WHERE i <> 0 ORDER BY id`),
    ).toHaveLength(2);
    await rig.expectAgreement(`SELECT count(*), max(id), 'Infinity'::DOUBLE PRECISION FROM empty`);
    expect(await rig.expectAgreement('SELECT * FROM empty')).toEqual([]);
  });

  test('actual row counts come back', async () => {
    const rig = await openRig(NUMBERS);
    const { plan, profile } = await rig.db.query(GROUPED, [], { profile: true });
    expect(profile.nodes.get(planNodes(plan.root).at(-1)).rows).toBe(3000);
  });
});

describe('the shared store', () => {
  test('cells are written once, read from the cache, and removed when no longer needed', async () => {
    const rig = await openRig(NUMBERS, { cellRows: 250 });
    await rig.expectAgreement(GROUPED);
    const first = cellFilesOf(rig);
    await rig.expectAgreement('SELECT max(s) FROM t');
    expect(cellFilesOf(rig)).toEqual(first);

    await rig.db.query(
      "INSERT INTO t VALUES (0, 0, 'new'); UPDATE t SET k = 9 WHERE id = 77; DELETE FROM t WHERE id = 500",
    );
    await rig.expectAgreement(GROUPED);
    const kept = first.filter((name) => cellFilesOf(rig).includes(name));
    expect(kept.length).toBeGreaterThanOrEqual(first.length / 2);
    expect(filesIn(rig.store).filter((name) => !name.endsWith('.arrow'))).toHaveLength(['lease', 'manifest'].length);

    const [folder] = readdirSync(join(rig.store, 'front-ends'));
    for (const name of kept) writeFileSync(join(rig.store, 'front-ends', folder, name), '');
    await rig.db.query('DELETE FROM t WHERE id = 501');
    await rig.expectAgreement(GROUPED);

    await rig.db.query('DROP TABLE t; SELECT 1');
    expect(filesIn(rig.store)).toEqual(['lease']);
    await rig.data.close();
    expect(readdirSync(join(rig.store, 'front-ends'))).toEqual([]);
  });

  test("hosts see a transaction's own rows, and no more once it is rolled back", async () => {
    const rig = await openRig(NUMBERS);
    await rig.db.query("BEGIN; DELETE FROM t WHERE k > 0; INSERT INTO t VALUES (0, 8, 'new')");
    expect(await rig.expectAgreement(GROUPED)).toHaveLength(2);
    await rig.db.query('ROLLBACK');
    expect(await rig.expectAgreement(GROUPED)).toHaveLength(7);
  });

  test('queries that start together publish a table once', async () => {
    const rig = await openRig(NUMBERS);
    const results = await Promise.all(Array.from({ length: 6 }, () => rig.db.query(GROUPED)));
    expect(new Set(results.map((result) => String(result.rows()))).size).toBe(1);
    expect(cellFilesOf(rig)).toHaveLength(3);
  });

  test('user partitions are pruned on the hosts', async () => {
    const rig = await openRig(`
      CREATE TABLE p (k INTEGER) PARTITION BY RANGE (k) (PARTITION low VALUES LESS THAN (10), PARTITION high VALUES LESS THAN (MAXVALUE));
      INSERT INTO p SELECT n FROM generate_series(1, 20) AS n`);
    expect(await rig.expectAgreement('SELECT count(*) FROM p WHERE k >= 15')).toEqual([['6']]);
  });

  test('hosts read the files that were planned with, and only if they may', async () => {
    const folder = folderWith({ 'a.csv': 'x\n1\n2\n', 'b.csv': 'x\n4\n' });
    const rig = await openRig();
    const sql = `SELECT sum(x) FROM '${folder}/*.csv'`;
    rig.beforeTask = async (message) => (writeFileSync(join(folder, 'c.csv'), 'x\n8\n'), message);
    expect((await rig.db.query(sql)).toText()).toEqual([['7']]);
    await expect(rig.db.query(sql)).rejects.toThrow(/c\.csv: it changed while it was read/);
    expect(rig.outcomes.at(-1).kind).toBe('error');
    const closed = await openRig('', { hosts: [{ fileAccess: false }] });
    await expect(closed.db.query(sql)).rejects.toMatchObject({ code: 'NOT_ALLOWED' });
  });

  test("what killed processes left is swept away, and a living one's is not", async () => {
    const living = newOwnedName();
    const dead = living.replace(`-${process.pid}-`, `-${spawnSync(process.execPath, ['--version']).pid}-`);
    const remote = `1-1-${Date.now()}-a`;
    const store = folderWith({
      [`front-ends/${living}/lease`]: String(Date.now()),
      [`front-ends/${dead}/lease`]: String(Date.now()),
      [`front-ends/${dead}/cell.arrow`]: '',
      [`front-ends/${remote}/lease`]: String(Date.now()),
      'front-ends/1-1-1-b/lease': '1',
      'front-ends/notes/lease': '1',
    });
    const rig = await openRig('', { store, hosts: [] });
    for (const name of [living, dead])
      mkdirSync(join(rig.tempFolder, `planisphere-tasks-${name}`), { recursive: true });
    await rig.addHost();
    await rig.data.close();
    expect(readdirSync(join(store, 'front-ends')).sort()).toEqual([living, remote, 'notes'].sort());
    expect(readdirSync(rig.tempFolder)).toEqual([`planisphere-tasks-${living}`]);
  });
});

describe('faults', () => {
  test.each([
    ['its host stops', (rig) => rig.removeHost(rig.hosts.at(-1))],
    ['its files are deleted', (rig) => rmSync(rig.tempFolder, { recursive: true })],
  ])('a producer runs again when %s', async (_, lose) => {
    const rig = await openRig(NUMBERS);
    rig.hosts.pop();
    await rig.addHost();
    midway(rig, () => lose(rig));
    await rig.expectAgreement(GROUPED);
    expect(kindsOf(rig)).toEqual(new Set(['succeeded', 'lostInputs']));
  });

  test("a query's own error keeps its code, and leaves nothing", async () => {
    const rig = await openRig(NUMBERS);
    await expect(rig.db.query('SELECT k, 1 / (count(*) - 428) FROM t GROUP BY k')).rejects.toThrow('division by zero');
    expect(rig.outcomes.at(-1)).toMatchObject({ kind: 'error', code: 'DIVISION_BY_ZERO' });
    expect(readdirSync(rig.tempFolder)).toEqual([]);
  });

  test('a store that a host cannot read is worth another try', async () => {
    const rig = await openRig(NUMBERS);
    rig.beforeTask = async (message) => (rmSync(message.query.location), message);
    await expect(rig.db.query(GROUPED)).rejects.toThrow(/every worker must see the shared store/);
    expect(rig.outcomes).toMatchObject([{ kind: 'failed', code: 'BAD_FILE' }]);
  });

  test('a host does not start without a temporary folder', async () => {
    const tempFolder = join(folderWith({ file: '' }), 'file');
    await expect((await openRig()).addHost({ tempFolder })).rejects.toThrow(/cannot keep .* in the tempFolder/);
  });

  test('a task that comes twice has one output, and one that comes late has none', async () => {
    const rig = await openRig(NUMBERS);
    const [host] = rig.hosts;
    let late;
    midway(rig, async (message) => {
      const [first, files] = [await host.run((late = message)), filesIn(rig.tempFolder)];
      expect([await host.run(message), filesIn(rig.tempFolder)]).toEqual([first, files]);
    });
    await rig.expectAgreement(GROUPED);
    expect(await host.run(late)).toMatchObject({ kind: 'failed' });
    expect(readdirSync(rig.tempFolder)).toEqual([]);
  });

  test.each([
    ['UNSUPPORTED', /front end speaks version 2/, (message) => ({ query: { ...message.query, version: 2 } })],
    [
      'NOT_ALLOWED',
      /different cluster secrets/,
      (message) => ({ ...message, query: { ...message.query, location: 'other' } }),
    ],
    ['INVALID_ARGUMENT', /not valid/, () => 'nonsense'],
    ['INVALID_ARGUMENT', /"task.partition"/, (message) => ({ ...message, task: { template: 0, partition: '..' } })],
    ['INVALID_ARGUMENT', /not one of its query's/, (message) => ({ ...message, task: { template: 99, partition: 0 } })],
    [
      'INVALID_ARGUMENT',
      /lacks its input from task 0.0/,
      (message) => ({ ...message, inputs: message.inputs.slice(1) }),
    ],
  ])('a bad message is an error: %s %s', async (code, text, change) => {
    const rig = await openRig(NUMBERS);
    midway(rig, change);
    await expect(rig.db.query(GROUPED)).rejects.toThrow(text);
    expect(rig.outcomes.at(-1)).toMatchObject({ kind: 'error', code });
  });
});
