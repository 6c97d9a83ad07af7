/** The runtime compiles some functions itself. Random expressions on extreme values hold it to their definitions. */
import { bindSql, compileScalar, formatValue, IdSource, parseValue } from '@planisphere/cascades';
import { Database } from '@planisphere/database';
import fc from 'fast-check';
import { afterAll, expect, test } from 'vitest';

const RUNS = import.meta.env.MODE === 'fuzz' ? { numRuns: 1000 } : { numRuns: 50, seed: 1 };

/** For each type, everyday values and then extreme ones, because the runtime chooses its code by a column's range. */
const COLUMNS = [
  ['s', 'SMALLINT', 'exact', ['0', '1', '-3', '7'], ['32767', '-32768']],
  ['i', 'INTEGER', 'exact', ['0', '1', '-1', '100', '46341'], ['2147483647', '-2147483648']],
  [
    'b',
    'BIGINT',
    'exact',
    ['0', '-1', '12', '4294967296'],
    ['9007199254740991', '-9007199254740993', '9223372036854775807', '-9223372036854775808'],
  ],
  [
    'd',
    'DECIMAL(15,2)',
    'exact',
    ['0', '0.05', '-2.50', '-0.04', '104949.50'],
    ['9999999999999.99', '-9999999999999.99'],
  ],
  [
    'w',
    'DECIMAL(38,6)',
    'exact',
    ['0', '0.000001', '-1.5'],
    ['9007199254.740993', '-99999999999999999999999999999999.999999'],
  ],
  ['r', 'REAL', 'float', ['0', '0.1', '-2.5'], ['NaN', '3e38', '-Infinity']],
  [
    'f',
    'DOUBLE PRECISION',
    'float',
    ['0', '0.1', '2.5', '-3.5'],
    ['-0', 'NaN', 'Infinity', '1e308', '1e-320', '9007199254740992'],
  ],
  ['x', 'TEXT', 'text', ['', 'a', 'ab', 'abab', '12'], ['a😀b', 'ｚ', 'é%', 'a_\\', 'ab'.repeat(40), '@AZ[`az{ ']],
  ['y', 'TEXT', 'text', ['a', 'b', 'a%', '%b'], ['😀', '_']],
  [
    'z',
    'TEXT',
    'numeral',
    ['0', '-12', '3.25', '-0.0', '2024-02-29'],
    ['32768', '1.005', '1.', '-', ' 7', '1e2', '999999999999999', '0.1234567890123456789', '2023-02-29', '0000-01-01'],
  ],
  ['day', 'DATE', 'date', ['1970-01-01', '2024-02-29', '1999-12-31'], ['0001-12-31 BC', '1600-03-01', '5874897-12-31']],
  [
    'moment',
    'TIMESTAMP',
    'timestamp',
    ['1969-12-31 23:59:59.5', '2024-02-29'],
    ['0001-01-01', '9999-12-31 23:59:59.999999'],
  ],
  ['recent', 'TIMESTAMP', 'recent', ['1969-12-31 23:59:59.5', '1970-01-31 13:45:07.25', '1969-12-01'], []],
  ['span', 'INTERVAL', 'interval', ['1 month', '30 days', '-1 hour'], ['100000 years']],
  ['flag', 'BOOLEAN', 'boolean', ['true', 'false'], []],
].map(([name, type, family, usual, extreme]) => ({ name, type, family, usual, extreme }));

const FAMILIES = ['exact', 'float', 'text', 'date', 'timestamp', 'interval', 'boolean'];
const COMPARISONS = ['=', '<>', '<', '<=', '>', '>=', 'IS DISTINCT FROM'];
const ARITHMETIC = ['+', '-', '*', '/'];
const LIKE_PATTERNS = ['a%', '%b', '%ab%', 'a_b', '%a%b%', '_', '%', '', '%😀%', 'é\\%', '%_b_%'];

const REGEXES = ['^(ab)+$', 'b$|^1', '^$', 'a.b', '\\yab'];

