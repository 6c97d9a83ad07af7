/** SQL for a number from 0 to `size` - 1 that looks random in the row number `i`, the same in any engine. */
const scatter = (multiplier, size) => `((i * ${multiplier} % 1000000007) * (i % 1009 + 7) % 2147483647 % ${size})`;

/** How the key `k` of a table of `rows` rows is spread. About ten rows share each key, except where skewed. */
export const KEYS = {
  uniform: (rows) => scatter(48271, Math.ceil(rows / 10)),
  sparse: (rows) => `${scatter(48271, Math.ceil(rows / 10))} * 1000000007`,
  skewed: (rows) => `${rows} / (1 + ${scatter(48271, rows)})`,
  sorted: () => 'i / 10',
  nulls: (rows) => `CASE WHEN ${scatter(69621, 10)} < 3 THEN ${scatter(48271, Math.ceil(rows / 10))} END`,
  text: (rows) => `'customer-' || CAST(${scatter(48271, Math.ceil(rows / 10))} AS VARCHAR)`,
};

/** A fact table `f`, and a table `d` with one row for each of two in three of its keys. */
export function setup(keys, rows) {
  return [
    `CREATE TABLE f AS SELECT i, ${KEYS[keys](rows)} AS k, CAST(${scatter(16807, 100)} AS INTEGER) AS g,
       CAST(${scatter(39373, 1000000)} * 0.01 AS DECIMAL(12,2)) AS price,
       CAST(${scatter(40692, 1000000)} AS DOUBLE PRECISION) / 64 AS x,
       DATE '2015-01-01' + CAST(${scatter(40014, 3000)} AS INTEGER) AS day,
       TIMESTAMP '2015-01-01' + ${scatter(40014, 200000000)} * INTERVAL '1 second' AS seen,
       'Note ' || CAST(${scatter(45991, 1000000000)} AS VARCHAR) || ' on order ' || CAST(i AS VARCHAR) AS note
     FROM (SELECT CAST(n AS BIGINT) AS i FROM generate_series(1, ${rows}) AS s(n)) s`,
    `CREATE TABLE d AS SELECT k, min(i) AS first, min(g) AS label FROM f GROUP BY k HAVING min(i) % 3 > 0 ORDER BY first`,
  ];
}

/** Queries whose work depends on the keys. Each gives few rows, so that the operator is what is timed. */
export const KEYED = {
  'group by': 'SELECT count(*), max(n), max(s) FROM (SELECT k, count(*) AS n, sum(price) AS s FROM f GROUP BY k) t',
  'group by two keys': 'SELECT count(*), max(s) FROM (SELECT sum(price) AS s FROM f GROUP BY k, g) t',
  'count distinct': 'SELECT count(DISTINCT k) FROM f',
  'two distinct counts': 'SELECT g, count(DISTINCT k), count(DISTINCT day) FROM f GROUP BY g ORDER BY g',
  rollup: 'SELECT count(*), sum(s) FROM (SELECT sum(price) AS s FROM f GROUP BY ROLLUP (g, k)) t',
  'inner join': 'SELECT count(*), sum(f.i + d.label), max(f.i - d.first) FROM f JOIN d ON f.k = d.k',
  'left join': 'SELECT count(d.first), max(f.i - d.first) FROM f LEFT JOIN d ON f.k = d.k',
  'full join': 'SELECT count(*), max(f.i - d.first) FROM f FULL JOIN d ON f.k = d.k',
  'semi join': 'SELECT sum(price) FROM f WHERE k IN (SELECT k FROM d WHERE label < 3)',
  'anti join': 'SELECT sum(price) FROM f WHERE NOT EXISTS (SELECT 1 FROM d WHERE d.k = f.k)',
  except: 'SELECT count(*) FROM (SELECT k FROM f EXCEPT SELECT k FROM d) t',
  sort: 'SELECT sum(i) FROM (SELECT i FROM f ORDER BY k, i OFFSET 500) t',
  'top-N': 'SELECT i FROM f ORDER BY k DESC NULLS LAST, i LIMIT 10',
  rank: 'SELECT sum(r * g) FROM (SELECT g, rank() OVER (PARTITION BY k ORDER BY price) AS r FROM f) t',
  'running sum': 'SELECT max(s) FROM (SELECT sum(price) OVER (PARTITION BY k ORDER BY i) AS s FROM f) t',
  'partition total':
    'SELECT count(*) FROM (SELECT price, max(price) OVER (PARTITION BY k) AS m FROM f) t WHERE price = m',
  'top-N of each group':
    'SELECT sum(i) FROM (SELECT i, row_number() OVER (PARTITION BY k ORDER BY x DESC, i) AS r FROM f) t WHERE r <= 2',
  lag: 'SELECT sum(price - p) FROM (SELECT price, lag(price) OVER (PARTITION BY k ORDER BY i) AS p FROM f) t',
};

