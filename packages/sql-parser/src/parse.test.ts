import { describe, expect, test } from 'vitest';
import { engine } from './grammar/engine.js';
import { isComplete, parse, parseExpression, parseScript, print, splitStatements } from './index.js';

/** Each row is some SQL and, unless it is the same, how its tree prints. */
const EXPRESSIONS = [
  ['1.', '1.'],
  ['.5e-3'],
  ['1_000', '1000'],
  ['0xFF + 0o7 + 0b11', '255 + 7 + 3'],
  ['- 1', '-1'],
  ['-(1)'],
  ['1--2\n+3', '1 + 3'],
  ['-1::text', '-CAST(1 AS text)'],
  ['a<-1', 'a < -1'],
  ['a != b', 'a <> b'],
  ['$12'],
  ["'it''s'"],
  ["'a'\n  'b'", "'ab'"],
  ["N'x'", "'x'"],
  [String.raw`'a\n'`],
  [String.raw`E'\t\'\\\x41\101\u00e9\xc3\xa9\q'''`, "'\t''\\AAééq'''"],
  [String.raw`U&'\0061\+01F600\\'`, "'a😀\\'"],
  ["$$a'b$$", "'a''b'"],
  ['$x$ $$; $x$', "' $$; '"],
  ["X'1F'", "CAST('x1F' AS bit)"],
  ['/* a /* b */ c */ 1', '1'],
  ['\uFEFFa\u00a0+ b', 'a + b'],
  ['"a""b".Größe', '"a""b"."Größe"'],
  ['t.select', 't."select"'],
  ['s.t.*'],
  ['__proto__ + constructor'],
  ['year + position + exists + row + values', '"year" + "position" + "exists" + "row" + "values"'],
  ['date + interval + double'],
  ["DATE '2020-01-01'", "CAST('2020-01-01' AS date)"],
  ["timestamp(3) with time zone 'x'", "CAST('x' AS timestamptz(3))"],
  ["time without time zone '1:00'", "CAST('1:00' AS time)"],
  ["double precision '1'", "CAST('1' AS float8)"],
  ["numeric(5, 2) '1'", "CAST('1' AS numeric(5, 2))"],
  ['a::character varying(3)[]', 'CAST(a AS varchar(3)[])'],
  ['a::pg_catalog.int4', 'CAST(a AS int4)'],
  ["INTERVAL '1 day'", "CAST('1 day' AS interval)"],
  ["interval '90' day (3)", "INTERVAL '90' DAY"],
  ["INTERVAL '1-2' YEAR TO MONTH"],
  ["interval '1' day to second(2)", "CAST('1' AS interval DAY TO SECOND(2))"],
  ['a ISNULL', 'a IS NULL'],
  ['a NOTNULL', 'a IS NOT NULL'],
  ['a IS NOT UNKNOWN'],
  ['a IS NOT DISTINCT FROM b'],
  ['a NOT BETWEEN SYMMETRIC 1 AND 2 AND b'],
  ["a NOT ILIKE b ESCAPE '!'"],
  ['a NOT SIMILAR TO b'],
  ['a !~~* b', 'a NOT ILIKE b'],
  ['a !~* b'],
  ['(a, b) NOT IN ((1, 2), (3, 4))'],
  ['ROW(a)'],
  ['a COLLATE "C"'],
  ['a = SOME (ARRAY[1, 2])', 'a = ANY (ARRAY[1, 2])'],
  ['a NOT LIKE ALL ($1)'],
  ['a < ALL (SELECT 1)'],
  ['a IN ((SELECT 1))', 'a IN (SELECT 1)'],
  ['a IN ((SELECT 1), 2)'],
  ['((SELECT 1) + 1)', '(SELECT 1) + 1'],
  ['(((SELECT 1)) UNION SELECT 2)', '(SELECT 1 UNION SELECT 2)'],
  ['NOT EXISTS (VALUES (1))'],
  ['max((SELECT 1) ORDER BY a)'],
  ['CASE a WHEN 1 THEN 2 WHEN 3 THEN 4 ELSE 5 END'],
  ['extract(YEAR from d)', "EXTRACT('year' FROM d)"],
  ['substring(s FROM 2 FOR 3)', 'substring(s, 2, 3)'],
  ['substring(s FOR 3)', 'substring(s, 1, 3)'],
  ['substring(s FOR 3 FROM 2)', 'substring(s, 2, 3)'],
  ["trim(leading 'x' from s)", "ltrim(s, 'x')"],
  ['trim(trailing from s)', 'rtrim(s)'],
  ["trim(s, 'x')", "btrim(s, 'x')"],
  ['position(a || b in s)', 'strpos(s, a || b)'],
  ['overlay(s placing r from 1 for 2)', 'overlay(s, r, 1, 2)'],
  ["t AT TIME ZONE 'UTC' + i", "timezone('UTC', t) + i"],
  ['(a, b) OVERLAPS (c, d)', '"overlaps"(a, b, c, d)'],
  ['CURRENT_DATE - CURRENT_TIMESTAMP(3)'],
  ['LEFT(s, 1)', 'left(s, 1)'],
  ['pg_catalog.NOW()', 'now()'],
  ['count(*) FILTER (WHERE a) OVER w'],
  ['count(ALL a)', 'count(a)'],
  ["string_agg(DISTINCT a, ',' ORDER BY a DESC NULLS LAST)"],
  ['percentile_cont(0.5) WITHIN GROUP (ORDER BY a)'],
  ['sum(a) OVER (w ROWS 1 PRECEDING EXCLUDE NO OTHERS)', 'sum(a) OVER (w ROWS BETWEEN 1 PRECEDING AND CURRENT ROW)'],
  ['sum(a) OVER (PARTITION BY b ORDER BY c GROUPS BETWEEN UNBOUNDED PRECEDING AND 2 FOLLOWING EXCLUDE TIES)'],
];