/** The ways to write each family, with `<family>` for an operand. */
const FORMS = {
  exact: [
    ...[...ARITHMETIC.slice(0, 3), '%'].map((operator) => `<exact> ${operator} <exact>`),
    ...['SMALLINT', 'INTEGER', 'BIGINT', 'DECIMAL(9,1)', 'DECIMAL(38,8)'].flatMap((type) => [
      `<exact>::${type}`,
      `<float>::${type}`,
    ]),
    ...[
      '- <exact>',
      'abs(<exact>)',
      '<exact>::BIGINT / <exact>::INTEGER',
      'i / s',
      'round(<exact>, 1)',
      'length(<text>)',
      '<date> - <date>',
      'round(<exact>)',
      'round(<exact>, -1)',
      'trunc(<exact>, 1)',
      'floor(<exact>)',
      'ceil(<exact>)',
      'strpos(<text>, <text>)',
    ],
    ...['SMALLINT', 'BIGINT', 'DECIMAL(4,2)', 'DECIMAL(38,6)'].map((type) => `z::${type}`),
    ...['hour', 'minute', 'second', 'milliseconds', 'epoch', 'dow', 'week'].map(
      (field) => `extract(${field} FROM <timestamp>)`,
    ),
    ...['year', 'month', 'day'].flatMap((field) => [
      `extract(${field} FROM <date>)`,
      `${field}(<timestamp>)`,
      `${field}(<interval>)`,
    ]),
  ],
  float: [
    ...ARITHMETIC.map((operator) => `<float> ${operator} <float>`),
    '<exact> / <exact>::DECIMAL(38,6)',
    'd / d',
    '<float> * <exact>',
    '- <float>',
    ...['abs', 'sqrt', 'ln', 'floor', 'ceil', 'trunc', 'sin', 'cos'].map((name) => `${name}(<float>)`),
    'z::FLOAT8',
    '<exact>::FLOAT8',
    '<float>::REAL',
  ],
  text: [
    '<text> || <text>',
    'substring(<text>, 2, 2)',
    'substring(<text>, s, i)',
    'substring(<text>, s)',
    ...['upper', 'lower', 'trim'].map((name) => `${name}(<text>)`),
    ...['left', 'right'].map((name) => `${name}(<text>, s)`),
    "<text> || '-' || y || x",
    'concat(<text>, d, day)',
    'replace(x, y, <text>)',
    "replace(<text>, 'ab', '')",
    "split_part(<text>, 'b', 2)",
    "split_part(<text>, 'ab', 1)",
    "lpad(<text>, 3, '0')",
    'rpad(<text>, 4)',
    "to_char(<timestamp>, 'YYYY-MM Dy')",
    "to_char(<timestamp>, 'DD am')",
    '<date>::TEXT',
    '<exact>::TEXT',
    '<text>::VARCHAR(2)',
  ],
  date: ['<date> + i', '<date> - s', '<timestamp>::DATE', 'z::DATE'],
  timestamp: [
    '<date> + <interval>',
    '<timestamp> - <interval>',
    '<date>::TIMESTAMP',
    ...['second', 'hour', 'day', 'week', 'quarter'].map((unit) => `date_trunc('${unit}', <timestamp>)`),
    "<timestamp> + INTERVAL '1 month 1 hour'",
    "<timestamp> - INTERVAL '2 days 90 minutes'",
  ],
  interval: ['<timestamp> - <timestamp>', '- <interval>'],
  boolean: [
    ...FAMILIES.flatMap((family) => [
      ...COMPARISONS.map((operator) => `<${family}> ${operator} <${family}>`),
      `<${family}> IS NULL`,
    ]),
    ...LIKE_PATTERNS.map((pattern) => `<text> LIKE '${pattern}'`),
    ...REGEXES.map((pattern) => `<text> ~ '${pattern}'`),
    ...[
      "<text> ILIKE '%aB_'",
      "<text> ~* '^AB'",
      'starts_with(<text>, y)',
      '<text> LIKE y',
      '<exact> < <float>',
      '<date> <= <timestamp>',
      'NOT <boolean>',
      '<boolean> AND flag',
      '<boolean> OR flag',
    ],
    ...[
      '<exact> IN (0, 1, 0.05, 9223372036854775807)',
      "<float> IN (0, 2.5, 'NaN')",
      "<text> IN ('a', 'ｚ')",
      "<interval> IN ('1 month', '1 day')",
    ],
  ],
};

const literal = (text, { type }) => (text === null ? 'NULL' : `'${text}'::${type}`);

function expression(family, depth) {
  const columns = COLUMNS.filter((column) => column.family === family);
  const names = fc.constantFrom(...columns.map(({ name }) => name));
  const literals = fc.constantFrom(
    ...columns.flatMap((column) => [...column.usual, ...column.extreme].map((text) => `(${literal(text, column)})`)),
  );
  if (depth === 0) return fc.oneof(names, names, literals);
  const choices = [`CASE WHEN <boolean> THEN <${family}> ELSE <${family}> END`, `coalesce(<${family}>, <${family}>)`];
  return fc.constantFrom(...FORMS[family], ...choices).chain((form) => {
    const parts = form
      .split(/<([a-z]+)>/)
      .map((part, i) => (i % 2 === 0 ? fc.constant(part) : fc.nat(depth - 1).chain((less) => expression(part, less))));
    return fc.tuple(...parts).map((texts) => `(${texts.join('')})`);
  });
}

function columnValues({ usual, extreme }) {
  const lists = [usual, [...usual, null], [...usual, ...extreme, null]];
  return fc.oneof(...lists.map((values) => fc.array(fc.constantFrom(...values), { minLength: 12, maxLength: 12 })));
}

