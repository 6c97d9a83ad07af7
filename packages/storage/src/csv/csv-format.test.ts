import { gzipSync } from 'node:zlib';
import { BIGINT, TEXT } from '@planisphere/cascades';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { textFileReader } from '../../test/read-format.js';
import { csvFormat } from './csv-format.js';

const read = textFileReader(csvFormat, 'data.csv');
const CLEAN = 'id,name,day,amount\n1,"Zoë, Jr",2024-03-04,1234.5\n2,Bo,2024-03-25,-0.25\n';
const utf16 = (text) => Buffer.from(`\ufeff${text}`, 'utf16le');

describe("the clean file's result comes from", () => {
  test.each([
    ['itself', CLEAN],
    ['a byte-order mark', `\ufeff${CLEAN}`],
    ['UTF-16', utf16(CLEAN)],
    ['big-endian UTF-16', utf16(CLEAN).swap16()],
    ['a stated encoding', Buffer.from(CLEAN, 'latin1'), { encoding: 'windows-1252' }],
    ['gzip', gzipSync(CLEAN)],
    ['gzip of two members', Buffer.concat([gzipSync(CLEAN.slice(0, 30)), gzipSync(CLEAN.slice(30))])],
    ['gzipped UTF-16', gzipSync(utf16(CLEAN))],
    ['CRLF', CLEAN.replaceAll('\n', '\r\n')],
    ['CR', CLEAN.replaceAll('\n', '\r')],
    ['empty rows', `\n${CLEAN.replaceAll('\n', '\n,,,\n \n')}`],
    ['a title', `Sales\n${CLEAN}`],
    ['a title with commas', `Sales, north, 2024\n\n${CLEAN}`],
    ['a padded title', `Sales,,,\n,,,\n${CLEAN}`],
    ['details of the export', `Exported,2024-05-01,,\nBy,Ann,,\n${CLEAN}`],
    ['comments', `# By Ann, for Bo, in May, 2024\n# Draft\n${CLEAN}`],
    ['no-break spaces', CLEAN.replace('1,', '\u00a01\u00a0,')],
    ['names of groups', `Who,,What,\n${CLEAN}`],
    ['skipped lines', `"\n${CLEAN}`, { skip: '1' }],
    ['trailing delimiters', CLEAN.replaceAll('\n', ',,\n')],
    ['a trailing delimiter in the header', CLEAN.replace('\n', ',\n')],
    ['a trailing delimiter in the rows', CLEAN.replaceAll('5\n', '5,\n')],
    ['stray spaces', 'id , name, day ,amount \n 1, "Zoë, Jr" , 2024-03-04, 1234.5\n2 , Bo\t,2024-03-25 ,-0.25 \n'],
    [
      'quotes everywhere',
      '"id","name","day","amount"\n"1","Zoë, Jr","2024-03-04","1234.5"\n"2","Bo","2024-03-25","-0.25"',
    ],
    ['tabs', 'id\tname\tday\tamount\n1\tZoë, Jr\t2024/03/04\t1,234.5\n2\tBo\t2024/03/25\t−0.25\n'],
    ['German habits', 'id;name;day;amount\n1;Zoë, Jr;04.03.2024;1.234,5\n2;Bo;25.03.2024;-0,25\n'],
    ['French habits', 'id;name;day;amount\n1;Zoë, Jr;04/03/2024;1\u202f234,5\n2;Bo;25/03/2024;-0,25\n'],
    ['American habits', 'id,name,day,amount\n1,"Zoë, Jr",3/4/2024,"1,234.50"\n2,Bo,3/25/2024,-.25\n'],
    ['a sep line', 'sep=^\nid^name^day^amount\n1^Zoë, Jr^4 Mar 2024^1.2345e3\n2^Bo^March 25, 2024^-0.25\n'],
    ['short years', CLEAN.replace(/20(24)-(03)-(\d\d)/g, '$3/$2/$1'), { dateformat: '%d/%m/%y' }],
  ])('%s', async (_, content, options = {}) => {
    expect(await read(content, options)).toMatchObject({
      columns: ['id BIGINT', 'name TEXT', 'day DATE', 'amount DOUBLE'],
      rows: [
        ['1', 'Zoë, Jr', '2024-03-04', '1234.5'],
        ['2', 'Bo', '2024-03-25', '-0.25'],
      ],
    });
  });
});

