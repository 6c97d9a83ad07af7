import { describe, expect, test } from 'vitest';
import { Catalog } from './catalog.js';

const SCHEMA = `
  CREATE TABLE Parent (Id INTEGER PRIMARY KEY, born DATE) DISTRIBUTED BY (id);
  CREATE TABLE child (id INTEGER, parent INTEGER REFERENCES parent, CHECK (id > 0)) DISTRIBUTED REPLICATED;
  CREATE UNIQUE INDEX child_id ON child (id);
  CREATE VIEW named AS SELECT * FROM parent;
  CREATE VIEW renamed AS SELECT * FROM named;
`;

const after = (ddl) => Catalog.fromSql(SCHEMA + ddl);
const names = (catalog) => catalog.entries().map(({ definition }) => definition.name);

describe('definitions', () => {
  test('names match in any case and keep their spelling', () => {
    expect(after('').table('PARENT')).toMatchObject({
      name: 'Parent',
      columns: [
        { name: 'Id', notNull: true },
        { name: 'born', notNull: false },
      ],
      distribution: { kind: 'hashed', columns: [0] },
    });
  });

  test('constraints get names and positions', () => {
    expect(after('').table('child')).toMatchObject({
      uniqueKeys: [{ name: 'child_id', columns: [0], primary: false }],
      foreignKeys: [{ name: 'child_parent_fkey', columns: [1], referencedTable: 'Parent', referencedColumns: [0] }],
      checks: [{ name: 'child_id_check' }],
    });
  });

  test('a key that is not enforced promises nothing about NULLs', () => {
    const { columns, uniqueKeys } = after('ALTER TABLE child ADD PRIMARY KEY (parent) NOT ENFORCED').table('child');
    expect([columns[1].notNull, uniqueKeys[1].enforced]).toEqual([false, false]);
  });

  test.each([
    ['DROP TABLE child', ['Parent', 'named', 'renamed']],
    ['DROP TABLE parent CASCADE', ['child', 'child_id']],
    ['DROP VIEW named, renamed; DROP TABLE parent, child', []],
    [
      'DROP TABLE IF EXISTS absent; CREATE TABLE IF NOT EXISTS child (a TEXT); DROP VIEW named CASCADE',
      ['Parent', 'child', 'child_id'],
    ],
    [
      'CREATE OR REPLACE VIEW named AS SELECT 1 AS id, NULL::date AS born; DROP TABLE child, parent',
      ['named', 'renamed'],
    ],
  ])('%s', (ddl, expected) => {
    expect(names(after(ddl))).toEqual(expected);
  });

  test('keys go with the index or the table that they rest on', () => {
    const { uniqueKeys, foreignKeys } = after('DROP INDEX child_id; DROP TABLE parent CASCADE').table('child');
    expect([uniqueKeys, foreignKeys]).toEqual([[], []]);
  });

  test('a version does not change', () => {
    const first = after('');
    expect([first.without('child').table('child'), first.table('child').name]).toEqual([undefined, 'child']);
  });

  test('an error shows its place in the script', () => {
    expect(() => after('SELECT 1')).toThrow(/only CREATE, ALTER and DROP statements \(line 7, column 1\)/);
  });
});

describe('statistics', () => {
  test('are keyed by declared spelling', () => {
    const catalog = Catalog.fromSql(SCHEMA, { PARENT: { rows: 9, columns: { id: { distinct: 9 } } } });
    expect(catalog.statistics('parent')).toEqual({ rows: 9, columns: { Id: { distinct: 9 } } });
    expect(catalog.statistics('child')).toBeUndefined();
  });

  test('may come from a source that is asked for one table', () => {
    const asked = [];
    const catalog = after('').withStatistics(({ name }) => ({ rows: asked.push(name) }));
    expect([catalog.statistics('child'), asked]).toEqual([{ rows: 1 }, ['child']]);
  });

  const born = (column) => ({ parent: { rows: 1, columns: { born: column } } });
  test.each([
    [[], 'statistics must be an object'],
    [{ parnet: { rows: 1 } }, 'statistics.parnet is not in the schema. Did you mean "Parent"?'],
    [{ parent: { rows: 1 }, Parent: { rows: 2 } }, 'statistics.Parent is given twice'],
    [{ parent: { rows: '1' } }, 'statistics.parent.rows must be a number'],
    [{ parent: { rows: NaN } }, 'statistics.parent.rows must be a number'],
    [born({ distnct: 1 }), 'Did you mean "distinct"?'],
    [born({ nullFraction: 2 }), 'columns.born.nullFraction must be a number from 0 to 1'],
    [born({ min: 'soon' }), 'columns.born.min must be a value of type DATE'],
    [born({ min: '2001-01-01', max: '2000-01-01' }), 'born.max is less than'],
    [born({ histogram: ['2000-01-01', '2002-01-01', '2001-01-01'] }), 'histogram[2] is less than'],
    [born({ nullFraction: 0.5, mostCommon: [{ value: '2000-01-01', fraction: 0.7 }] }), 'more than 1'],
  ])('%j is refused', (statistics, message) => {
    expect(() => Catalog.fromSql(SCHEMA, statistics)).toThrow(message);
  });
});
