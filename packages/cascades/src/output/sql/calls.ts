/** PostgreSQL's spelling of the functions that it lacks, names otherwise, or gives other types. */
import type { Call } from '../../scalar/scalar.js';
import { isFloatType } from '../../types/coercion.js';
import { castSql, quoteQualifiedName, refuseSql } from './words.js';

/** Takes arguments that need no further parentheses. */
type Spelling = (args: readonly string[], call: Call) => string;

const plain: Spelling = (args, { name }) => `${name}(${args.join(', ')})`;
const numeric = (sql: string): string => `CAST(${sql} AS NUMERIC)`;
const refuse: Spelling = (_, { name, args }) => refuseSql(`${name} of ${args[0].type.kind}`);

const onNumeric: Spelling = (args, call) => castSql(plain(args.map(numeric), call), call.type);
const toPlaces: Spelling = (args, call) =>
  args.length === 2 && isFloatType(call.type)
    ? castSql(plain([numeric(args[0]), args[1]], call), call.type)
    : plain(args, call);

/** A scalar subquery over so many rows, which raises the server's own error for more than one. */
export function atMostOneRow(value: string, rows: string): string {
  return `(SELECT ${value} FROM generate_series(1, GREATEST(${rows}, 1)) AS "?"("?"))`;
}

const SPELLINGS = new Map<string, Spelling>(
  Object.entries({
    divide: ([left, right], { type }) => castSql(`CAST(${left} AS NUMERIC(1000, 40)) / ${right}`, type),
    round: toPlaces,
    trunc: toPlaces,
    log: (args, call) => (args.length === 2 ? onNumeric : plain)(args, call),
    log2: ([value], { type }) => castSql(`log(2, ${numeric(value)})`, type),
    gen_random_uuid: (args, call) => castSql(plain(args, call), call.type),
    overlaps: (args) => `"overlaps"(${args.join(', ')})`,
    age_between: (args) => `age(${args.join(', ')})`,
    assert_single_row: ([rows, value]) => atMostOneRow(value, rows),
    series_count: ([start, stop, step]) =>
      `(SELECT count(*) FROM generate_series(${start}, ${stop}, ${step}) AS "?"("?"))`,
    series_value: ([start, step, index], call) =>
      call.type.kind === 'decimal'
        ? castSql(`${start} + ${step} * ${index}`, call.type)
        : `(WITH RECURSIVE "?"("?at", "?value") AS (SELECT 0, ${start} UNION ALL SELECT "?at" + 1, "?value" + ${step} FROM "?" WHERE "?at" < ${index}) SELECT "?value" FROM "?" WHERE "?at" = ${index})`,
    variance_of_sums: ([count, sum, squares, lost], { type }) =>
      castSql(
        `CAST(${numeric(count)} * ${squares} - ${numeric(sum)} * ${sum} AS NUMERIC(1000, 80)) / NULLIF(${numeric(count)} * (${count} - ${lost}), 0)`,
        type,
      ),
    fit_length: refuse,
  } satisfies Record<string, Spelling>),
);

const FIELD_FUNCTION = /^(?:(year|month|day)|extract_(\w+))$/;
const INFIX_WORDS = new Set(['like', 'ilike']);

/** Whether the call is written as an operator, and so needs parentheses within another. */
export function isOperator({ name, declared }: Call): boolean {
  return !declared && (INFIX_WORDS.has(name) || !/^\w/.test(name));
}

function operatorSql(args: readonly string[], call: Call): string {
  const { name, type } = call;
  if (args.length === 1) return `${name} ${args[0]}`;
  if (name === '%' && isFloatType(type)) return castSql(args.map(numeric).join(' % '), type);
  return args.join(` ${name.toUpperCase()} `);
}

export function callSql(call: Call, args: readonly string[]): string {
  if (call.declared) return `${quoteQualifiedName(call.name)}(${args.join(', ')})`;
  if (isOperator(call)) return operatorSql(args, call);
  const field = FIELD_FUNCTION.exec(call.name);
  if (field) return castSql(`EXTRACT(${field[1] ?? field[2]} FROM ${args[0]})`, call.type);
  return (SPELLINGS.get(call.name) ?? plain)(args, call);
}
