import { costModels, optimize, planNodes } from '@planisphere/cascades';
import { Database } from '@planisphere/database';
import { loadTables, QUERY_NUMBERS, tpchQuery } from '@planisphere/tpch';
import { afterAll, beforeAll, expect, test } from 'vitest';

const SCALE_FACTOR = 0.01;
const EXCHANGES = ['Hash', 'Broadcast', 'Gather'];

let db: Database;

beforeAll(async () => {
  db = await Database.open({ partitions: 4 });
  await loadTables(db, { scaleFactor: SCALE_FACTOR });
});

afterAll(() => db.close());

const sqlOf = (number) => tpchQuery(number, { scaleFactor: SCALE_FACTOR }).sql;

async function moved(plan, measure: 'movedRows' | 'movedBytes') {
  const { profile } = await db.run(plan, { profile: true });
  return [...profile.nodes.values()].reduce((sum, node) => sum + (node[measure] ?? 0), 0);
}

test('Q12 joins orders and their lines where they lie', async () => {
  const join = planNodes((await db.explain(sqlOf(12))).root).find((node) => node.operator.endsWith('Join'));
  expect(join.aliases).toEqual(['lineitem', 'orders']);
  expect(planNodes(join).filter((node) => EXCHANGES.includes(node.operator))).toEqual([]);
});

test('Q1 moves groups, not rows', async () => {
  const rows = await moved(await db.explain(sqlOf(1)), 'movedRows');
  expect(rows).toBeGreaterThan(0);
  expect(rows).toBeLessThan(1000);
});

/** The best plan for one node, with the cheapest exchanges that make it valid. Nothing else in it changes. */
function withExchangesAdded(sql) {
  const sidesOf = (inputs) => inputs.map((input) => input.aliases).join(' with ');
  const local = planNodes(optimize(sql, { catalog: db.catalog }).root);
  const joins = new Set(local.filter((node) => node.type).map((node) => sidesOf(node.children)));
  const costModel = (step) => (step.joinType && !joins.has(sidesOf(step.inputs)) ? Infinity : costModels.default(step));
  return db.explain(sql, [], { costModel, disabledRules: ['SplitAggregate', 'SplitDistinctAggregate', 'SplitLimit'] });
}

test('choosing operators and exchanges together moves fewer bytes than adding exchanges afterwards', async () => {
  let together = 0;
  let afterwards = 0;
  for (const sql of QUERY_NUMBERS.map(sqlOf)) {
    const added = await withExchangesAdded(sql);
    expect(added.root.cost).toBeLessThan(Infinity);
    afterwards += await moved(added, 'movedBytes');
    together += await moved(await db.explain(sql), 'movedBytes');
  }
  expect(together).toBeLessThan(afterwards);
});

test('Q5 needs each Hash and Broadcast that lies beneath a join', async () => {
  const plan = await db.explain(sqlOf(5));
  const answer = (await db.run(plan)).toText();
  const topJoin = planNodes(plan.root).find((node) => node.operator.endsWith('Join'));
  const exchanges = planNodes(topJoin).filter(({ operator }) => operator === 'Hash' || operator === 'Broadcast');
  expect(exchanges).not.toEqual([]);
  for (const exchange of exchanges) {
    const without = (node) =>
      node === exchange ? node.children[0] : { ...node, children: node.children.map(without) };
    expect((await db.run({ ...plan, root: without(plan.root) })).toText()).not.toEqual(answer);
  }
});

test('each statement of a script follows its own hints', async () => {
  const join = 'SELECT count(*) FROM orders JOIN lineitem ON l_orderkey = o_orderkey';
  const explained = async (script) => (await db.query(script)).toText().join('\n');
  expect(await explained(`SELECT 1; EXPLAIN /*+ Broadcast(orders) */ ${join}`)).toContain('Broadcast');
  expect(await explained(`/*+ Broadcast(orders) */ SELECT 1; EXPLAIN ${join}`)).not.toContain('Broadcast');
  expect((await db.query(`/*+ Broadcast(orders) */ ${join}`)).rows()).toEqual((await db.query(join)).rows());
});

test('a plan with an index can be explained but not run', async () => {
  const options = { access: { region: { requiredKey: ['r_regionkey'] } } };
  const sql = 'SELECT * FROM region WHERE r_regionkey = 1';
  expect((await db.explain(sql, [], options)).root.operator).toBe('IndexScan');
  await expect(db.query(sql, [], options)).rejects.toThrow('operator IndexScan, but not run it');
});
