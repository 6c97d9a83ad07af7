import fc from 'fast-check';
import { Database } from 'planisphere';
import { afterAll, expect, test } from 'vitest';

const db = await Database.open({ threads: 2 });
afterAll(() => db.close());

const text = (...letters) => fc.string({ unit: fc.constantFrom(...letters), maxLength: 12 });
const ASCII = ['a', 'b', 'Z', ' ', '%', '{'];
const pattern = text('a', 'b', 'é', '%', '%', '_', '\\%');

const EXPRESSIONS = [
  's LIKE $1',
  "s NOT LIKE '%' || $1 || '%'",
  's IN ($2, $2 || $2)',
  's < $2',
  'upper(s) || lower($2 || s)',
  "replace(s, $2, 'é') || replace(s, 'a', '')",
  'strpos(s, $2) * 100 + length(s)',
  'substring(s, 3, 4) || left(s, 2) || substring(s, 9)',
  'btrim(s) || ltrim(s) || rtrim(s)',
  'reverse(s)',
  'CAST(id * 7919 - 9000 AS TEXT)',
];

// A small table's text has a dictionary, so its results come from the functions' definitions.
test('functions give the same on plain bytes as on a dictionary', async () => {
  const values = fc.array(fc.option(fc.oneof(text(...ASCII), text(...ASCII, 'é', 'ß', '😀'))), {
    minLength: 1,
    maxLength: 80,
  });
  await db.query('CREATE TABLE small (id INTEGER, s TEXT); CREATE TABLE large (id INTEGER, s TEXT)');
  await fc.assert(
    fc.asyncProperty(
      values,
      pattern,
      text('a', 'b', 'é').map((term) => term.slice(0, 3)),
      async (strings, like, term) => {
        await db.query('TRUNCATE small; TRUNCATE large');
        await db.query(`INSERT INTO small VALUES ${strings.map((_, id) => `(${id}, $${id + 1})`)}`, strings);
        await db.query(
          "INSERT INTO large SELECT * FROM small UNION ALL SELECT -n, 'filler ' || n FROM generate_series(1, 3000) AS n",
        );
        const rowsOf = async (sql) => (await db.query(sql, [like, term])).rows();
        for (const query of [
          (table) => `SELECT ${EXPRESSIONS} FROM ${table} WHERE id >= 0 ORDER BY s DESC, id`,
          (table) =>
            `SELECT max(reverse(s)), min(s), count(DISTINCT upper(s)) FROM ${table} WHERE id >= 0 AND $1 || $2 IS NOT NULL`,
        ]) {
          expect(await rowsOf(query('large'))).toEqual(await rowsOf(query('small')));
        }
      },
    ),
    { seed: 1, numRuns: 60 },
  );
});
