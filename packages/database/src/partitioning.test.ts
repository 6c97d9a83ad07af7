import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { failureOf, openDatabase, rowsOf } from '../test/open-database.js';

const SALES = `
  CREATE TABLE sales (id INTEGER PRIMARY KEY, day DATE, amount INTEGER) DISTRIBUTED BY (id)
  PARTITION BY RANGE (day) (
    PARTITION y22 VALUES LESS THAN ('2023-01-01'),
    PARTITION y23 VALUES LESS THAN (DATE '2023-01-01' + 365),
    PARTITION y24 VALUES LESS THAN ('2025-01-01'));
  INSERT INTO sales SELECT n, DATE '2022-01-01' + n, 1 FROM generate_series(0, 1095) AS n`;

const SHOPS = `
  CREATE TABLE shops (country TEXT, n INTEGER) PARTITION BY LIST (country) (
    PARTITION north VALUES IN ('no', 'se'), PARTITION south VALUES ('it', NULL), PARTITION rest DEFAULT);
  INSERT INTO shops VALUES ('no', 1), ('se', 2), ('it', 3), (NULL, 4), ('fr', 5), ('o''x', 6)`;

async function sizes(db, table) {
  const sql = `SELECT partition_name, sum(rows)::int FROM system.skew WHERE table_name = '${table}' GROUP BY 1`;
  return Object.fromEntries(await rowsOf(db, sql));
}

/** What the scan of the table did. */
async function scanOf(db, table, sql) {
  const [[json]] = await rowsOf(db, `EXPLAIN (ANALYZE, FORMAT JSON) ${sql}`);
  const nodes = [JSON.parse(json).root];
  for (const node of nodes) nodes.push(...node.children);
  return nodes.find((node) => node.table === table).actual;
}

async function partitionsRead(db, table, condition) {
  return (await scanOf(db, table, `SELECT * FROM ${table} WHERE ${condition}`)).userPartitions.read.sort();
}

describe('placing rows', () => {
  test('a row lies in the partition of its value, and an update moves it', async () => {
    const db = await openDatabase(SALES, { partitions: 2 });
    expect(await sizes(db, 'sales')).toEqual({ y22: 365, y23: 365, y24: 366 });
    await db.query("UPDATE sales SET day = day + 365 WHERE day < '2022-01-11'");
    await db.query('UPDATE sales SET amount = 2');
    expect(await sizes(db, 'sales')).toEqual({ y22: 355, y23: 375, y24: 366 });
  });

  test('a row that fits no partition is named, and nothing is written', async () => {
    const db = await openDatabase(SALES);
    const late = await failureOf(db.query("INSERT INTO sales VALUES (-1, '2022-05-05', 1), (-2, '2025-01-01', 1)"));
    expect(late.code).toBe('CONSTRAINT_VIOLATION');
    expect(late.message).toContain('(day)=(2025-01-01) fits no partition of table "sales"');
    expect((await failureOf(db.query('UPDATE sales SET day = NULL'))).message).toContain('(day)=(NULL)');
    expect(await rowsOf(db, 'SELECT count(day) FROM sales')).toEqual([[1096]]);
  });

  test('keys stay unique across partitions', async () => {
    const db = await openDatabase(SALES);
    expect((await failureOf(db.query("INSERT INTO sales VALUES (1, '2024-05-05', 1)"))).message).toContain('duplicate');
  });

  test('small inserts leave few cells in each partition', async () => {
    const db = await openDatabase(SHOPS);
    for (let n = 0; n < 40; n++) await db.query("INSERT INTO shops VALUES ('no', 0), ('it', 0), ('de', 0)");
    expect(await sizes(db, 'shops')).toEqual({ north: 42, south: 42, rest: 42 });
    expect(await rowsOf(db, 'SELECT max(cells) <= 3 FROM system.skew')).toEqual([[true]]);
  });

  test.each([
    'CREATE TABLE t PARTITION BY LIST (n) (PARTITION one VALUES (1), PARTITION rest DEFAULT) AS SELECT * FROM s',
    'CREATE TABLE t AS SELECT * FROM s PARTITION BY LIST (n) (PARTITION one VALUES (1), PARTITION rest DEFAULT) DISTRIBUTED BY (n)',
  ])('%s', async (sql) => {
    const db = await openDatabase(`CREATE TABLE s AS SELECT n FROM generate_series(1, 5) AS n; ${sql}`);
    expect(await sizes(db, 't')).toEqual({ one: 1, rest: 4 });
  });
});

