import fc from 'fast-check';
import { parse as parseAsPostgres } from 'libpg-query';
import { expect, test } from 'vitest';
import { parse, parseExpression, PlanisphereError, print } from './index.js';
import { BINARY_PRECEDENCE, UNARY_PRECEDENCE } from './precedence.js';
import { PLAIN_KEYWORDS, RESERVED_KEYWORDS, UNRESERVED_KEYWORDS } from './tokens/keywords.js';
import { SYMBOLS } from './tokens/vocabulary.js';

const RUNS = import.meta.env.MODE === 'fuzz' ? { numRuns: 20_000 } : { numRuns: 500, seed: 1 };
const KEYWORDS = [...RESERVED_KEYWORDS, ...UNRESERVED_KEYWORDS];

const without = (pattern, tree) =>
  JSON.parse(JSON.stringify(tree, (key, value) => (pattern.test(key) ? undefined : value)));
const withoutSpans = (tree) => without(/^span$/, tree);

const oneOf = fc.constantFrom;
const maybe = (arbitrary) => fc.option(arbitrary, { nil: undefined, freq: 2 });
const some = (arbitrary, minLength = 0) => fc.array(arbitrary, { minLength, maxLength: minLength + 2 });
const node = (kind, fields = {}) => fc.record({ kind: fc.constant(kind), ...fields });

const name = fc.record({
  text: fc.oneof(
    oneOf('a', 'b', 'date'),
    oneOf(...KEYWORDS),
    fc.string({ minLength: 1, unit: 'grapheme', maxLength: 3 }),
  ),
});
const path = fc.record({ qualifiers: some(name), name });
const alias = fc.record({ name, columns: some(name) });
const negated = fc.boolean();
const type = fc.record({
  name: oneOf('int', 'time', 'timestamptz', 'double', 'my type'),
  modifiers: some(fc.nat(9)),
  array: fc.boolean(),
});

const fileOptions = fc.array(
  fc.record({ name: oneOf('format', 'null', 'header'), value: oneOf('csv', 'file', "it's") }),
  { maxLength: 2 },
);

const trees = fc.letrec((tie) => {
  const [expression, query, body, from] = ['expression', 'query', 'body', 'from'].map(tie);
  const recursive = (leaf, ...branches) =>
    fc.oneof({ maxDepth: 3, depthIdentifier: 'tree', withCrossShrink: true }, leaf, ...branches);
  const orderItem = fc.record({ expression, descending: fc.boolean(), nulls: maybe(oneOf('first', 'last')) });
  const bound = fc.oneof(node('currentRow'), node('unboundedPreceding'), node('following', { offset: expression }));
  const frame = fc.record({
    unit: oneOf('rows', 'range', 'groups'),
    start: bound,
    end: bound,
    exclude: maybe(oneOf('ties', 'current row')),
  });
  const window = fc.record({
    base: maybe(name),
    partitionBy: some(expression),
    orderBy: some(orderItem),
    frame: maybe(frame),
  });
  const quantified = {
    operator: oneOf('=', '<', 'not like', '~'),
    quantifier: oneOf('any', 'all'),
    operand: expression,
  };
  const notSubquery = expression.filter(({ kind }) => kind !== 'subquery');
  const join = { left: from, right: from, alias: maybe(alias) };
  const select = node('select', {
    distinct: fc.boolean(),
    distinctOn: fc.constant([]),
    items: some(fc.record({ expression, alias: maybe(name) }), 1),
    from: some(from),
    where: maybe(expression),
    groupBy: maybe(
      fc.record({
        distinct: fc.boolean(),
        elements: some(fc.oneof(expression, node('cube', { items: some(expression, 1) })), 1),
      }),
    ),
    having: maybe(expression),
    windows: some(fc.record({ name, specification: window })),
  });
  return {
    expression: recursive(
      fc.oneof(
        node('null'),
        node('number', { text: oneOf('0', '-1', '2.50', '1e3') }),
        node('string', { value: fc.string({ unit: 'grapheme' }) }),
        node('column', { qualifiers: some(name), name }),
      ),
      node('unary', { operator: oneOf(...Object.keys(UNARY_PRECEDENCE)), operand: expression }),
      {
        weight: 4,
        arbitrary: node('binary', {
          operator: oneOf(...Object.keys(BINARY_PRECEDENCE)),
          left: expression,
          right: expression,
        }),
      },
      node('logical', { operator: oneOf('and', 'or'), operands: some(expression, 2) }),
      node('is', { operand: expression, negated, test: oneOf('null', 'true', 'unknown') }),
      node('between', { operand: expression, negated, symmetric: fc.boolean(), low: expression, high: expression }),
      node('like', {
        operator: oneOf('like', 'ilike', 'similar to'),
        operand: expression,
        negated,
        pattern: expression,
        escape: maybe(expression),
      }),
      node('inList', { operand: expression, negated, items: some(notSubquery, 1) }),
      node('inQuery', { operand: expression, negated, query }),
      node('quantifiedQuery', { ...quantified, query }),
      node('quantifiedArray', { ...quantified, array: notSubquery }),
      node('exists', { query }),
      node('subquery', { query }),
      node('case', {
        operand: maybe(expression),
        branches: some(fc.record({ condition: expression, result: expression }), 1),
        otherwise: maybe(expression),
      }),
      node('cast', { operand: expression, type }),
      node('collate', { operand: expression, collation: name }),
      node('row', { items: some(expression) }),
      node('call', {
        name: name.map(({ text }) => ({ text: text.toLowerCase() })),
        args: some(expression, 1),
        distinct: fc.boolean(),
        orderBy: some(orderItem),
        withinGroup: some(orderItem),
        filter: maybe(expression),
        over: maybe(window),
      }),
    ),
    from: recursive(
      fc.oneof(
        node('table', { table: path, alias: maybe(alias) }),
        node('file', { path: fc.string(), options: fileOptions, alias: maybe(alias) }),
      ),
      node('derived', { lateral: fc.boolean(), query, alias: maybe(alias) }),
      node('join', { ...join, type: oneOf('cross') }),
      node('join', {
        ...join,
        type: oneOf('inner', 'left', 'full'),
        condition: fc.oneof(node('natural'), node('on', { expression }), node('using', { columns: some(name, 1) })),
      }),
    ),
    body: recursive(
      node('values', { rows: some(some(expression, 1), 1) }),
      select,
      node('setOperation', {
        operator: oneOf('union', 'intersect', 'except'),
        all: fc.boolean(),
        inputs: some(body, 2),
      }),
    ),
    query: node('query', {
      body,
      orderBy: some(orderItem),
      limit: maybe(expression),
      withTies: fc.constant(false),
      offset: maybe(expression),
    }),
  };
});

