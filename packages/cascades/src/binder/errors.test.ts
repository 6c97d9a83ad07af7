import { locateError, parse } from '@planisphere/sql-parser';
import { describe, expect, test } from 'vitest';
import { IdSource } from '../algebra/id-source.js';
import { Catalog } from '../catalog/catalog.js';
import { bindStatement } from './bind.js';

const catalog = Catalog.fromSql(`
  CREATE TABLE teams (id INTEGER PRIMARY KEY, name TEXT UNIQUE, founded DATE);
  CREATE TABLE players (id SERIAL, team INTEGER REFERENCES teams, name VARCHAR(5), goals INTEGER);
  CREATE VIEW scorers AS SELECT name, goals FROM players;
  CREATE VIEW best AS SELECT max(goals) AS goals FROM scorers;
  CREATE INDEX by_team ON players (team);
`);

function errorOf(sql) {
  try {
    bindStatement(parse(sql), { catalog, ids: new IdSource() });
  } catch (error) {
    if (!error.code) throw error;
    return locateError(error, sql);
  }
  throw new Error('the statement was accepted');
}

const list = (length, item, separator = ', ') => Array.from({ length }, (_, i) => item(i)).join(separator);

/** By error code: the statement with its fault between «», part of the message, and any suggestion. */
const FAULTS = {
  UNKNOWN_TABLE: [
    ['SELECT * FROM «taems»', 'table "taems" does not exist', 'teams'],
    ['WITH recent AS (SELECT 1) SELECT * FROM «recnt»', 'does not exist', 'recent'],
    ['SELECT «player».id FROM players', 'no table "player"', 'players'],
    ['SELECT «teams».id FROM teams t', 'goes by its alias "t"'],
    ['SELECT 1 FROM teams t, (SELECT «t».id) s', 'no table "t"'],
    ['SELECT 1 FROM teams t RIGHT JOIN LATERAL (SELECT «t».id) s ON true', 'no table "t"'],
    ['SELECT 1 FROM teams t, players p JOIN players q ON «t».id = q.team', 'in a join condition'],
    ['SELECT «t».id FROM (teams t CROSS JOIN scorers) j', 'no table "t"'],
    ['WITH a AS (SELECT * FROM «later»), later AS (SELECT 1) SELECT 1', 'does not exist'],
    ['DROP INDEX «by_taem»', 'index "by_taem" does not exist', 'by_team'],
  ],
  UNKNOWN_COLUMN: [
    ['SELECT «gaols» FROM players', 'column "gaols" does not exist', 'goals'],
    ['SELECT t.«fonded» FROM teams t', '"t" has no column', 'founded'],
    ['SELECT (SELECT «fonded» FROM players) FROM teams', 'does not exist', 'founded'],
    ['SELECT goals AS total FROM players ORDER BY «totl»', 'does not exist', 'total'],
    ['SELECT goals AS total FROM players WHERE «total» > 1', 'does not exist'],
    ['SELECT 1 FROM teams JOIN players USING («team»)', 'left side'],
    ['INSERT INTO teams («nme») VALUES (1)', 'has no column', 'name'],
    ['UPDATE players SET «gols» = 1', 'has no column', 'goals'],
    ['CREATE TABLE t (alpha INTEGER) DISTRIBUTED BY («alpah»)', 'has no column', 'alpha'],
    ['CREATE TABLE t (a INTEGER, b INTEGER DEFAULT «a»)', 'does not exist'],
  ],
  UNKNOWN_FUNCTION: [
    ['SELECT «lenght»(name) FROM teams', 'lenght', 'length'],
    ['SELECT «cuont»(*) FROM teams', 'cuont', 'count'],
    ['SELECT * FROM «generate_serie»(1, 2)', 'does not exist', 'generate_series'],
  ],
  UNKNOWN_TYPE: [['SELECT 1::«intger»', 'does not exist', 'integer']],
  AMBIGUOUS_NAME: [
    ['SELECT «name» FROM teams, players', 'is ambiguous'],
    ['SELECT s.«a» FROM (SELECT 1 a, 2 a) s', 'is ambiguous'],
    ['SELECT id AS a, goals AS a FROM players ORDER BY «a»', 'several outputs'],
    ['SELECT 1 FROM teams, «TEAMS»', 'more than once'],
    ['WITH a AS (SELECT 1), «A» AS (SELECT 2) SELECT 1', 'more than once'],
    ['CREATE TABLE t (a INTEGER, «A» TEXT)', 'more than once'],
    ['CREATE VIEW v AS «SELECT * FROM teams, players»', 'column "id"'],
    ['UPDATE players SET goals = 1, «goals» = 2', 'more than once'],
  ],
  ALREADY_EXISTS: [
    ['CREATE TABLE «Teams» (a INTEGER)', 'table "teams" already exists'],
    ['CREATE VIEW «public.teams» AS SELECT 1', 'already exists'],
    ['CREATE INDEX «scorers» ON teams (id)', 'view "scorers" already exists'],
    ['ALTER TABLE teams ADD CONSTRAINT «teams_pkey» UNIQUE (founded)', 'already exists'],
  ],
  TYPE_MISMATCH: [
    ['SELECT 1 FROM teams WHERE «id»', 'WHERE must be BOOLEAN, not INTEGER'],
    ['SELECT «id = name» FROM teams', 'INTEGER = TEXT'],
    ['SELECT id IN (1, «founded») FROM teams', 'INTEGER = DATE'],
    ['SELECT «CASE WHEN true THEN id ELSE name END» FROM teams', 'cannot be matched'],
    ['«SELECT id FROM teams UNION SELECT name FROM teams»', 'UNION types'],
    ['SELECT «(1, 2) = (1, 2, 3)»', 'rows of 2 and 3'],
    ['SELECT «1 IN (SELECT id, name FROM teams)»', 'rows of 1 and 2'],
    ['SELECT 1 LIMIT «true»', 'must be a number'],
    ['INSERT INTO teams VALUES (1, NULL, «5»)', 'column "founded" is DATE'],
    ['CREATE TABLE t (a TEXT, FOREIGN KEY («a») REFERENCES teams)', 'is INTEGER'],
    ['WITH RECURSIVE r(x) AS (SELECT 1 UNION ALL «SELECT x * 1.5 FROM r») SELECT * FROM r', 'grows in every round'],
  ],
  INVALID_QUERY: [
    ['SELECT «name», count(*) FROM players', 'must be in GROUP BY'],
    ['SELECT sum(goals) + «goals» FROM players GROUP BY team', 'must be in GROUP BY'],
    ['SELECT «goals» + 2 FROM players GROUP BY goals + 1', 'must be in GROUP BY'],
    ['SELECT (SELECT «p.goals») FROM players p GROUP BY team', 'must be in GROUP BY'],
    ['SELECT «name» FROM teams GROUP BY ROLLUP (id)', 'must be in GROUP BY'],
    ['SELECT «founded» FROM teams GROUP BY name', 'must be in GROUP BY'],
    ['SELECT team FROM players GROUP BY team ORDER BY «goals»', 'must be in GROUP BY'],
    ['SELECT 1 FROM players WHERE «count(*)» > 1', 'cannot stand in WHERE'],
    ['SELECT 1 FROM players p WHERE 1 = (SELECT «max(p.goals)»)', 'cannot stand in WHERE'],
    ['SELECT max(«sum(goals)») FROM players', 'cannot be nested'],
    ['SELECT count(*) FROM players GROUP BY «1»', 'cannot group by an aggregate'],
    ['SELECT id FROM players ORDER BY «2»', 'position 2'],
    ['SELECT DISTINCT team FROM players ORDER BY «goals»', 'must be in the select list'],
    ["SELECT string_agg(DISTINCT name, ',' ORDER BY «id») FROM teams", 'only by its arguments'],
    ['SELECT grouping(«id») FROM players GROUP BY ROLLUP (team)', 'key of GROUP BY'],
    ['SELECT «rank()» FROM players', 'needs an OVER'],
    ['SELECT «abs(id) OVER ()» FROM players', 'takes no OVER'],
    ['SELECT 1 FROM players WHERE «rank() OVER ()» = 1', 'cannot stand in WHERE'],
    ['SELECT sum(«rank() OVER ()») FROM players', 'cannot stand in the arguments'],
    ['SELECT rank() OVER «wni» FROM players WINDOW win AS ()', 'does not exist', 'win'],
    ['SELECT sum(id) OVER («RANGE 1 PRECEDING») FROM players', 'exactly one ORDER BY'],
    ['SELECT sum(id) OVER (ROWS «goals» PRECEDING) FROM players', 'must be a constant'],
    ['SELECT «(SELECT 1, 2)»', 'one column'],
    ['SELECT 1 UNION «SELECT 1, 2»', '1 and 2 columns'],
    ['VALUES (1, 2), («3»)', 'has 1 values'],
    ['SELECT * FROM teams t(a, b, c, «d»)', '4 column names'],
    ['SELECT «*»', 'needs a FROM'],
    ['SELECT 1 WHERE «generate_series(1, 2)» = 1', 'cannot stand in WHERE'],
    ['WITH RECURSIVE r AS (SELECT * FROM «r») SELECT 1', 'must be a first term'],
    ['WITH RECURSIVE r AS (SELECT 1 UNION SELECT 1 FROM r a, «r» b) SELECT 1', 'only once'],
    ['INSERT INTO teams (id, name) «VALUES (1)»', '1 values for 2 columns'],
    ['INSERT INTO «scorers» VALUES (1)', 'is a view, not a table'],
    ['CREATE TABLE t (a INTEGER CHECK (a > («SELECT 1»)))', 'cannot stand in CHECK'],
    ['CREATE TABLE t (a INTEGER PRIMARY KEY, b INTEGER «PRIMARY KEY»)', 'already has a primary key'],
    ['CREATE TABLE t (a INTEGER REFERENCES «players»)', 'no primary key'],
    ['CREATE OR REPLACE VIEW «scorers» AS SELECT * FROM best', 'would read itself'],
    ['CREATE OR REPLACE VIEW «scorers» AS SELECT 1 AS one', 'columns cannot change'],
    ['«DROP TABLE players»', 'view "scorers" depends'],
    ['«DROP TABLE teams»', 'foreign key "players_team_fkey"'],
    ['DROP VIEW «teams»', 'is a table, not a view'],
    ['EXPLAIN «CREATE TABLE t AS SELECT 1 WITH NO DATA»', 'runs a query'],
  ],
  INVALID_ARGUMENT: [
    ['SELECT 1 LIMIT «-1»', 'cannot be negative'],
    ['SELECT sum(id) OVER (ROWS «NULL» PRECEDING) FROM players', 'negative or NULL'],
    ['SELECT «$1»', 'parameter $1'],
    ['SELECT 1::«DECIMAL(39, 2)»', 'from 1 to 38'],
  ],
  INVALID_VALUE: [
    ["SELECT 1 FROM teams WHERE «founded < 'soon'»", 'soon'],
    ["SELECT 1 = ANY («'1, 2'»)", 'an array is written'],
  ],
  CONSTRAINT_VIOLATION: [['«TRUNCATE teams»', '"players" refers to "teams"']],
  UNSUPPORTED: [
    ['SELECT «ARRAY[1]»', 'array'],
    ['INSERT INTO players (id) VALUES (1), («DEFAULT»)', 'numbering only some rows of "id"'],
    ["COPY «players (goals)» FROM 'goals.csv'", 'without values for the identity column "id"'],
    ['SELECT NULL::«jsonb»', 'type jsonb'],
    ['SELECT name COLLATE «"de_DE"» FROM teams', 'collation'],
    ['DELETE FROM teams RETURNING «id»', 'RETURNING'],
    ['CREATE UNIQUE INDEX ON teams («lower(name)»)', 'on an expression'],
  ],
};