const tables = fc
  .tuple(...COLUMNS.map(columnValues))
  .map((columns) => columns[0].map((_, row) => columns.map((values) => values[row])));
const expressions = fc.array(
  fc.constantFrom('exact', 'exact', 'boolean', ...FAMILIES).chain((family) => expression(family, 3)),
  { minLength: 1, maxLength: 12 },
);

const db = await Database.open({ threads: 1 });
afterAll(() => db.close());

/** Filler rows repeat the values under negative ids, because large tables get dictionaries and lookup tables. */
async function load(rows, copies) {
  const values = rows.map((row, id) => `(${row.map((text, i) => literal(text, COLUMNS[i]))}, ${id})`);
  await db.query(
    `DROP TABLE IF EXISTS t; CREATE TABLE t (${COLUMNS.map(({ name, type }) => `${name} ${type}`)}, id INTEGER); INSERT INTO t VALUES ${values}`,
  );
  await db.query(
    `INSERT INTO t SELECT ${COLUMNS.map(({ name }) => name)}, -copy FROM t, generate_series(1, ${copies}) AS copy`,
  );
}

/** Each row's value as text by the definitions, or undefined where they raise an error. */
function byDefinition(sql, rows) {
  const { plan, outputs } = bindSql(`SELECT ${sql} FROM t`, { catalog: db.catalog, ids: new IdSource() });
  const scalar = plan.assignments?.at(-1).value ?? outputs[0].column;
  const evaluate = compileScalar(scalar, (column) => COLUMNS.findIndex(({ name }) => name === column.name));
  const { columns } = db.catalog.table('t');
  return rows.map((row) => {
    try {
      const value = evaluate(row.map((text, i) => (text === null ? null : parseValue(text, columns[i].type))));
      return value === null ? null : formatValue(value, scalar.type);
    } catch (error) {
      if (error.code === undefined) throw error;
      return undefined;
    }
  });
}

/** Compares the rows that have a value, and returns the ids of the others. */
async function checkExpression(sql, rows) {
  const expected = byDefinition(sql, rows).map((text, id) => [String(id), text]);
  const valid = expected.filter(([, text]) => text !== undefined);
  const isValid = `id IN (${valid.map(([id]) => id)})`;
  const textOf = async (query) => (await db.query(query)).toText();
  if (valid.length > 0)
    expect(await textOf(`SELECT id, ${sql} FROM t WHERE ${isValid} ORDER BY id`), sql).toEqual(valid);
  if (valid.length === rows.length && valid.some(([, text]) => text === 't')) {
    expect(await textOf(`SELECT id, true FROM t WHERE ${sql} AND id >= 0 ORDER BY id`), sql).toEqual(
      valid.filter(([, text]) => text === 't'),
    );
  }
  return expected.filter(([, text]) => text === undefined).map(([id]) => id);
}

/** The form with each combination of columns as its operands. */
function onColumns(form) {
  const [operand, family] = /<([a-z]+)>/.exec(form) ?? [];
  if (operand === undefined) return [form];
  return COLUMNS.filter((column) => column.family === family).flatMap(({ name }) =>
    onColumns(form.replace(operand, name)),
  );
}

const EVERY_VALUE = Array.from({ length: 24 }, (_, row) =>
  COLUMNS.map(({ usual, extreme }) => [...extreme, ...usual, null][row % (extreme.length + usual.length + 1)]),
);

// Errors are compared only here, because rewrites may drop a nested operand that cannot change the result.
test('each operation on columns gives the value or the error that its definition does', async () => {
  const rows = EVERY_VALUE;
  await load(rows, 0);
  for (const sql of Object.values(FORMS).flat().flatMap(onColumns)) {
    const failingIds = await checkExpression(sql, rows);
    for (const id of failingIds.slice(0, 4)) {
      await expect(db.query(`SELECT ${sql} FROM t WHERE id = ${id}`), `${sql} in row ${id}`).rejects.toHaveProperty(
        'code',
      );
    }
  }
});

test('nested expressions give the values that their definitions do', async () => {
  const agrees = async (rows, copies, sqls) => {
    await load(rows, copies);
    for (const sql of sqls) await checkExpression(sql, rows);
  };
  await fc.assert(fc.asyncProperty(tables, fc.constantFrom(0, 400), expressions, agrees), RUNS);
});

test('operations that use tables when there are many rows agree too', async () => {
  await load(EVERY_VALUE, 400);
  const tabled = Object.values(FORMS).flatMap((forms) => forms.filter((form) => /<timestamp>|~/.test(form)));
  // The dictionary of `x` would be looked up in place of a regular expression's table.
  const operands = (form) => form.replaceAll('<timestamp>', 'recent').replaceAll('<text>', '(x || left(y, s % 2))');
  for (const sql of tabled.map(operands).flatMap(onColumns)) await checkExpression(sql, EVERY_VALUE);
});