test.each([
  [['007', '12'], 'TEXT'],
  [['+4915112345678'], 'TEXT'],
  [['0', '-9223372036854775808', '9007199254740993'], 'BIGINT'],
  [['1', '9223372036854775808'], 'DECIMAL(38,0)'],
  [['1', '1'.repeat(39)], 'TEXT'],
  [['0.30000000000000004', '1e-07', 'NaN', '1'], 'DOUBLE'],
  [['99999999999999.99', '0.10'], 'DECIMAL(38,2)'],
  [['9007199254740993.0', '0.5'], 'DECIMAL(38,1)'],
  [['9007199254740993', '1e3'], 'TEXT'],
  [['1e999'], 'TEXT'],
  [['F', 'F'], 'TEXT'],
  [['1', 'n/a'], 'TEXT'],
  [['192.168.100.200'], 'TEXT'],
  [['555 123 456'], 'TEXT'],
  [['2024-02-30'], 'TEXT'],
  [['25/03/2024', '03/25/2024'], 'TEXT'],
  [['20240304'], 'BIGINT'],
  [['10:30:00'], 'TIME'],
])('%j is kept, as %s', async (values, type) => {
  const { columns, rows } = await read(`x\n${values.join('\n')}`);
  expect(columns).toEqual([`x ${type}`]);
  expect(rows.flat()).toEqual(values);
});

test.each([
  ['x\nTRUE\nfalse', ['x BOOLEAN'], [['t'], ['f']]],
  ['x\n2024-03-04\n2024-03-04T10:30', ['x TIMESTAMP'], [['2024-03-04 00:00:00'], ['2024-03-04 10:30:00']]],
  ['x\n3/25/2024 1:05 PM', ['x TIMESTAMP'], [['2024-03-25 13:05:00']]],
  ['x\n2024-03-04 10:30:00+05:30', ['x TIMESTAMPTZ'], [['2024-03-04 05:00:00+00']]],
  ['a,b\n03/04/2024,25/04/2024', ['a DATE', 'b DATE'], [['2024-04-03', '2024-04-25']]],
  ['a;b\n1.234;0,5', ['a BIGINT', 'b DOUBLE'], [['1234', '0.5']]],
  ['a,b\n"1,2",1.234', ['a TEXT', 'b DOUBLE'], [['1,2', '1.234']]],
  ['1,5;2,5', ['column1 DOUBLE', 'column2 DOUBLE'], [['1.5', '2.5']]],
  ['1|x|\n', ['column1 BIGINT', 'column2 TEXT'], [['1', 'x']]],
  [',a,A,a_2\n1,2,3,4', ['column1 BIGINT', 'a BIGINT', 'A_3 BIGINT', 'a_2 BIGINT'], [['1', '2', '3', '4']]],
  ['land,2023,2024\nx,5,', ['land TEXT', '2023 BIGINT', '2024 TEXT'], [['x', '5', null]]],
  [
    'item,n\n\nfig,some\npear,3',
    ['item TEXT', 'n TEXT'],
    [
      ['fig', 'some'],
      ['pear', '3'],
    ],
  ],
  ['Made,2024-05-01\n\nid,n\n1,2', ['id BIGINT', 'n BIGINT'], [['1', '2']]],
  ['land,2024-01-31\nx,5', ['land TEXT', '2024-01-31 BIGINT'], [['x', '5']]],
  ['"a","b"\n"x",""', ['a TEXT', 'b TEXT'], [['x', null]]],
  ['a,b\n', ['a TEXT', 'b TEXT'], []],
  [
    'a,b\n" x ",""\n,y',
    ['a TEXT', 'b TEXT'],
    [
      [' x ', ''],
      [null, 'y'],
    ],
  ],
  ['a,b\n1,"say \\"hi\\""', ['a BIGINT', 'b TEXT'], [['1', 'say "hi"']]],
  [
    'a,b\nx,\n\nu,v',
    ['a TEXT', 'b TEXT'],
    [
      ['x', null],
      ['u', 'v'],
    ],
  ],
  [
    'a,b\n\nNA,NA\n1,2',
    ['a TEXT', 'b TEXT'],
    [
      ['NA', 'NA'],
      ['1', '2'],
    ],
  ],
  ['tags\na\nb;c\nd', ['tags TEXT'], [['a'], ['b;c'], ['d']]],
])('%j', async (content, columns, rows) => {
  expect(await read(content)).toMatchObject({ columns, rows });
});

