import { readFileSync, writeFileSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { folderWith, open, rowsOf, writeWithDuckDB } from './scratch.js';

/** As DuckDB spells it, the type that it is read as, and its text. */
const VALUES = [
  ['true', 'BOOLEAN', 't'],
  ['-5::TINYINT', 'SMALLINT', '-5'],
  ['65535::USMALLINT', 'INTEGER', '65535'],
  ['4294967295::UINTEGER', 'BIGINT', '4294967295'],
  ['-9223372036854775807', 'BIGINT', '-9223372036854775807'],
  ['18446744073709551615::UBIGINT', 'DECIMAL(20,0)', '18446744073709551615'],
  ['-1.25::DECIMAL(4,2)', 'DECIMAL(4,2)', '-1.25'],
  ['-123456789012345678901234567.891::DECIMAL(38,3)', 'DECIMAL(38,3)', '-123456789012345678901234567.891'],
  ['0.5::FLOAT', 'REAL', '0.5'],
  ["'NaN'::DOUBLE", 'DOUBLE', 'NaN'],
  ["'né'", 'TEXT', 'né'],
  ["'\\xFF'::BLOB", 'BYTEA', '\\xff'],
  ["'00112233-4455-6677-8899-aabbccddeeff'::UUID", 'TEXT', '00112233-4455-6677-8899-aabbccddeeff'],
  ["DATE '1899-12-31'", 'DATE', '1899-12-31'],
  ["TIME '01:02:03.5'", 'TIME', '01:02:03.5'],
  ["TIMESTAMP '9999-12-31 23:59:59.999999'", 'TIMESTAMP', '9999-12-31 23:59:59.999999'],
  ["'1969-12-31 23:59:59.123'::TIMESTAMP_MS", 'TIMESTAMP', '1969-12-31 23:59:59.123'],
  ["'2024-05-06 07:08:09.123456789'::TIMESTAMP_NS", 'TIMESTAMP', '2024-05-06 07:08:09.123456'],
  ["INTERVAL '1 month 2 days 3 seconds'", 'INTERVAL', '1 mon 2 days 00:00:03'],
  ['[[1, NULL], [], NULL]', 'TEXT', '[[1,null],[],null]'],
  ["{'a': [{'b': 'x\"'}], 'c': NULL::DATE}", 'TEXT', '{"a":[{"b":"x\\""}],"c":null}'],
  ['MAP {1: 1.50, 2: NULL}', 'TEXT', '{"1":1.50,"2":null}'],
];

const ALL_TYPES = `SELECT ${VALUES.map(([sql], i) => `CASE WHEN n % 3 <> 1 THEN ${sql} END AS c${i}`)} FROM range(300) t(n)`;

test('every type, in each codec and both sets of encodings', async () => {
  const folder = folderWith();
  const ways = [
    ...['uncompressed', 'snappy', 'gzip', 'zstd', 'brotli', 'lz4_raw'].map((codec) => `COMPRESSION ${codec}`),
    'DICTIONARY_SIZE_LIMIT 0',
    'DICTIONARY_SIZE_LIMIT 0, PARQUET_VERSION v2',
  ];
  await writeWithDuckDB(ways.map((way, i) => `COPY (${ALL_TYPES}) TO '${folder}/${i}.parquet' (${way})`).join(';'));
  const db = await open({ inlineWork: 0, fileCache: 0 });
  const result = await db.query(`SELECT * FROM '${folder}'`);
  expect(result.columns.map(({ type }) => String(type))).toEqual(VALUES.map(([, type]) => type));
  const row = (n: number) => VALUES.map(([, , text]) => (n % 3 === 1 ? null : text));
  expect(result.toText()).toEqual(Array.from({ length: 300 * ways.length }, (_, n) => row(n)));
});

test('a file whose statistics lie is refused, and can be read without them', async () => {
  const file = `${folderWith()}/x.parquet`;
  await writeWithDuckDB(`COPY (SELECT n::INTEGER AS n FROM range(77778) t(n)) TO '${file}'`);
  const bytes = readFileSync(file);
  const greatest = Buffer.from(Int32Array.of(77777).buffer);
  const footer = bytes.length - 8 - bytes.readUInt32LE(bytes.length - 8);
  for (let at = bytes.indexOf(greatest, footer); at >= 0; at = bytes.indexOf(greatest, at + 1))
    bytes.writeInt32LE(9, at);
  writeFileSync(file, bytes);
  const db = await open();
  await expect(db.query(`SELECT n, count(*) FROM '${file}' GROUP BY n`)).rejects.toThrow(
    /x\.parquet, column "n".*statistics => false/,
  );
  expect(await rowsOf(db, `SELECT max(n) FROM read_parquet('${file}', statistics => false)`)).toEqual([[77777]]);
});

test('a damaged file gives all of its rows or an error that names it', async () => {
  const folder = folderWith();
  const ways = [
    'COMPRESSION snappy',
    'COMPRESSION uncompressed',
    'COMPRESSION uncompressed, DICTIONARY_SIZE_LIMIT 0, PARQUET_VERSION v2',
  ];
  const rows = "SELECT n, 'text ' || n % 9 AS t, nullif(n % 4, 0) / 2 AS d, [n, NULL] AS l FROM range(200) t(n)";
  await writeWithDuckDB(ways.map((way, i) => `COPY (${rows}) TO '${folder}/${i}.parquet' (${way})`).join(';'));
  const originals = ways.map((_, i) => readFileSync(`${folder}/${i}.parquet`));
  const db = await open({ learning: false });
  let count = 0;
  const damage = fc.record({
    original: fc.constantFrom(...originals),
    at: fc.nat(),
    byte: fc.nat(255),
    cuts: fc.nat(9),
  });
  const survives = fc.asyncProperty(fc.noBias(damage), async ({ original, at, byte, cuts }) => {
    const [file, bytes] = [`${folder}/damaged-${count++}.parquet`, Buffer.from(original)];
    bytes[at % bytes.length] = byte;
    writeFileSync(file, cuts === 0 ? bytes.subarray(0, at % bytes.length) : bytes);
    await db.query(`SELECT * FROM '${file}'`).then(
      (result) => expect(result.rowCount).toBe(200),
      (error) =>
        expect([error.code, error.message]).toEqual([
          expect.not.stringMatching('INTERNAL'),
          expect.stringContaining(file),
        ]),
    );
  });
  await fc.assert(survives, { seed: 8, numRuns: 400 });
});

test('a value that has no equal here is refused, and the other columns stay readable', async () => {
  const file = `'${folderWith()}/x.parquet'`;
  await writeWithDuckDB(
    `COPY (SELECT 1 AS n, 'infinity'::DATE AS d, '-infinity'::TIMESTAMP AS t, [1]::VARIANT AS v) TO ${file}`,
  );
  const db = await open();
  expect(await rowsOf(db, `SELECT n FROM ${file}`)).toEqual([[1]]);
  for (const column of ['d', 't'])
    await expect(db.query(`SELECT ${column} FROM ${file}`)).rejects.toThrow('out of range');
  await expect(db.query(`SELECT v FROM ${file}`)).rejects.toThrow('VARIANT is not supported');
});