describe.each(Object.entries(FAULTS))('%s', (code, faults) => {
  test.each(faults)('%s', (marked, message, suggestion = undefined) => {
    const error = errorOf(marked.replace(/[«»]/g, ''));
    const span = { start: marked.indexOf('«'), end: marked.indexOf('»') - 1 };
    expect({ code: error.code, span: error.span, suggestion: error.suggestion }).toEqual({ code, span, suggestion });
    expect(error.message.split('\n')[0]).toContain(message);
  });
});

test.each([
  ['tables in one FROM', `SELECT 1 FROM ${list(501, (i) => `teams t${i}`)}`],
  ['columns', `SELECT ${list(2000, () => '*')} FROM teams`],
  ['grouping sets', `SELECT 1 FROM teams GROUP BY CUBE (${list(40, (i) => `id + ${i}`)})`],
  ['common tables', `WITH ${list(501, (i) => `c${i} AS (SELECT 1)`)} SELECT 1`],
  ['INTERSECT or EXCEPT', list(251, () => 'SELECT 1', ' EXCEPT ')],
  ['copies', `CREATE TABLE t (a INTEGER CHECK (${'('.repeat(60)}a${' BETWEEN 0 AND 1)::int'.repeat(60)} > 0))`],
])('refuses too many: %s', (what, sql) => {
  expect(errorOf(sql)).toMatchObject({ code: 'LIMIT_EXCEEDED', message: expect.stringContaining(what) });
});
