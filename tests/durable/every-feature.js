// A database with every kind of thing that is stored, and queries that read all of it.

const ROW = `n, n % 2 = 0, n * 1000000007::BIGINT, (n || '234567890123456789012345.67')::DECIMAL(38, 2), n / 7.0::DOUBLE PRECISION,
  'kind ' || n % 3, CASE WHEN n % 5 > 0 THEN 'née ' || n END, DATE '2020-01-01' + n, TIMESTAMP '2020-01-01' + n * INTERVAL '1 second',
  n * INTERVAL '1 month 1 hour', NULL`;

export const OPTIONS = { partitions: 2, cellRows: 100, sampleRows: 20 };

export const SCRIPT = `
  CREATE TABLE kinds (name TEXT PRIMARY KEY) DISTRIBUTED REPLICATED;
  INSERT INTO kinds VALUES ('kind 0'), ('kind 1'), ('kind 2');
  CREATE TABLE "All types" (id INTEGER PRIMARY KEY CHECK (id <> 0), flag BOOLEAN, big BIGINT, wide DECIMAL(38, 2),
    ratio DOUBLE PRECISION, kind TEXT DEFAULT 'kind 1' REFERENCES kinds, note TEXT, day DATE, at TIMESTAMP, span INTERVAL,
    raw BYTEA) DISTRIBUTED BY (id);
  INSERT INTO "All types" SELECT ${ROW} FROM generate_series(1, 140) AS n;
  INSERT INTO "All types" (id, big, ratio, note, raw) VALUES (-1, 9223372036854775807, 'NaN', '', '\\x00ff'),
    (-2, -9223372036854775808, '-0', 'NaN', ''), (-3, NULL, '-Infinity', '12', NULL);
  DELETE FROM "All types" WHERE id % 13 = 0;
  UPDATE "All types" SET flag = NOT flag WHERE id > 20;
  UPDATE "All types" SET note = 'changed' WHERE id = 7;
  CREATE TABLE events (id SERIAL, day DATE) PARTITION BY RANGE (day);
  CREATE TABLE old_events PARTITION OF events FOR VALUES FROM (MINVALUE) TO ('2020-03-01');
  CREATE TABLE new_events PARTITION OF events DEFAULT;
  INSERT INTO events (day) SELECT DATE '2020-01-01' + n FROM generate_series(1, 70) AS n;
  CREATE UNIQUE INDEX one_a_day ON events (day);
  CREATE VIEW totals AS SELECT kind, count(*) AS n, sum(wide) AS wide FROM "All types" GROUP BY kind;
  CREATE TABLE empty (x INTEGER)`;

/** The last ones change it, or fail to. */
const STATEMENTS = [
  'SELECT * FROM "All types" ORDER BY id',
  'SELECT * FROM totals ORDER BY kind',
  'SELECT count(*) FROM empty',
  "SELECT count(*), min(id) FROM events WHERE day >= '2020-03-01'",
  'SHOW partitions',
  'INSERT INTO "All types" (id) VALUES (1)',
  'INSERT INTO "All types" (id) VALUES (0)',
  "DELETE FROM kinds WHERE name = 'kind 0'",
  "INSERT INTO events (day) VALUES ('2020-01-02')",
  'INSERT INTO "All types" (id) VALUES (13); SELECT kind FROM "All types" WHERE id = 13',
  "INSERT INTO events (day) VALUES ('2021-01-01'); SELECT max(id) FROM events",
  'DROP INDEX one_a_day',
];

export async function answersOf(db) {
  const answers = [];
  for (const sql of STATEMENTS) {
    answers.push(
      await db.query(sql).then(
        (result) => result.toText(),
        ({ code, message }) => ({ code, message }),
      ),
    );
  }
  return answers;
}
