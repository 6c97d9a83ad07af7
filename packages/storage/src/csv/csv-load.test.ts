import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { Runtime } from '@planisphere/runtime';
import fc from 'fast-check';
import { afterAll, describe, expect, test } from 'vitest';
import { openStore } from '../../test/test-store.js';

const folder = mkdtempSync(join(tmpdir(), 'planisphere-csv-'));
const path = join(folder, 'data.csv');
const runtime = new Runtime({ threads: 2, memoryLimit: 2 ** 30 });
afterAll(async () => {
  await runtime.close();
  rmSync(folder, { recursive: true });
});

async function load(columns, content, options, storage, positions) {
  writeFileSync(path, content);
  const db = await openStore(`CREATE TABLE t (${columns})`, storage, runtime);
  try {
    await db.copy('t', path, options, positions);
    return await db.rows('t');
  } finally {
    await db.truncate();
    expect(runtime.memory.usedBytes).toBe(0);
  }
}

const PAIR = 'id INTEGER, name TEXT';

describe('the same rows come from', () => {
  test.each([
    ['a clean file', '1,a\n2,b\n', {}],
    ['no last line break', '1,a\n2,b', {}],
    ['CRLF', '1,a\r\n2,"b"\r\n', {}],
    ['CR', '1,a\r2,b\r', {}],
    ['a byte-order mark', '\ufeff"1",a\n2,b\n', {}],
    ['blank lines', '\n1,a\n\r\n  \n2,b\n\n', {}],
    ['trailing delimiters', '1|a|\n2|b|\n', { delimiter: '|' }],
    ['tabs', '1\ta\n2\tb', { delimiter: '\\t' }],
    ['another quote', "1,'a'\n'2',b", { quote: "'" }],
    ['spaces around numbers', ' 1 ,a\n+2,b', {}],
    ['any header', 'x,y\n1,a\n2,b', { header: undefined }],
    ['a header of the names, unannounced', 'ID, Name\n1,a\n2,b', {}],
    ['a title above the names', 'Report\nof May,\n\nid,name\n1,a\n2,b', { header: 'true' }],
    ['a title above the names, unannounced', 'Report,\n,\nid,name\n1,a\n2,b', {}],
    ['a line that names the separator', 'sep=;\nid;name\n1;a\n2;b', {}],
    ['names in another order', 'name,id\na,1\nb,2', {}],
    ['names that show the delimiter', '"id";"name"\n1;a\n2;b', { header: 'true' }],
    ['skipped lines', 'Report "\nx,y\n1,a\n2,b', { header: 'on', skip: '1' }],
  ])('%s', async (_, content, options) => {
    expect(await load(PAIR, content, options)).toEqual([
      [1, 'a'],
      [2, 'b'],
    ]);
  });
});

test.each([
  ['', {}, []],
  [' , ', {}, [[null, ' ']]],
  ['id,name', { header: 'true' }, []],
  [
    ',\n"",""\n',
    {},
    [
      [null, null],
      [null, ''],
    ],
  ],
  [
    'NA,NA\n,\n1,"NA"',
    { null: 'NA' },
    [
      [null, null],
      [null, ''],
      [1, 'NA'],
    ],
  ],
  [
    '1,"a ""b"",\r\nc"\n2, 5" pipe ',
    {},
    [
      [1, 'a "b",\r\nc'],
      [2, ' 5" pipe '],
    ],
  ],
  [
    '1,"a\\"b\\\\"\n2,"\\n"',
    { escape: '\\' },
    [
      [1, 'a"b\\'],
      [2, '\\n'],
    ],
  ],
  ['1,"a\n', { quote: '' }, [[1, '"a']]],
])('%j with %j', async (content, options, rows) => {
  expect(await load(PAIR, content, options)).toEqual(rows);
});

test('rows below a header are never taken for its title', async () => {
  expect(await load('a TEXT, b TEXT', 'x,y\nc,d\na,b', { header: 'true' })).toEqual([
    ['c', 'd'],
    ['a', 'b'],
  ]);
});

test('names that could be data need HEADER', async () => {
  await expect(load('a TEXT, b TEXT', 'a,b')).rejects.toThrow('add HEADER true or HEADER false');
  expect(await load('a TEXT, b TEXT', 'a,b', { header: 'false' })).toEqual([['a', 'b']]);
});