test.each([
  ['an expression', trees.expression, parseExpression],
  ['a query', trees.query, parse],
])('printing %s and parsing it gives the same tree', (_, arbitrary, read) => {
  fc.assert(
    fc.property(arbitrary, (tree) => {
      expect(withoutSpans(read(print(tree)))).toEqual(withoutSpans(tree));
    }),
    RUNS,
  );
});

test('any text gives a tree that prints back, or a located error', () => {
  const word = fc.oneof(
    oneOf(...KEYWORDS),
    oneOf(...SYMBOLS),
    oneOf('a', '1', "'x'", '(', ')', ',', 'SELECT'),
    fc.string({ maxLength: 3 }),
  );
  const edited = fc
    .tuple(trees.query.map(print), fc.nat(), fc.nat(2), some(word))
    .map(([sql, position, removed, added]) => {
      const words = sql.split(' ');
      return words.toSpliced(position % words.length, removed, ...added).join(' ');
    });
  const text = fc.oneof(
    fc.string({ unit: 'binary' }),
    fc.array(word).map((words) => words.join(' ')),
    edited,
  );
  fc.assert(
    fc.property(text, (sql) => {
      let tree;
      try {
        tree = parse(sql);
      } catch (error) {
        expect(error).toBeInstanceOf(PlanisphereError);
        expect(error.position.offset).toBeLessThanOrEqual(sql.length);
        return;
      }
      expect(withoutSpans(parse(print(tree)))).toEqual(withoutSpans(tree));
    }),
    RUNS,
  );
});

/** SQL in which every operation has its own parentheses, so that precedence plays no part. */
function bracketed(tree) {
  const texts = [];
  const hide = (operand) => ({ kind: 'parameter', position: texts.push(bracketed(operand)) });
  const hidden = Object.entries(tree).map(([key, value]) => [
    key,
    key === 'operands' ? value.map(hide) : value?.kind ? hide(value) : value,
  ]);
  return `(${print(Object.fromEntries(hidden)).replace(/\$(\d+)/g, (_, position) => texts[position - 1])})`;
}

test("operators group as in PostgreSQL's own parser", async () => {
  const prefix = oneOf('', '', '', 'NOT', '-', '~', '@');
  const postfix = oneOf('', '', '', 'IS NULL', 'IS NOT TRUE', '::date', 'COLLATE "C"', 'NOT IN (x)', '= ANY (x)');
  const infix = oneOf(...Object.keys(BINARY_PRECEDENCE), 'AND', 'OR', 'LIKE', 'NOT ILIKE', 'BETWEEN x AND');
  const operand = fc.tuple(prefix, postfix).map((parts) => parts.join(' a '));
  const text = fc
    .tuple(operand, fc.array(fc.tuple(infix, operand), { maxLength: 3 }))
    .map((parts) => parts.flat(2).join(' '));
  const postgresTree = async (sql) => without(/location|^rexpr_list|^stmt_len/, await parseAsPostgres(`SELECT ${sql}`));
  await fc.assert(
    fc.asyncProperty(text, async (sql) => {
      const expected = await postgresTree(sql).catch(() => undefined);
      fc.pre(expected !== undefined);
      expect(await postgresTree(bracketed(parseExpression(sql)))).toEqual(expected);
    }),
    RUNS,
  );
});

test.each([
  'SELECT W, W.W AS W, W(W) OVER W FROM W AS W (W) JOIN W USING (W) GROUP BY W WINDOW W AS (W ORDER BY W)',
  'INSERT INTO W (W) VALUES (W)',
  'CREATE TABLE W (W W, CONSTRAINT W UNIQUE (W)) PARTITION BY LIST (W) (PARTITION W VALUES IN (W))',
  'CREATE TABLE W PARTITION OF W FOR VALUES FROM (W) TO (W)',
  'ALTER TABLE W CANCEL REDISTRIBUTION',
  'CREATE WORKLOAD GROUP W USING RESOURCE POOL W',
  'UPDATE W SET W = W',
  'DROP TABLE W',
  'DESCRIBE W',
  'SHOW W',
])('a plain keyword is a name without quotes in %s', (statement) => {
  const naming = (word) => statement.replaceAll(/\bW\b/g, word);
  const printed = print(parse(naming('ordinary')));
  for (const word of PLAIN_KEYWORDS.map((keyword) => keyword.toLowerCase()))
    expect(print(parse(naming(word)))).toBe(printed.replaceAll('ordinary', word));
});
