/* Made-up tables, and queries that take them through the optimizer's and the runtime's usual paths. */

const ROUNDS = 20;

/** Small cells and little work in place, so that few rows still make many batches, on every thread. */
export const REHEARSAL_OPTIONS = { cellRows: 500, inlineWork: 1000 };

const TABLES: readonly string[] = [
  `CREATE TABLE lines (id INTEGER PRIMARY KEY, name TEXT NOT NULL, mode TEXT NOT NULL)`,
  `CREATE TABLE stops (id INTEGER PRIMARY KEY, line INTEGER NOT NULL, name TEXT NOT NULL, zone SMALLINT, height DOUBLE PRECISION)`,
  `CREATE TABLE cards (id INTEGER PRIMARY KEY, home INTEGER, kind TEXT NOT NULL, note TEXT, balance DECIMAL(12, 2) NOT NULL)`,
  `CREATE TABLE trips (id BIGINT PRIMARY KEY, card INTEGER NOT NULL, day DATE NOT NULL, paid DATE NOT NULL, state TEXT NOT NULL)`,
  `CREATE TABLE legs (trip BIGINT NOT NULL, stop INTEGER NOT NULL, minutes INTEGER, fare DECIMAL(12, 2) NOT NULL, rate DECIMAL(4, 2) NOT NULL)`,
  `INSERT INTO lines SELECT n, 'line ' || n, 'mode ' || n % 4 FROM generate_series(1, 30) AS n`,
  `INSERT INTO stops SELECT n, 1 + n % 30, 'stop ' || n * 7, nullif(n % 9, 0), n * 0.37 FROM generate_series(1, 300) AS n`,
  `INSERT INTO cards SELECT n, nullif(n * 31 % 301, 0), 'kind ' || n % 40, 'since ' || n * 7919 || ' until ' || n, n * 13 % 9000 - 500
   FROM generate_series(1, 1500) AS n`,
  `INSERT INTO trips SELECT n * 40, 1 + n * 7919 % 1200, DATE '2020-01-01' + n * 37 % 1500, DATE '2020-01-01' + n * 41 % 1500, 'state ' || n % 3
   FROM generate_series(1, 5000) AS n`,
  `INSERT INTO legs SELECT (1 + n / 3) * 40, 1 + n * 7919 % 300, nullif(n * 17 % 60, 0), n * 7919 % 90000 * 1.25, n % 11 * 0.01
   FROM generate_series(0, 14999) AS n`,
];

/** Each round has other literals, so that it is estimated afresh. */
function queriesOf(round: number): string[] {
  const day = `DATE '2020-03-01' + INTERVAL '${round}' MONTH`;
  const [kind, line, mode] = ['kind', 'line', 'mode'].map(
    (name) => `'${name} ${1 + (round % 3) + (name === 'mode' ? 0 : round % 20)}'`,
  );
  return [
    `SELECT count(*), sum(fare * rate), min(minutes) FROM legs WHERE minutes BETWEEN ${round} AND 40 AND rate < 0.08 AND fare > ${round}`,
    `SELECT state, count(*) AS trips, avg(card), max(day) FROM trips WHERE day <= ${day} OR paid < day GROUP BY state ORDER BY state`,
    `SELECT t.id, t.day, sum(fare * (1 + rate)) AS total FROM cards c JOIN trips t ON t.card = c.id JOIN legs l ON l.trip = t.id
     WHERE kind <> ${kind} AND day > ${day} GROUP BY t.id, t.day ORDER BY total DESC, 2 LIMIT 10`,
    `SELECT a.name, b.mode, extract(year FROM day) AS year, sum(fare) FROM legs, trips, cards, stops s, stops h, lines a, lines b
     WHERE trip = trips.id AND card = cards.id AND stop = s.id AND home = h.id AND s.line = a.id AND h.line = b.id
       AND a.mode = ${mode} AND day >= ${day} GROUP BY 1, 2, 3 ORDER BY 1, 2, 3 DESC`,
    `SELECT kind, count(*) FROM cards c WHERE balance > (SELECT avg(balance) FROM cards WHERE home > ${round})
       AND NOT EXISTS (SELECT 1 FROM trips WHERE card = c.id AND day < ${day}) GROUP BY kind ORDER BY 2 DESC, 1`,
    `SELECT state, count(*) FROM trips t WHERE day BETWEEN ${day} AND DATE '2023-06-01'
       AND EXISTS (SELECT 1 FROM legs WHERE trip = t.id AND minutes <> t.card AND rate > 0.02) GROUP BY state`,
    `SELECT c.id, c.note, count(t.id) FROM cards c LEFT JOIN trips t ON t.card = c.id AND t.paid > ${day}
     WHERE c.note NOT LIKE '%${round}1%until%' GROUP BY c.id, c.note ORDER BY 3 DESC, 2 LIMIT 20`,
    `WITH totals AS (SELECT stop, sum(fare) AS total, count(*) AS legs FROM legs WHERE minutes > ${round} GROUP BY stop)
     SELECT name, total FROM stops JOIN totals ON stop = id WHERE total >= (SELECT max(total) * 0.9 FROM totals) ORDER BY name`,
    `SELECT sum(fare) / 2.0 FROM legs l, stops s WHERE s.id = l.stop AND s.zone IN (1, 3, ${4 + round}, 8) AND s.name LIKE 'stop 1%'
       AND minutes < (SELECT avg(minutes) FROM legs WHERE stop = s.id)`,
    `SELECT kind, state, count(DISTINCT home), sum(CASE WHEN state = 'state 1' OR kind LIKE '%2' THEN balance ELSE 0 END)
     FROM cards JOIN trips ON card = cards.id WHERE card NOT IN (SELECT id FROM stops WHERE height < ${round})
     GROUP BY kind, state ORDER BY 3 DESC, kind, state`,
    `SELECT id, card, day FROM trips WHERE id IN (SELECT trip FROM legs GROUP BY trip HAVING sum(minutes) > ${120 + round})
     ORDER BY day, id LIMIT 100`,
    `SELECT s.name, substring(note, 7, 2) AS prefix, balance FROM cards c, stops s, lines l
     WHERE c.home = s.id AND s.line = l.id AND (l.name = ${line} AND balance < 4000 OR l.mode = ${mode} AND kind = ${kind})
       AND balance = (SELECT min(balance) FROM cards WHERE home = s.id) ORDER BY balance DESC, s.name`,
    `SELECT mode, zone, sum(fare), rank() OVER (PARTITION BY mode ORDER BY sum(fare) DESC) FROM legs
     JOIN stops ON stop = stops.id JOIN lines ON line = lines.id WHERE minutes >= ${round} GROUP BY ROLLUP (mode, zone) ORDER BY 1, 2`,
    `SELECT card, coalesce(sum(days), 0) FROM (SELECT card, paid - day AS days FROM trips WHERE day < ${day}
       UNION ALL SELECT id, home FROM cards WHERE kind = ${kind}) AS u GROUP BY card HAVING count(*) > 1 ORDER BY 2, 1 LIMIT 5`,
  ];
}

/** Runs one statement for each step. */
export async function* rehearse(run: (sql: string) => Promise<unknown>): AsyncGenerator {
  try {
    for (const statement of TABLES) yield await run(statement);
    for (let round = 0; round < ROUNDS; round++) for (const query of queriesOf(round)) yield await run(query);
  } finally {
    await run('DROP TABLE IF EXISTS lines, stops, cards, trips, legs');
  }
}
