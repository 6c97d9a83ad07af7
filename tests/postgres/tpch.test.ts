import { types } from 'pg';
import { planNodes, toSql } from 'planisphere/cascades';
import { checkAnswer, QUERY_NUMBERS, tpchQuery } from 'planisphere/tpch';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { planOn, runOn } from '../../examples/postgres/postgres.js';
import { SCALE_FACTOR, SCHEMA, tpchData } from '../tpch-data.js';
import { connect } from './connect.js';

types.setTypeParser(types.builtins.DATE, String);

let client;
beforeAll(async () => {
  client = await connect('tpch');
  await client.query(SCHEMA);
  for (const [name, objects] of (await tpchData()).tables) {
    await client.query(`INSERT INTO ${name} SELECT * FROM json_populate_recordset(NULL::${name}, $1)`, [
      JSON.stringify(objects),
    ]);
    await client.query(`ANALYZE ${name}`);
  }
});
afterAll(() => client.end());

const planOf = (number) => planOn(client, tpchQuery(number, { scaleFactor: SCALE_FACTOR }).sql);

test('estimates follow pg_stats', async () => {
  const sql = "SELECT * FROM orders WHERE o_orderstatus = 'P' OR o_orderdate < '1992-06-01'";
  const ratio = (await planOn(client, sql)).root.estimatedRows / (await client.query(sql)).rowCount;
  expect(Math.abs(ratio - 1)).toBeLessThan(0.1);
});

test.each(QUERY_NUMBERS)('the SQL of the plan for Q%i gives the known answer', async (number) => {
  const { rows, fields } = await runOn(client, await planOf(number));
  const answer = {
    rows: rows.map((row) => row.map((value) => value?.toString() ?? null)),
    inexact: fields.map((field) => field.dataTypeID === types.builtins.FLOAT8),
  };
  expect(checkAnswer(number, SCALE_FACTOR, answer)).toBeUndefined();
});

/** The aliases that each of the server's joins brings together go in `joins`. */
function aliasesOf(node, joins) {
  const aliases = node['Relation Name'] ? [node.Alias] : (node.Plans ?? []).flatMap((child) => aliasesOf(child, joins));
  if (node['Join Type']) joins.push(String(aliases.toSorted()));
  return aliases;
}

test.each([3, 5, 7, 8, 9, 10, 21])('the server joins Q%i in the order of the plan', async (number) => {
  const plan = await planOf(number);
  await client.query('SET join_collapse_limit = 1');
  const joins = [];
  aliasesOf((await client.query(`EXPLAIN (FORMAT JSON) ${toSql(plan)}`)).rows[0]['QUERY PLAN'][0].Plan, joins);
  const chosen = planNodes(plan.root).filter((node) => node.operator.endsWith('Join'));
  expect(joins.toSorted()).toEqual(chosen.map((node) => String(node.aliases)).toSorted());
});