test.each([
  ['x\n03/04/2024', { dateformat: '%m/%d/%Y' }, [['2024-03-04']]],
  ['x;y\n1.234;', { decimal_separator: ',' }, [['1234', null]]],
  ['x\nNA\n1', { nullstr: 'NA' }, [[null], ['1']]],
  ['x\n\n1', { keep_empty_rows: 'true' }, [[null], ['1']]],
  ['x\n1.50', { all_varchar: 'true' }, [['1.50']]],
  ['', {}, []],
  ['x\ny', { header: 'false' }, [['x'], ['y']]],
  [Buffer.from('x\n\x80', 'latin1'), { encoding: 'windows-1252' }, [['€']]],
])('%j with %j', async (content, options, rows) => {
  expect((await read(content, options)).rows).toEqual(rows);
});

test.each([
  ['x\n01/01/2024\n03/04/2024', /line 3, column 1 \(x\): either the day or the month.*DATEFORMAT '%d\/%m\/%Y'/],
  ['x,y\n"1,234",5', /line 2, column 1 \(x\).*DECIMAL_SEPARATOR/],
  ['x;y\n1.234;5', /line 2, column 1 \(x\).*DECIMAL_SEPARATOR/],
  [Buffer.from(CLEAN, 'latin1'), /line 2: the text is not valid UTF-8.*ENCODING/],
  [utf16(CLEAN).subarray(0, -1), /not valid utf-16le/],
  [CLEAN.slice(0, -8), /data.csv, line 3: expected 4 fields, but found 3/],
  ['a,b\nx,y,z\nu,v,w', /line 2: expected 2 fields, but found 3/],
  [`${CLEAN}3,"Cy`, /line 4, column 2 \(name\): a quoted field is never closed/],
  [gzipSync(CLEAN).subarray(0, -6), /data.csv, near byte \d+: the gzip data is truncated/],
  [','.repeat(5000) + 'x', /more than 4096 fields/],
])('bad file %# is refused', async (content, message) => {
  await expect(read(content)).rejects.toThrow(message);
});

test.each([
  ['name,\nann,x\nbob,y', 1],
  ['name,,\nann,x,u\nbob,y,v', 1],
  ['name,\nann,\nbob,y\ncy,z', 2],
  ['name,town,\n\nann,x,u\nbob,y,v', 2],
  ['name,\r\r\nann,x\r\r\nbob,y\r\r\n', 2],
  ['code\nx\n\ny\n3', 3],
  ['tags\nred;blue\ngreen;red\nblue;black', 1],
])('in %j a title cannot be told from a header until SKIP is given', async (content, skip) => {
  const lines = content.split(/\r\n?|\n/);
  const rowsBelow = (header) => lines.slice(header + 1).filter(Boolean);
  await expect(read(content)).rejects.toThrow(new RegExp(`line ${skip + 1}: .*SKIP ${skip} .*SKIP 0`));
  for (const header of [0, skip]) {
    const { rows } = await read(content, { skip: `${header}` });
    expect(rows.map((row) => row.join())).toEqual(
      rowsBelow(header).map((line) => (header > 0 ? line.replace(';', ',') : line)),
    );
  }
});

test.each([
  ['People\nname,town\nann,x', [['ann', 'x']]],
  [',name\n0,ann', [['0', 'ann']]],
  ['People\nname;age\nann;3', [['ann', '3']]],
  ['People,\n,\nname,town\nann,x', [['ann', 'x']]],
  ['code\r\r\nx\r\r\n1\r\r\n', [['x'], ['1']]],
  [
    '1,\n2,\n3,4',
    [
      ['1', null],
      ['2', null],
      ['3', '4'],
    ],
  ],
])('%j loses no row to a title', async (content, rows) => {
  expect((await read(content)).rows).toEqual(rows);
});