describe('changing partitions', () => {
  test('ADD takes over its rows, DROP leaves its range to the next, and TRUNCATE keeps it', async () => {
    const db = await openDatabase(SALES, { partitions: 2 });
    await db.query("ALTER TABLE sales ADD PARTITION jan VALUES LESS THAN ('2022-02-01')");
    await db.query('ALTER TABLE sales ADD PARTITION (PARTITION later VALUES LESS THAN MAXVALUE)');
    await db.query('INSERT INTO sales VALUES (-1, NULL, 1)');
    expect(await sizes(db, 'sales')).toEqual({ jan: 31, y22: 334, y23: 365, y24: 366, later: 1 });
    await db.query('ALTER TABLE sales DROP PARTITION JAN, y22');
    await db.query('ALTER TABLE sales DROP PARTITION IF EXISTS y22');
    await db.query('ALTER TABLE sales TRUNCATE PARTITION y23, later');
    await db.query("INSERT INTO sales VALUES (-1, '2001-01-01', 1)");
    expect(await sizes(db, 'sales')).toEqual({ y23: 1, y24: 366, later: 0 });
  });

  test('a partition whose rows are referenced stays', async () => {
    const db = await openDatabase(
      `${SALES}; CREATE TABLE notes (sale INTEGER REFERENCES sales); INSERT INTO notes VALUES (1)`,
    );
    expect((await failureOf(db.query('ALTER TABLE sales DROP PARTITION y22'))).message).toContain('still referenced');
    expect((await sizes(db, 'sales')).y22).toBe(365);
  });

  test('PARTITION OF makes a partition that can be read, emptied and dropped by its name', async () => {
    const db = await openDatabase(`
      CREATE TABLE t (n INTEGER GENERATED ALWAYS AS IDENTITY, x TEXT) PARTITION BY RANGE (n);
      CREATE TABLE rest PARTITION OF t DEFAULT;
      INSERT INTO t (x) SELECT 'x' FROM generate_series(1, 9);
      CREATE TABLE low PARTITION OF t FOR VALUES FROM (MINVALUE) TO (3);
      CREATE TABLE middle PARTITION OF t FOR VALUES FROM (5) TO (9)`);
    expect(await rowsOf(db, 'SELECT n FROM rest ORDER BY 1')).toEqual([[3], [4], [9]]);
    expect((await failureOf(db.query("INSERT INTO low (x) VALUES ('y')"))).message).toContain('use its table "t"');
    await db.query('TRUNCATE low');
    await db.query('DROP TABLE middle');
    expect(await sizes(db, 't')).toEqual({ low: 0, rest: 3 });
    await db.query('DROP TABLE t');
    expect(await rowsOf(db, 'SHOW TABLES')).toEqual([]);
  });

  test('a plan that was made for other partitions is refused', async () => {
    const db = await openDatabase(SHOPS);
    const plan = await db.explain("SELECT n FROM shops WHERE country = 'fr'");
    await db.query("ALTER TABLE shops ADD PARTITION west VALUES IN ('fr')");
    expect((await failureOf(db.run(plan))).message).toContain('has other partitions');
  });

  test.each([
    ['RANGE (n) (PARTITION a VALUES LESS THAN (1), PARTITION A VALUES LESS THAN (2))', 'already has a partition "A"'],
    ['RANGE (n) (PARTITION a VALUES LESS THAN (1), PARTITION b VALUES LESS THAN (1))', '"a" and "b" overlap'],
    ['RANGE (n) (PARTITION a VALUES FROM (1) TO (5), PARTITION b VALUES FROM (4) TO (6))', '"a" and "b" overlap'],
    ['RANGE (n) (PARTITION a VALUES FROM (1) TO (5), PARTITION b VALUES LESS THAN (6))', 'must all use'],
    ['RANGE (n) (PARTITION a VALUES FROM (5) TO (5))', 'is empty'],
    ['RANGE (n) (PARTITION a VALUES LESS THAN (NULL))', 'cannot be NULL'],
    ['RANGE (n) (PARTITION a VALUES LESS THAN (random()))', 'must be constants'],
    ['RANGE (n) (PARTITION a VALUES IN (1))', 'a RANGE partition needs VALUES LESS THAN'],
    ['LIST (n) (PARTITION a VALUES IN (1, 2), PARTITION b VALUES IN (2), PARTITION c DEFAULT)', '"a" and "b" overlap'],
    ['LIST (n) (PARTITION a VALUES IN (NULL), PARTITION b VALUES IN (NULL))', '"a" and "b" overlap'],
    ['LIST (n) (PARTITION a DEFAULT, PARTITION b VALUES (DEFAULT))', '"a" and "b" overlap'],
    ['LIST (m)', 'has no column "m"'],
    ['HASH (n)', 'DISTRIBUTED BY'],
  ])('PARTITION BY %s is refused', async (clause, message) => {
    const db = await openDatabase();
    expect((await failureOf(db.query(`CREATE TABLE t (n INTEGER) PARTITION BY ${clause}`))).message).toContain(message);
  });
});

