import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { textFileReader } from '../../test/read-format.js';
import { jsonFormat } from './json-format.js';

const read = textFileReader(jsonFormat, 'data.json');
const OBJECTS = [
  { id: 1, name: 'Zoë "Z"\n', tags: ['a b', { c: null }] },
  { day: '2024-03-04', id: 2.5, name: null, paid: true },
];
const asLines = (objects) => objects.map((object) => `${JSON.stringify(object)}\n`).join('');

test.each([
  ['lines', asLines(OBJECTS)],
  ['an array', JSON.stringify(OBJECTS)],
  ['an indented array', JSON.stringify(OBJECTS, null, '\t')],
  ['indented objects', OBJECTS.map((object) => JSON.stringify(object, null, 2)).join('')],
  ['a mark, blank lines and CRLF', `\ufeff\n${asLines(OBJECTS).replaceAll('\n', '\r\n\r\n')}`],
  ['escapes', asLines(OBJECTS).replace('ë', '\\u00eb').replace('"id"', '"\\u0069d"')],
  ['gzip', gzipSync(JSON.stringify(OBJECTS))],
  ['UTF-16', Buffer.from(`\ufeff${asLines(OBJECTS)}`, 'utf16le')],
])('the same table comes from %s', async (_, content) => {
  expect(await read(content)).toMatchObject({
    columns: ['id DOUBLE', 'name TEXT', 'tags TEXT', 'day DATE', 'paid BOOLEAN'],
    rows: [
      ['1', 'Zoë "Z"\n', '["a b",{"c":null}]', null, null],
      ['2.5', null, null, '2024-03-04', 't'],
    ],
  });
});

test.each([
  ['{"a":9007199254740993}', ['a BIGINT'], [['9007199254740993']]],
  ['{"a":0.12345678901234567891}', ['a DECIMAL(38,20)'], [['0.12345678901234567891']]],
  ['{"a":[1.10, 12345678901234567890]}', ['a TEXT'], [['[1.10,12345678901234567890]']]],
  ['{"a":"12","b":"true","c":" "}', ['a TEXT', 'b TEXT', 'c TEXT'], [['12', 'true', ' ']]],
  ['{"a":1.50}{}{"a":"x"}', ['a TEXT'], [['1.50'], [null], ['x']]],
  ['{"a":1,"A":2,"":3,"a":NaN}', ['a DOUBLE', 'A_2 BIGINT', 'column3 BIGINT'], [['NaN', '2', '3']]],
  [' [ ] ', [], []],
])('%s', async (content, columns, rows) => {
  expect(await read(content)).toMatchObject({ columns, rows });
});

test.each([
  ['[{"a":1},\n{"a":2}', 'line 2: expected a comma or a closing bracket, but the file ends'],
  ['[{"a":1},', 'the file ends'],
  ['[', 'line 1: expected an object'],
  ['[{"a":1}] x', 'expected nothing after the array'],
  ['{"a":1}\n{"a":01}', 'line 2: expected a comma or a closing brace, but found "1}"'],
  ['{"a":"\\x"}', 'expected an escape'],
  ['{a:1}', 'a key in double quotes'],
  ['[1]', 'expected an object'],
  [`{"a":${'['.repeat(100_000)}`, 'line 1, byte 100005: expected a value'],
  [asLines(Array.from({ length: 5000 }, (_, n) => ({ [n]: n }))), 'more than 4096 different keys'],
])('bad file %# is refused', async (content, message) => {
  await expect(read(content)).rejects.toThrow(message);
});

test.each([
  ['lines', asLines],
  ['an array', (objects) => JSON.stringify(objects).replaceAll('},{"id"', '},\n{"id"')],
])('a late key and a late value count in a large file of %s', async (_, save) => {
  const objects = Array.from({ length: 70_000 }, (_, id) => ({ id, parts: [{ n: id }, { n: '{' }] }));
  const { columns, rows, splits } = await read(save([...objects, { id: 'x', late: 1 }]));
  expect(splits.length).toBeGreaterThan(1);
  expect(columns).toEqual(['id TEXT', 'parts TEXT', 'late BIGINT']);
  const expected = objects.map(({ id, parts }) => [id, JSON.stringify(parts), null]);
  expect(rows.join('|')).toBe([...expected, ['x', null, 1]].join('|'));
});

test('a damaged array is read exactly when JSON.parse finds objects in it', async () => {
  const edit = fc.tuple(
    fc.nat(),
    fc.nat(2),
    fc.string({ unit: fc.constantFrom(...'"\\,:{}[] \n-.e01u'), maxLength: 2 }),
  );
  const countObjects = (text) => {
    try {
      const values = JSON.parse(text);
      return values.every((value) => value?.constructor === Object) ? values.length : 'BAD_FILE';
    } catch {
      return 'BAD_FILE';
    }
  };
  const property = fc.asyncProperty(fc.array(edit, { maxLength: 3 }), async (edits) => {
    const characters = [...JSON.stringify(OBJECTS)];
    for (const [at, removed, added] of edits) characters.splice(1 + (at % characters.length), removed, added);
    const text = characters.join('');
    expect(
      await read(text).then(
        ({ rows }) => rows.length,
        ({ code }) => code,
      ),
    ).toBe(countObjects(text));
  });
  await fc.assert(property, { seed: 1, numRuns: 250 });
});