test('an error names the column that the header put there', async () => {
  await expect(load(PAIR, 'name,id\na,x')).rejects.toThrow('line 2, column 2 (id)');
});

test("a spreadsheet's empty rows are passed over when they could not be data", async () => {
  expect(await load('id INTEGER PRIMARY KEY, name TEXT', '1,a\n,\n2,\n,\r\n,')).toEqual([
    [1, 'a'],
    [2, null],
  ]);
});

test('an empty line is a NULL when there is one column', async () => {
  expect(await load('a INTEGER', '1\n\n2\n')).toEqual([[1], [null], [2]]);
});

test('columns that the file lacks take their defaults', async () => {
  expect(await load('a INTEGER, b INTEGER DEFAULT 1 + 1, c TEXT, d DATE', 'x,5', {}, {}, [2, 0])).toEqual([
    [5, 2, 'x', null],
  ]);
});

test('wide and unusual values are read as literals are', async () => {
  const columns = 'a BIGINT, b DECIMAL(5,1), c VARCHAR(2), d INTERVAL, e BYTEA, f DOUBLE PRECISION';
  expect(await load(columns, '1,1.25,éé  ,1 day,\\x00ff,1e3\n9223372036854775807,.5,😀😀,,,-inf')).toEqual([
    [1, '1.3', 'éé', '1 day', Uint8Array.of(0, 255), 1000],
    [2n ** 63n - 1n, '0.5', '😀😀', null, null, -Infinity],
  ]);
});

test('a record may be far longer than a chunk', async () => {
  const long = 'line\n1,x\n'.repeat(200_000);
  const rows = await load(PAIR, `${'1,a\n'.repeat(3)}2,"${long}"\n3,b\n`, {}, { cellRows: 30_000 });
  expect(rows.map(([id, name]) => [id, name.length])).toEqual([
    [1, 1],
    [1, 1],
    [1, 1],
    [2, long.length],
    [3, 1],
  ]);
});

describe.each([
  ['in one chunk', {}],
  ['in many chunks on the workers', { cellRows: 1, inlineWork: 0, partitions: 2 }],
])('%s, an error names the place', (_, storage) => {
  const columns = 'id SMALLINT PRIMARY KEY CHECK (id <> 13), name VARCHAR(3) NOT NULL';
  test.each([
    ['x,b', 'line 4, column 1 (id): invalid'],
    ['40000,b', 'line 4, column 1 (id): '],
    ['3,long\nx,b', 'line 4, column 2 (name): value "long" is too long'],
    ['3,', 'line 4, column 2 (name): NULL in column "name"'],
    ['13,b', 'line 4, column 1 (id): a row with (id)=(13) violates check constraint'],
    ['3,b\n1,c', 'line 5: duplicate key (id)=(1)'],
    ['3', 'line 4: expected 2 fields, but found 1'],
    ['3,b,c', 'line 4: expected 2 fields, but found 3'],
    ['3;b', "try DELIMITER ';'"],
    ['3,"b', 'line 4, column 2 (name): a quoted field is never closed'],
    ['3,"b"c', 'line 4, column 2 (name): text follows a closing quote'],
    ['3,\xe9', 'line 4: the text is not valid UTF-8'],
  ])('%j', async (bad, message) => {
    const content = Buffer.from(`1,"a\nb"\r\n2,b\n${bad}\n7,z\n8,z\n`, 'latin1');
    const error = await load(columns, content, {}, storage).catch((error) => error);
    expect(error.message).toContain(`${path}, line `);
    expect(error.message).toContain(message);
  });
});

test.each([
  ['Report\nx,y\n1,a', { header: 'true' }, 'SKIP n'],
  ['Number,Label\n1,a', {}, 'if this line is a header, add HEADER true'],
  [Buffer.from('id,name\n1,a\n', 'utf16le'), {}, "add ENCODING 'utf-16le'"],
  ['', { delimiter: '||' }, 'DELIMITER must be one ASCII character'],
  ['', { delimiter: '"' }, 'differs from its QUOTE'],
  ['', { header: 'maybe' }, 'HEADER must be true or false'],
  ['', { format: 'binary' }, 'FORMAT binary is not supported'],
  ['', { delimeter: ';' }, 'no option "delimeter"'],
])('%j with %j is refused', async (content, options, message) => {
  await expect(load(PAIR, content, options)).rejects.toThrow(message);
});

