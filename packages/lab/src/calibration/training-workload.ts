import { numberedRows, scattered } from '../measurement/generated-data.js';

/**
 * A star of uniform, independent columns, so that the statistics are right and only the weights are in question.
 * `events` is stored in the order of `visit`, and `visits` in the order of its key.
 */
export function trainingTables(eventRows: number): string {
  const [visits, people, pages] = [4, 25, 300].map((share) => Math.ceil(eventRows / share));
  return `
    CREATE TABLE events (visit INTEGER NOT NULL, person INTEGER NOT NULL, page INTEGER NOT NULL,
      x INTEGER NOT NULL, y INTEGER NOT NULL, amount DECIMAL(12, 2) NOT NULL, kind TEXT NOT NULL);
    CREATE TABLE visits (id INTEGER PRIMARY KEY, person INTEGER NOT NULL, x INTEGER NOT NULL, y INTEGER NOT NULL);
    CREATE TABLE people (id INTEGER PRIMARY KEY, town INTEGER NOT NULL, x INTEGER NOT NULL, name TEXT NOT NULL);
    CREATE TABLE pages (id INTEGER PRIMARY KEY, x INTEGER NOT NULL, y INTEGER NOT NULL);
    CREATE TABLE towns (id INTEGER PRIMARY KEY, x INTEGER NOT NULL);
    INSERT INTO events SELECT i / 4, ${scattered(1583458089, people)}, ${scattered(742938285, pages)},
      ${scattered(950706376, 100)}, ${scattered(1226874159, 1000)}, ${scattered(62089911, 100_000)} * 0.01,
      'kind ' || i % 7 ${numberedRows(eventRows)};
    INSERT INTO visits SELECT i, ${scattered(1343714438, people)}, ${scattered(630360016, 100)},
      ${scattered(397204094, 1000)} ${numberedRows(visits)};
    INSERT INTO people SELECT i, ${scattered(764261123, 50)}, ${scattered(1754050460, 100)}, 'person ' || i ${numberedRows(people)};
    INSERT INTO pages SELECT i, ${scattered(1132489760, 100)}, ${scattered(826537482, 1000)} ${numberedRows(pages)};
    INSERT INTO towns SELECT i, i * 2 ${numberedRows(50)}`;
}

const over = (rows: string, total = 'max(n)'): string => `SELECT count(*), ${total} FROM (${rows}) AS rows`;

/** Each stresses one operator. Only its cheapest plan is timed. */
export const OPERATOR_QUERIES: readonly string[] = [
  'SELECT count(*) FROM towns',
  'SELECT sum(y) FROM events',
  'SELECT sum(x), sum(y), sum(amount), max(page) FROM events',
  'SELECT count(*) FROM events WHERE x < 2',
  'SELECT sum(amount) FROM events WHERE x < 50 AND y < 500 AND amount > 100',
  'SELECT sum(amount * (1 - x) + y), sum(x * y) FROM events',
  'SELECT x, count(*), sum(y) FROM events GROUP BY x',
  over('SELECT person, sum(y) AS n FROM events GROUP BY person'),
  over('SELECT person, x, sum(y) AS n FROM events GROUP BY person, x'),
  over('SELECT y, x, sum(amount) AS n FROM events GROUP BY y, x'),
  over('SELECT visit, sum(y) AS n FROM events GROUP BY visit'),
  over('SELECT visit, x, sum(y) AS n FROM events GROUP BY visit, x'),
  over(
    'SELECT person, x, sum(y) AS n, min(page) AS a, max(visit) AS b, sum(amount) AS c FROM events GROUP BY person, x',
    'max(n + a + b + c)',
  ),
  'SELECT kind, sum(y) FROM events GROUP BY kind',
  'SELECT kind, x, count(*) FROM events GROUP BY kind, x',
  over('SELECT name, sum(x) AS n FROM people GROUP BY name'),
  over('SELECT row_number() OVER (ORDER BY y, x) AS n FROM visits'),
  'SELECT id, y FROM visits ORDER BY y, person',
  'SELECT name, town, x, id FROM people ORDER BY x',
  'SELECT * FROM events WHERE x < 10 ORDER BY person',
  'SELECT y FROM events WHERE x < 30 ORDER BY amount',
  'SELECT visit FROM events ORDER BY amount DESC, y LIMIT 10',
  'SELECT sum(e.y * v.y) FROM events e JOIN visits v ON e.person = v.person AND e.x = v.x',
  'SELECT sum(a.y * b.x) FROM visits a JOIN visits b ON a.person = b.person AND a.y = b.y',
  'SELECT sum(v.y + t.id) FROM visits v JOIN towns t ON v.x + t.x = v.y OR v.y < t.id',
  'SELECT sum(p.y + g.y) FROM pages p JOIN pages g ON p.y * g.x < p.x + g.y',
  'SELECT sum(v.x * p.x) FROM visits v JOIN pages p ON p.y BETWEEN v.y AND v.y + 19 WHERE v.x < 10',
];

/** Plans drawn from each one's space are timed, good and bad alike, as the optimizer has to price both. */
export const JOIN_QUERIES: readonly string[] = [100, 20, 2].flatMap((percent) => [
  `SELECT sum(e.y * v.y) FROM events e JOIN visits v ON e.visit = v.id WHERE v.x < ${percent}`,
  `SELECT sum(e.y * p.town) FROM events e JOIN people p ON e.person = p.id WHERE p.x < ${percent} AND e.x < 60`,
  `SELECT count(*) FROM visits v WHERE v.x < ${percent} AND EXISTS (SELECT 1 FROM events WHERE visit = v.id AND y < 500)`,
  `SELECT p.town, sum(e.amount * v.y) FROM events e, visits v, people p
   WHERE e.visit = v.id AND v.person = p.id AND p.x < ${percent} AND e.x < 50 GROUP BY p.town`,
  `SELECT t.x, sum(e.amount * g.y + v.y) FROM events e, visits v, pages g, people p, towns t
   WHERE e.visit = v.id AND e.page = g.id AND e.person = p.id AND p.town = t.id AND g.x < ${percent} AND t.x < 40
   GROUP BY t.x`,
]);

/** On several partitions, each moves most of a table. */
export const EXCHANGE_QUERIES: readonly string[] = [
  'SELECT sum(a.y * b.y) FROM visits a JOIN visits b ON a.id = b.id',
  'SELECT sum(a.y * b.y + a.x * b.x + a.person - b.person) FROM visits a JOIN visits b ON a.id = b.id',
  'SELECT sum(e.y * v.y) FROM events e JOIN visits v ON e.visit = v.id',
  'SELECT sum(e.y * v.y + e.x * v.x + e.amount * v.person) FROM events e JOIN visits v ON e.visit = v.id',
];
