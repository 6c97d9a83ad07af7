/** The SQL printed for the plans of the SQL tests and of the function reference must give their answers on the server too. */
import { Database } from 'planisphere';
import { Catalog, listFunctions, optimize, planNodes, planSpace, toSql } from 'planisphere/cascades';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { FILES, isOrdered, read, recordsOf } from '../sql/records.js';
import { AS_TEXT, connect } from './connect.js';

let client, db;
beforeAll(async () => {
  [client, db] = [await connect('printed'), await Database.open({ threads: 1 })];
  await db.query(read('schema.sql'));
  await client.query(read('schema.sql').replace(/ DISTRIBUTED [^;]*/g, ''));
  await client.query('SET join_collapse_limit = 1; SET jit = off');
});
afterAll(() => Promise.all([client.end(), db.close()]));

const rowsOf = async (text) => (await client.query({ text, ...AS_TEXT })).rows;

/** The server keeps a scale for each value, and adds floating-point numbers in its own order. */
const rounded = (line) =>
  line.replace(/-?\d+(\.\d+)?(e[-+]\d+)?/g, (number) => String(Number(Number(number).toPrecision(12))));
const linesOf = (rows) => rows.map((row) => rounded(row.map((value) => value ?? 'NULL').join(' | ')));

describe.each(FILES.filter((file) => recordsOf(file).every(({ sql }) => !/^(INSERT|UPDATE|CREATE)/.test(sql))))(
  '%s',
  (file) => {
    for (const { sql, expected } of recordsOf(file)) {
      if (expected?.[0] === 'error CARDINALITY_VIOLATION') {
        test(sql, () =>
          expect(rowsOf(toSql(optimize(sql, { catalog: db.catalog })))).rejects.toThrow(/more than one row/),
        );
      }
      if (!expected || expected[0]?.startsWith('error ')) continue;
      test(sql, async ({ skip }) => {
        // The server evaluates constants while it plans, and lacks some full joins, for any text of the query.
        const refusal = await rowsOf(`EXPLAIN ${sql}`).then(
          () => undefined,
          (error) => error.message,
        );
        if (/division by zero|FULL JOIN/.test(refusal)) return skip(refusal);
        const space = planSpace(sql, { catalog: db.catalog, partitions: 3 });
        const best = optimize(sql, { catalog: db.catalog });
        const arranged = (lines) => (isOrdered(sql) ? lines : lines.toSorted());
        for (const plan of [best, space.sample(1), space.sample(2)]) {
          expect(arranged(linesOf(await rowsOf(toSql(plan)))), toSql(plan)).toEqual(arranged(expected.map(rounded)));
        }
        if (sql.includes('RECURSIVE')) return;
        for (const node of planNodes(best.root)) await rowsOf(`EXPLAIN ${toSql(best, node)}`);
      });
    }
  },
);

/** The server names its own types, and its locale decides the case of letters. */
const SERVER_DECIDES = ['pg_typeof', 'lower', 'upper'];

test.each(listFunctions().filter(({ name }) => !SERVER_DECIDES.includes(name)))(
  '$example',
  async ({ kind, example, result }) => {
    const sql = `SELECT ${example}${kind === 'scalar' ? '' : ' FROM (VALUES (1), (2), (2), (4)) AS t(x)'}`;
    const plan = optimize(sql, { catalog: db.catalog, disabledRules: ['FoldConstants'] });
    expect(linesOf(await rowsOf(toSql(plan))).join(', ')).toBe(rounded(result));
  },
);

test('names and literals stay text', async () => {
  const keywords = (await rowsOf('SELECT word FROM pg_get_keywords()')).flat();
  const names = [
    'a"b',
    'Mixed Case',
    "x'); --",
    'back\\slash',
    'line(\nbreak\n)',
    '__proto__',
    'é'.repeat(30),
    ...keywords,
  ];
  const text = "'); DROP TABLE teams; --\\'\n)";
  for (const name of names) {
    const quoted = `"${name.replaceAll('"', '""')}"`;
    const ddl = `CREATE TABLE ${quoted} (${quoted} TEXT)`;
    await client.query(`BEGIN; ${ddl}`);
    await client.query(`INSERT INTO ${quoted} VALUES ($1), ('other')`, [text]);
    const sql = `SELECT ${quoted}, count(*) FROM ${quoted} WHERE ${quoted} >= $1 GROUP BY 1 ORDER BY 1 LIMIT 1`;
    const { rows, fields } = await client.query({
      text: toSql(optimize(sql, { catalog: Catalog.fromSql(ddl), parameters: [text] })),
      ...AS_TEXT,
    });
    expect([fields[0].name, rows]).toEqual([name, [[text, '1']]]);
    await client.query('ROLLBACK');
  }
});
