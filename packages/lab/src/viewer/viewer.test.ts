import { Catalog, inspectSearch } from '@planisphere/cascades';
import { Database } from '@planisphere/database';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { planPage } from './plan-page.js';
import { layOutTree } from './tree-layout.js';

const SCHEMA = 'CREATE TABLE a (x INTEGER, "<img src=x>" TEXT); CREATE TABLE b (x INTEGER); CREATE TABLE c (x INTEGER)';
const catalog = Catalog.fromSql(SCHEMA, { a: { rows: 1000 }, b: { rows: 10 }, c: { rows: 50_000 } });
const pageOf = (sql, options = {}) => planPage(inspectSearch(sql, { catalog, ...options }), { sql, title: sql });

test('the page has the plan, the winners with what they beat, and the rules', () => {
  const page = pageOf('SELECT count(*) FROM a, b, c WHERE a.x = b.x AND b.x = c.x', { partitions: 4 });
  expect(page.match(/class="operator"[^>]*>Scan</g)).toHaveLength(3);
  expect(page).toMatch(/class="node exchange"[^]*\(in the plan\)[^]*>winner<[^]*\d\.\d\d×[^]*<th>rule<\/th>/);
  expect(page).not.toContain(' actual<');
});

test('every link has its target', () => {
  const page = pageOf('SELECT * FROM a JOIN b USING (x) JOIN c USING (x) ORDER BY x', { partitions: 2 });
  const targets = [...page.matchAll(/href="#([^"]+)"/g)].map((match) => match[1]);
  expect(targets.length).toBeGreaterThan(10);
  expect(targets.filter((target) => !page.includes(`id="${target}"`))).toEqual([]);
});

test('names and SQL stay text', () => {
  const page = pageOf(`SELECT * FROM a AS "</svg><b>" WHERE "<img src=x>" = '</title><script>'`);
  expect(page).not.toMatch(/<img|<script|<\/svg><b>/);
  expect(page).toContain('&#60;img src=x&#62;');
});

test('a profile adds actual rows, and marks an estimate that is far off', async ({ onTestFinished }) => {
  const db = await Database.open();
  onTestFinished(() => db.close());
  await db.query('CREATE TABLE t AS SELECT * FROM generate_series(1, 500) AS numbers (n)');
  const sql = 'SELECT n FROM t WHERE n > 100';
  const pageWith = async (estimator) => {
    const view = inspectSearch(sql, { catalog: db.catalog, estimator });
    return planPage(view, { sql, profile: (await db.run(view.plan, { profile: true })).profile });
  };
  expect(await pageWith(() => 2)).toMatch(/class="node misestimated"[^]*rows 2 estimated, 400 actual/);
  expect(await pageWith(() => 300)).not.toContain('class="node misestimated"');
});

test('a replicated row counts once', async ({ onTestFinished }) => {
  const db = await Database.open({ partitions: 16 });
  onTestFinished(() => db.close());
  await db.query(`CREATE TABLE few (n INTEGER) DISTRIBUTED REPLICATED; INSERT INTO few VALUES (1), (2), (3);
    CREATE TABLE many AS SELECT * FROM generate_series(1, 50000) AS numbers (n)`);
  for (const sql of ['SELECT * FROM few', 'SELECT count(*) FROM many JOIN few ON many.n % 5 = few.n']) {
    const view = inspectSearch(sql, { catalog: db.catalog, partitions: 16 });
    const { profile } = await db.run(view.plan, { profile: true });
    expect(planPage(view, { sql, profile })).toContain('rows 3 estimated, 3 actual');
  }
});

test('a hint that was not met is shown', () => {
  expect(pageOf('/*+ HashJoin(a nowhere) */ SELECT * FROM a')).toMatch(/The hint <code>HashJoin.* was not met/);
});

test('boxes never overlap, and keep their order', () => {
  const { tree } = fc.letrec((again) => ({
    tree: fc.record({
      children: fc.oneof({ maxDepth: 5 }, fc.constant([]), fc.array(again('tree'), { maxLength: 3 })),
    }),
  }));
  const property = fc.property(tree, (root) => {
    const lastOfLevel = [];
    for (const { depth, x } of layOutTree(root)) {
      expect(x).toBeGreaterThanOrEqual((lastOfLevel[depth] ?? -1) + 1);
      lastOfLevel[depth] = x;
    }
  });
  fc.assert(property, { seed: 1 });
});