const STATEMENTS = [
  ['select all a b, c as from from t u', 'SELECT a AS b, c AS "from" FROM t AS u'],
  ['SELECT DISTINCT ON (a) * FROM s.t'],
  ['SELECT FROM t'],
  ['TABLE t', 'SELECT * FROM t'],
  ["SELECT * FROM 'a.parquet' AS p (x)"],
  ["DESCRIBE read_csv('a', header = true)", "DESCRIBE read_csv('a', header => 'true')"],
  [
    "CREATE EXTERNAL TABLE t (a INTEGER) PARTITIONED BY (b DATE) STORED AS orc LOCATION 'f'",
    "CREATE EXTERNAL TABLE t (a integer, b date) LOCATION 'f' WITH (format 'orc')",
  ],
  ['SELECT 1 GROUP BY DISTINCT (), (a, b), ROLLUP (a, (b, c)), GROUPING SETS (CUBE (a), ()) HAVING grouping(a) = 0'],
  ['SELECT 1 WINDOW w AS (), v AS (w ORDER BY a)'],
  ['SELECT 1 OFFSET 2 ROWS FETCH NEXT ROW ONLY', 'SELECT 1 LIMIT 1 OFFSET 2'],
  ['SELECT 1 LIMIT ALL', 'SELECT 1 LIMIT NULL'],
  ['SELECT 1 ORDER BY 1 FETCH FIRST (2) ROWS WITH TIES'],
  ['((SELECT 1 ORDER BY a)) LIMIT 1', 'SELECT 1 ORDER BY a LIMIT 1'],
  ['(SELECT 1 LIMIT 2) ORDER BY a'],
  ['(SELECT 1 UNION SELECT 2) INTERSECT ALL (SELECT 3 LIMIT 1)'],
  ['SELECT 1 EXCEPT (SELECT 2 INTERSECT SELECT 3)', 'SELECT 1 EXCEPT SELECT 2 INTERSECT SELECT 3'],
  ['WITH RECURSIVE a (x) AS NOT MATERIALIZED (SELECT 1), b AS MATERIALIZED (VALUES (1), (2)) SELECT 1'],
  ['WITH time AS (SELECT 1) SELECT 1', 'WITH "time" AS (SELECT 1) SELECT 1'],
  [
    'SELECT 1 FROM a LEFT OUTER JOIN b USING (x) NATURAL FULL JOIN c CROSS JOIN d',
    'SELECT 1 FROM a LEFT JOIN b USING (x) NATURAL FULL JOIN c CROSS JOIN d',
  ],
  ['SELECT 1 FROM a JOIN b INNER JOIN c ON x ON y', 'SELECT 1 FROM a JOIN (b JOIN c ON x) ON y'],
  ['SELECT 1 FROM ((SELECT 1) AS a CROSS JOIN b) AS j, LATERAL (SELECT 2), f(1) WITH ORDINALITY AS g (a, n)'],
  ['INSERT INTO t (a) VALUES (DEFAULT), (1) RETURNING *'],
  ['INSERT INTO t (SELECT 1)', 'INSERT INTO t SELECT 1'],
  ['INSERT INTO t DEFAULT VALUES'],
  ['WITH w AS (SELECT 1) DELETE FROM t AS x USING w WHERE a'],
  [
    'UPDATE t x SET (a, b) = (1, 2), c = DEFAULT FROM u WHERE d',
    'UPDATE t AS x SET a = 1, b = 2, c = DEFAULT FROM u WHERE d',
  ],
  ['TRUNCATE TABLE a, b RESTRICT', 'TRUNCATE a, b'],
  ['DROP VIEW IF EXISTS a, b CASCADE'],
  [
    "COPY t (a) FROM 'f' WITH (FORMAT CSV, HEADER, NULL '', FORCE_NULL (a))",
    "COPY t (a) FROM 'f' (format 'csv', header, null '', force_null (a))",
  ],
  [
    "COPY t FROM 'f' DELIMITER AS '|' CSV HEADER FORCE NOT NULL a, b",
    "COPY t FROM 'f' (delimiter '|', format 'csv', header, force_not_null (a, b))",
  ],
  ["COPY (SELECT 1) TO 'f'"],
  [
    'CREATE TEMP TABLE IF NOT EXISTS t (a int CONSTRAINT k PRIMARY KEY, b text COLLATE "C" DEFAULT 1 + 1 NOT NULL CHECK (b > 0), c int NULL REFERENCES u ON DELETE NO ACTION NOT ENFORCED, UNIQUE (b, c)) DISTRIBUTED BY (a)',
    'CREATE TEMPORARY TABLE IF NOT EXISTS t (a int, b text DEFAULT 1 + 1 NOT NULL, c int, CONSTRAINT k PRIMARY KEY (a), CHECK (b > 0), FOREIGN KEY (c) REFERENCES u NOT ENFORCED, UNIQUE (b, c)) DISTRIBUTED BY (a)',
  ],
  [
    'CREATE TABLE t (key int, at timestamp with time zone) WITH (fillfactor = 70)',
    'CREATE TABLE t ("key" int, "at" timestamptz)',
  ],
  ['CREATE TABLE t (a, b) AS SELECT * FROM u WITH NO DATA DISTRIBUTED REPLICATED'],
  [
    'CREATE TABLE t (a int) PARTITION BY RANGE COLUMNS (a) (PARTITION p VALUES LESS THAN MAXVALUE) DISTRIBUTED BY (a)',
    'CREATE TABLE t (a int) DISTRIBUTED BY (a) PARTITION BY RANGE (a) (PARTITION p VALUES LESS THAN (MAXVALUE))',
  ],
  ['CREATE TABLE t AS SELECT * FROM u PARTITION (p, q) AS v PARTITION BY LIST (a)'],
  ['CREATE TABLE p PARTITION OF t FOR VALUES FROM (MINVALUE) TO (1)'],
  ['ALTER TABLE t ADD PARTITION (PARTITION p VALUES IN (1, NULL), PARTITION q DEFAULT)'],
  ['ALTER TABLE t DROP PARTITION IF EXISTS p, q'],
  ['CREATE TABLE t AS SELECT * FROM u DISTRIBUTED RANDOMLY'],
  ['CREATE OR REPLACE VIEW v (a) AS SELECT 1'],
  [
    'CREATE UNIQUE INDEX ON ONLY t USING btree (a DESC, lower(b)) INCLUDE (c) WHERE d',
    'CREATE UNIQUE INDEX ON t (a DESC, lower(b)) WHERE d',
  ],
  [
    'ALTER TABLE ONLY public.t ADD CONSTRAINT f FOREIGN KEY (a) REFERENCES public.u(b) MATCH SIMPLE DEFERRABLE INITIALLY DEFERRED',
    'ALTER TABLE public.t ADD CONSTRAINT f FOREIGN KEY (a) REFERENCES public.u (b)',
  ],
  ['EXPLAIN ANALYSE VERBOSE (SELECT 1)', 'EXPLAIN (analyze, verbose) SELECT 1'],
  ['EXPLAIN (FORMAT JSON) SELECT 1', "EXPLAIN (format 'json') SELECT 1"],
  ['VACUUM ANALYZE t', 'ANALYZE t'],
  ['SET SESSION threads TO -2', "SET threads = '-2'"],
  ['RESET threads', 'SET threads = DEFAULT'],
  ['create schema if not exists sales', 'CREATE SCHEMA IF NOT EXISTS sales'],
  ["comment on column t.a is 'it''s'", "COMMENT ON COLUMN t.a IS 'it''s'"],
  ['comment on table t is null', 'COMMENT ON TABLE t IS NULL'],
  [
    'create table t (a int generated by default as identity)',
    'CREATE TABLE t (a int GENERATED BY DEFAULT AS IDENTITY)',
  ],
  ["SET TIME ZONE 'UTC'", "SET timezone = 'UTC'"],
  ['SHOW threads'],
  ['SHOW ALL'],
  ['SHOW TABLES'],
  ['DESC t', 'DESCRIBE t'],
  ['DESCRIBE SELECT 1'],
  ['START TRANSACTION', 'BEGIN'],
  ['START TRANSACTION READ ONLY ISOLATION LEVEL READ COMMITTED', 'BEGIN READ ONLY'],
  ['BEGIN ISOLATION LEVEL REPEATABLE READ, READ WRITE', 'BEGIN'],
  ['ALTER TABLE IF EXISTS ONLY s.t SET DISTRIBUTED BY (a, b)', 'ALTER TABLE IF EXISTS s.t SET DISTRIBUTED BY (a, b)'],
  ['alter table t cancel redistribution', 'ALTER TABLE t CANCEL REDISTRIBUTION'],
  ['ALTER DATABASE SET PARTITIONS TO 8', "ALTER DATABASE SET PARTITIONS = '8'"],
  ['END WORK', 'COMMIT'],
  [
    "CREATE RESOURCE POOL IF NOT EXISTS p WITH (a = 1, b = 'x')",
    "CREATE RESOURCE POOL IF NOT EXISTS p WITH (a '1', b 'x')",
  ],
  ['ALTER WORKLOAD GROUP g USING RESOURCE POOL p'],
  ['DROP APP WORKLOAD GROUP MAPPING IF EXISTS a'],
  ['CANCEL QUERY $1'],
  ['SELECT query, pool FROM resource app', 'SELECT query, pool FROM resource AS app'],
];

