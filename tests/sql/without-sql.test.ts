import { readFileSync } from 'node:fs';
import { Database } from 'planisphere';
import { Catalog, compare, optimize, optimizeQuery, QueryBuilder } from 'planisphere/cascades';
import { afterAll, expect, test } from 'vitest';

const schema = readFileSync(new URL('schema.sql', import.meta.url), 'utf8');
const db = await Database.open({ threads: 1 });
await db.query(schema);
afterAll(() => db.close());

test('a plan that is built without SQL gives the rows of the same SQL', async () => {
  const query = new QueryBuilder(db.catalog);
  const [teams, players, awards] = ['teams', 'players', 'awards'].map((name) => query.scan(name));
  const scorers = players.filter(compare('>', players.column('goals'), query.value(1)));
  const totals = teams
    .join(scorers, compare('=', teams.column('id'), players.column('team')), 'left')
    .aggregate([teams.column('name')], { total: { name: 'sum', args: [players.column('goals')] } });
  const all = totals
    .select({ name: query.call('upper', totals.column('name')), total: totals.column('total') })
    .unionAll(awards.select({ prize: awards.column('prize'), share: query.value(0.5) }));
  const built = all
    .orderBy({ column: all.column('total'), descending: true }, { column: all.column('name') })
    .limit(5, 1);
  const result = await db.run(optimizeQuery(built.build(), query.ids, { catalog: db.catalog }));
  expect(result.rows()).toEqual([
    ['ANTS', 10],
    ['BEES', 9],
    ['CATS', 2],
    ['cup', 0.5],
    ['cup', 0.5],
  ]);
});

test('statistics that a database exports give the same estimates elsewhere', async () => {
  const json = JSON.stringify(db.catalog.exportStatistics());
  const catalog = Catalog.fromSql(schema.replace(/INSERT[^;]*;/g, ''), JSON.parse(json));
  const sql = "SELECT * FROM players JOIN teams ON team = teams.id WHERE joined < '2021-01-01' AND budget > 50";
  expect(optimize(sql, { catalog }).root.estimatedRows).toBe(optimize(sql, { catalog: db.catalog }).root.estimatedRows);
});