describe('pruning', () => {
  test('conditions rule out ranges and lists', async () => {
    const db = await openDatabase(`${SALES}; ${SHOPS}`, { partitions: 2 });
    expect(await partitionsRead(db, 'sales', "day >= '2024-01-01'")).toEqual(['y24']);
    expect(await partitionsRead(db, 'sales', "day < '2023-01-01' OR day = '2024-02-02'")).toEqual(['y22', 'y24']);
    expect(await partitionsRead(db, 'sales', 'amount = 1')).toEqual(['y22', 'y23', 'y24']);
    expect(await partitionsRead(db, 'shops', "country = 'se'")).toEqual(['north']);
    expect(await partitionsRead(db, 'shops', "country IN ('it', 'fr')")).toEqual(['rest', 'south']);
    expect(await partitionsRead(db, 'shops', 'country IS NULL')).toEqual(['south']);
    expect(await partitionsRead(db, 'shops', "upper(country) LIKE 'N%'")).toEqual(['north', 'rest']);
  });

  test('FROM can name the partitions to read', async () => {
    const db = await openDatabase(SHOPS);
    expect(await rowsOf(db, 'SELECT shops.n FROM shops PARTITION (South, rest) ORDER BY 1')).toEqual([
      [3],
      [4],
      [5],
      [6],
    ]);
    expect((await failureOf(db.query('SELECT * FROM shops PARTITION (nort) s'))).message).toContain('north');
  });

  test("a join's keys rule out partitions", async () => {
    const db = await openDatabase(
      `${SALES}; CREATE TABLE feasts AS SELECT DATE '2022-05-01' + 730 * n AS day FROM generate_series(0, 1) AS n`,
    );
    const sql = 'SELECT count(*) FROM sales JOIN feasts USING (day)';
    expect((await scanOf(db, 'sales', sql)).userPartitions).toEqual({ read: ['y22', 'y24'], total: 3 });
    expect(await rowsOf(db, sql)).toEqual([[2]]);
  });

  test('equality and IN on the distribution key rule out buckets', async () => {
    const db = await openDatabase(SALES, { partitions: 8 });
    const sql = "SELECT amount FROM sales WHERE id = 400 AND day > '2023-01-01'";
    expect(String(await rowsOf(db, `EXPLAIN ANALYZE ${sql}`))).toContain('1 of 8 buckets read, 2 of 3 partitions read');
    const { buckets, rows } = await scanOf(db, 'sales', 'SELECT * FROM sales WHERE id IN (1, 2, 3)');
    expect(buckets.read.length).toBeLessThanOrEqual(3);
    expect(rows).toBe(3);
  });

  const SPELLINGS = {
    INTEGER: (n) => `${n}`,
    'DECIMAL(30, 2)': (n) => (n > 6 ? `${n}000000000000000000.5` : `${n}.5`),
    REAL: (n) => (n > 8 ? "'NaN'" : `'${(n - 3) / 10}'`),
    TEXT: (n) => `'k${n}'`,
    TIMESTAMP: (n) => `'2024-01-1${n} 10:00:00.5'`,
  };

  test.each(Object.entries(SPELLINGS))('a grid of %s answers as a plain table does', async (type, spell) => {
    const [db, digit] = [await openDatabase('', { partitions: 3 }), fc.integer({ min: 0, max: 9 })];
    const comparison = fc
      .tuple(fc.constantFrom('=', '<', '<=', '>', '>=', '<>'), digit)
      .map(([operator, n]) => `k ${operator} ${spell(n)}`);
    const atom = fc.oneof(
      comparison,
      fc.constant('k IS NULL'),
      fc.tuple(digit, digit).map((pair) => `k IN (${pair.map(spell)})`),
    );
    const condition = fc.tuple(atom, fc.constantFrom('AND', 'OR', 'AND NOT'), atom).map((parts) => parts.join(' '));
    const values = [...Array(10).keys()].map((n) => `(${spell(n)})`);
    await db.query(`CREATE TABLE plain (k ${type})`);
    await db.query(`INSERT INTO plain VALUES ${values}, (NULL)`);
    const holds = async (isRange, bounds, conditions) => {
      await db.query(
        `CREATE OR REPLACE TABLE grid DISTRIBUTED BY (k) PARTITION BY ${isRange ? 'RANGE' : 'LIST'} (k) (PARTITION rest DEFAULT) AS SELECT * FROM plain`,
      );
      for (const n of bounds)
        await db.query(`ALTER TABLE grid ADD PARTITION p${n} VALUES ${isRange ? 'LESS THAN' : 'IN'} (${spell(n)})`);
      for (const where of conditions) {
        const rows = (table) => rowsOf(db, `SELECT k FROM ${table} WHERE ${where} ORDER BY k`);
        expect(await rows('grid')).toEqual(await rows('plain'));
      }
    };
    const conditions = fc.array(condition, { minLength: 5, maxLength: 5 });
    await fc.assert(fc.asyncProperty(fc.boolean(), fc.uniqueArray(digit, { maxLength: 4 }), conditions, holds), {
      seed: 1,
      numRuns: 6,
    });
  });
});

test('system.skew shows each bucket against the mean', async () => {
  const db = await openDatabase(
    `CREATE TABLE t DISTRIBUTED BY (k) AS SELECT 7 AS k, n FROM generate_series(1, 100) AS n; DELETE FROM t WHERE n <= 10`,
    { partitions: 2 },
  );
  const sql = 'SELECT partition_name, rows, deleted_rows, cells, bytes > 0, skew FROM system.skew ORDER BY rows';
  expect(await rowsOf(db, sql)).toEqual([
    [null, 0, 0, 0, false, 0],
    [null, 90, 10, 1, true, 2],
  ]);
});