describe.each([
  ['expression', EXPRESSIONS, parseExpression],
  ['statement', STATEMENTS, parse],
])('%s', (_, cases, read) => {
  test.each(cases)('%s', (sql, printed = sql) => {
    expect(print(read(sql))).toBe(printed);
    expect(print(read(printed))).toBe(printed);
  });

  test('cut off anywhere, each gives a tree or a located error', () => {
    const beginnings = cases.flatMap(([sql]) => Array.from(sql, (_, length) => sql.slice(0, length)));
    for (const sql of beginnings) {
      try {
        read(sql);
      } catch (error) {
        expect(error.position, sql).toBeDefined();
      }
    }
  });
});

test('spans cover their nodes', () => {
  const sql = 'SELECT 1; SELECT (a + 1) * f(b) FROM s.t AS u';
  const { body } = parseScript(sql)[1];
  const product = body.items[0].expression;
  const texts = [body, product, product.left, product.right.name, body.from[0]].map(({ span }) =>
    sql.slice(span.start, span.end),
  );
  expect(texts).toEqual([sql.slice(10), '(a + 1) * f(b)', 'a + 1', 'f', 's.t AS u']);
});

test('a script is split at semicolons outside strings and comments', () => {
  const script = "; SELECT ';' -- ;\n;; /* ; */ SELEC $$;$$ ";
  expect(splitStatements(script)).toEqual(["SELECT ';'", 'SELEC $$;$$']);
  expect(parseScript('-- nothing')).toEqual([]);
});

test.each([
  ['SELECT 1;', true],
  ['SELECT 1; -- done', true],
  ['nonsense ? ;', true],
  ['', false],
  ['SELECT 1', false],
  ["SELECT ';", false],
  ['SELECT 1; /* ;', false],
  ['SELECT $a$;', false],
  ['SELECT ";', false],
  ['SELECT 1; SELECT', false],
])('isComplete(%j) is %s', (sql, expected) => {
  expect(isComplete(sql)).toBe(expected);
});

test("the grammar passes Chevrotain's validation", () => {
  expect(() => engine.analyze(true)).not.toThrow();
});