test.each(['ann,x,\nbob,y,2', 'ann,NA\nbob,2'])('in %j a header cannot be told from a row', async (content) => {
  await expect(read(content)).rejects.toThrow(/line 1: .*HEADER true or HEADER false/);
  expect((await read(content, { header: 'false' })).rows).toHaveLength(2);
  expect((await read(content, { header: 'true' })).rows).toHaveLength(1);
});

test('a split knows the ranges of integers and dates, and the NULLs that no type changes', async () => {
  const { splits } = await read('a,b,c,d\n-5,02/01/1970,"",x\n7,25/01/1970,1,\n,,2,y');
  expect(splits[0].columns).toEqual([
    { min: -5, max: 7, nullCount: 1 },
    { min: 1, max: 24, nullCount: 1 },
    { min: 1, max: 2 },
    {},
  ]);
});

test.each([
  ['123456789', '-999999999999999', { min: -999999999999999, max: 123456789 }],
  ['5000000000', '5000000001', { min: 5000000000, max: 5000000001 }],
  ['1', '9007199254740993', {}],
  ['1', 'x23456789', {}],
  ['1', '12345678x', {}],
])('the range of %s and %s is known if a double keeps both', async (a, b, range) => {
  const [{ min, max }] = (await read(`x\n${a}\n${b}`)).splits[0].columns;
  expect({ min, max }).toEqual(range);
});

test('declared columns keep every byte, and are found by name or else by position', async () => {
  const declared = [
    { name: 'id', type: BIGINT },
    { name: 'code', type: TEXT },
  ];
  expect((await read('CODE;other;id\n 1.50;x;007', {}, declared)).rows).toEqual([[' 1.50', 'x', '7']]);
  expect((await read('007; 1.50', {}, declared)).rows).toEqual([['7', ' 1.50']]);
  await expect(read('1,a\nx,b', {}, declared)).rejects.toThrow('line 2, column 1 (id): invalid input');
});

test.each([
  ['as it is', (text) => text],
  ['gzipped', (text) => gzipSync(text, { level: 1 })],
])('a late value widens its column in a large file %s', async (_, save) => {
  const rows = Array.from({ length: 70_000 }, (_, n) => [
    `${n}`,
    `${n}`,
    n < 3000 ? 'plain text' : `${n},1,a\n2,3,b\n`,
  ]);
  rows.push(['0.5', 'x', 'end']);
  const found = await read(save(`a,b,c\n${rows.map(([a, b, c]) => `${a},${b},"${c}"\n`).join('')}`));
  expect(found.columns).toEqual(['a DOUBLE', 'b TEXT', 'c TEXT']);
  expect(found.rows.join('|')).toBe(rows.join('|'));
});

test('a damaged file gives rows or an error that names it', async () => {
  const seeds = [CLEAN, 'T\n\na;b;c\n1,5;"x""\ny";03.04.2024 10:00\n2.000,5;;25.04.2024\n'].map((text) =>
    Buffer.from(text),
  );
  const edit = fc.tuple(
    fc.nat(),
    fc.nat(3),
    fc.array(fc.constantFrom(...Buffer.from('\0\xff",;\r\n .-/:e09', 'latin1')), { maxLength: 3 }),
  );
  const files = fc.constantFrom(...seeds, gzipSync(CLEAN), utf16(CLEAN));
  const property = fc.asyncProperty(files, fc.array(edit, { maxLength: 4 }), async (seed, edits) => {
    const bytes = [...seed];
    for (const [at, removed, added] of edits) bytes.splice(at % bytes.length, removed, ...added);
    const error = await read(Buffer.from(bytes)).then(
      () => undefined,
      (error) => error,
    );
    if (!error) return;
    expect(error.message).toContain('data.csv');
    // An inferred type fits every value, so only an open choice can fail once the syntax is good.
    if (error.code !== 'BAD_FILE') expect(error.message).toMatch(/DATEFORMAT|could set apart/);
  });
  await fc.assert(property, { seed: 1, numRuns: 250 });
});
