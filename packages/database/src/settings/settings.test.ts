import { totalmem } from 'node:os';
import { expect, test } from 'vitest';
import { openDatabase, rowsOf } from '../../test/open-database.js';
import { Database, parseByteSize } from '../index.js';

test.each([
  [{ threads: 0 }, 'threads must be a whole number from 1 to 256, but is 0'],
  [{ partitions: 1.5 }, 'partitions must be a whole number from 1 to 1024'],
  [{ partitions: '4' }, "but is '4'"],
  [{ memoryLimit: 256 }, 'at least 1 MB'],
  [{ cellRows: NaN }, 'cellRows must be'],
  [{ costModel: 'cheap' }, 'costModel must be a function or one of'],
  [{ disabledRules: 'all' }, 'disabledRules must be'],
  [{ thread: 2 }, 'did you mean "threads"'],
  ['data.db', 'options must be an object'],
])('%j is refused', async (options, message) => {
  await expect(Database.open(options)).rejects.toMatchObject({
    code: 'INVALID_ARGUMENT',
    message: expect.stringContaining(message),
  });
});

test('undefined options have their defaults', async () => {
  const { settings } = await openDatabase('', { partitions: undefined, memoryLimit: undefined });
  expect(settings.partitions).toBe(1);
  expect(settings.memoryLimit).toBeLessThan(totalmem());
});

test.each([
  ['1000', 1000],
  ['2kb', 2048],
  [' 1.5 GiB', 1.5 * 2 ** 30],
  ['256M', 2 ** 28],
])('%j is %i bytes', (text, bytes) => {
  expect(parseByteSize(text)).toBe(bytes);
});

test.each([
  ['SET threads = 1; SHOW threads', '1'],
  ['SET threads = 1; RESET threads; SHOW threads', '2'],
  ["SET memoryLimit TO '64MB'; SHOW memory_limit", '67108864'],
  ["SET TIME ZONE 'Etc/UTC'; SHOW TIME ZONE", 'UTC'],
  ['SET cost_model = cout; SHOW cost_model', 'cout'],
  ["SET budget = 'Infinity'; SHOW budget", 'Infinity'],
  ['SET budget = 5; SET budget = DEFAULT; SHOW budget', 'default'],
])('%s', async (sql, shown) => {
  expect(await rowsOf(await openDatabase(), sql)).toEqual([[shown]]);
});

test.each([
  ['SET threads = many', 'threads must be a whole number'],
  ['SET memory_limit = lots', 'not a size'],
  ["SET TIME ZONE 'Europe/Oslo'", 'it is always UTC'],
  ['SET search_path = shop', 'it is always public'],
  ['SET partitions = 2', 'can only be given to Database.open'],
  ['SHOW memory_limt', 'Did you mean "memory_limit"?'],
])('%s is refused, and changes nothing', async (sql, message) => {
  const db = await openDatabase();
  const before = await rowsOf(db, 'SHOW ALL');
  await expect(db.query(sql)).rejects.toThrow(message);
  expect(await rowsOf(db, 'SHOW ALL')).toEqual(before);
});

test('a new memory limit applies to the next statement', async () => {
  const [db, large] = [
    await openDatabase("SET memory_limit = '1MB'"),
    'CREATE TABLE t AS SELECT * FROM generate_series(1, 500000)',
  ];
  await expect(db.query(large)).rejects.toMatchObject({ code: 'OUT_OF_MEMORY' });
  expect((await db.query(`RESET memory_limit; ${large}`)).rowCount).toBe(500_000);
});