export const UNKEYED = {
  filter: "SELECT count(*), sum(price) FROM f WHERE g < 50 AND day >= DATE '2018-01-01' AND x > 100",
  arithmetic: 'SELECT sum(price * (100 - g) + i % 7), max(x * x + g) FROM f',
  case: 'SELECT sum(CASE WHEN g < 30 THEN price WHEN g < 60 THEN 2 * price ELSE 0 END) FROM f',
  'number functions': 'SELECT max(sqrt(x) + ln(x + 1)), sum(round(price, 1)), sum(floor(x)) FROM f',
  'date functions':
    "SELECT CAST(date_trunc('month', day) AS DATE) AS m, sum(extract(dow FROM day)) FROM f GROUP BY m ORDER BY m",
  like: "SELECT count(*) FROM f WHERE note LIKE '%123%order%'",
  'like prefix': "SELECT count(*) FROM f WHERE note LIKE 'Note 1_3%'",
  substring: 'SELECT count(DISTINCT substring(note, 6, 3)), sum(length(note)) FROM f',
  'upper and concatenation': "SELECT max(upper(note) || '!') FROM f",
  'replace and position': "SELECT sum(length(replace(note, 'order', 'o'))), sum(position('on' IN note)) FROM f",
  'regular expression': "SELECT count(*) FROM f WHERE note ~ '.*1[0-3]+7 on.*'",
  'cast to text': 'SELECT max(CAST(price AS VARCHAR)), max(CAST(i AS VARCHAR)) FROM f',
  'date to text': 'SELECT max(CAST(day + g AS VARCHAR)) FROM f',
  'timestamp functions': `SELECT max(date_trunc('hour', seen)), max(date_trunc('month', seen)), sum(extract(year FROM seen)),
    sum(extract(minute FROM seen)) FROM f`,
  'date arithmetic': "SELECT max(seen + INTERVAL '1 month'), max(seen - INTERVAL '90 minutes') FROM f",
  'split and pad': "SELECT max(split_part(note, ' ', 2)), max(lpad(right(note, 4), 8, '0')) FROM f",
  'text to number': 'SELECT sum(CAST(substring(note, 6, 1) AS INTEGER)) FROM f',
  'like ignoring case': "SELECT count(*) FROM f WHERE note ILIKE '%123%ORDER%'",
  'regular replacement': "SELECT max(regexp_replace(note, '[0-9]+', '#')) FROM f",
  'distinct text': 'SELECT count(DISTINCT note) FROM f',
  'top-N text': 'SELECT i FROM f ORDER BY note LIMIT 10',
  'sort doubles': 'SELECT sum(i) FROM (SELECT i FROM f ORDER BY x OFFSET 500) t',
  'top-N of few groups':
    'SELECT sum(i) FROM (SELECT i, rank() OVER (PARTITION BY g ORDER BY price DESC) AS r FROM f) t WHERE r <= 3',
  'sort text': 'SELECT sum(i) FROM (SELECT i FROM f ORDER BY note OFFSET 500) t',
  statistics: 'SELECT g, stddev_samp(x), corr(x, price) FROM f GROUP BY g ORDER BY g',
  median: 'SELECT g, percentile_cont(0.5) WITHIN GROUP (ORDER BY x) FROM f GROUP BY g ORDER BY g',
  'moving average': 'SELECT max(a) FROM (SELECT avg(x) OVER (ORDER BY i ROWS 20 PRECEDING) AS a FROM f) t',
  'range join': `SELECT count(*), sum(b.i) FROM f JOIN (SELECT i, i * 100 AS low FROM f WHERE i <= 100) b
    ON f.price >= b.low AND f.price < b.low + 150`,
  'union all': 'SELECT max(v), count(*) FROM (SELECT i AS v FROM f WHERE g < 80 UNION ALL SELECT g FROM f) t',
};