test('a glob loads each file by its own header, and an error names the file', async () => {
  const db = await openStore('CREATE TABLE t (id INTEGER PRIMARY KEY, name TEXT)');
  await expect(db.copy('t', join(folder, 'none.csv'))).rejects.toThrow('none.csv: no such file');
  writeFileSync(join(folder, 'part1.csv'), 'id,name\n1,a\n');
  writeFileSync(join(folder, 'part2.csv.gz'), gzipSync('name;id\nb;2\n'));
  writeFileSync(join(folder, 'part3.csv'), '3,c\n2,d\n');
  await expect(db.copy('t', join(folder, 'part*'))).rejects.toThrow('part3.csv, line 2: duplicate key');
  await db.copy('t', join(folder, 'part[12]*'));
  expect((await db.rows('t')).join(' ')).toBe('1,a 2,b');
});

test("the first rows show a file's spellings, and text still keeps every byte", async () => {
  const columns = 'n DECIMAL(8,2), d DATE, s TEXT';
  const rows = await load(columns, 'n;d;s\n1.234;03/04/2024; x \n0,5;25/04/2024;1,5');
  expect(rows.map(([n, , s]) => [n, s])).toEqual([
    ['1234.00', ' x '],
    ['0.50', '1,5'],
  ]);
  expect(rows[0][1]).toEqual((await load(columns, '1,2024-04-03,'))[0][1]);
  await expect(load(columns, '1,03/04/2024,')).rejects.toThrow('add DATEFORMAT');
  await expect(load(columns, '"12,50",,')).rejects.toThrow('DECIMAL_SEPARATOR');
  await expect(load(columns, '"1,234",,')).rejects.toThrow('DECIMAL_SEPARATOR');
});

test('whatever is written is read back, wherever the chunks are cut', async () => {
  const text = fc.option(
    fc.string({ unit: fc.constantFrom('a', '1', ',', '"', '\\', '\n', '\r', 'é', ' ', '\n1,a,b\n'), maxLength: 6 }),
  );
  const rows = fc.array(fc.tuple(fc.option(fc.integer()), text, text), { maxLength: 30 });
  const style = fc.tuple(
    fc.constantFrom('\n', '\r\n', '\r', '\n\n'),
    fc.constantFrom('"', '\\'),
    fc.integer({ min: 1, max: 5 }),
  );
  const property = fc.asyncProperty(rows, style, async (rows, [lineEnd, escape, cellRows]) => {
    const quoted = (value) => `"${value.replace(escape === '"' ? /"/g : /["\\]/g, (found) => escape + found)}"`;
    const field = (value) => (typeof value === 'string' && /^$|[",\r\n]/.test(value) ? quoted(value) : (value ?? ''));
    const content = rows.map((row) => row.map(field).join(',')).join(lineEnd);
    expect(await load('a INTEGER, b TEXT, c TEXT', content, { escape, header: 'false' }, { cellRows })).toEqual(rows);
  });
  await fc.assert(property, { seed: 1, numRuns: 300 });
});

test('any bytes give the same rows in one chunk as in many, or an error in both', async () => {
  const content = fc.string({
    unit: fc.constantFrom('a', ',', '"', '\n', '\r\n', 'a,b\n', '"a\n",b\n', '\xff'),
    maxLength: 12,
  });
  const outcome = (bytes, cellRows) => load('x TEXT, y TEXT', bytes, {}, { cellRows }).catch(({ code }) => code);
  const property = fc.asyncProperty(content, async (text) => {
    const whole = await outcome(Buffer.from(text, 'latin1'), 1000);
    expect(Array.isArray(whole) || whole === 'BAD_FILE').toBe(true);
    expect(await outcome(Buffer.from(text, 'latin1'), 1)).toEqual(whole);
  });
  await fc.assert(property, { seed: 1, numRuns: 300 });
});
