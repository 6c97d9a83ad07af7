import { type Fragment, list, replaceable, sql } from './fragment.js';
import { predicate } from './predicates.js';
import { scalarSubquery } from './queries.js';
import { mayNest, ofFamily, type Scope } from './scope.js';
import { type Family, literal, nullOf, ORDINARY_VALUES, typedLiteral } from './values.js';

/**
 * The forms of each family. `{family}` stands for an expression and `[a|b]` for one of its choices.
 * What is missing here on purpose is listed in docs/fuzzing.md.
 */
const FORMS: Readonly<Record<Family, readonly string[]>> = {
  integer: [
    '({integer} [+|-] {integer})',
    '({integer} [+|-|*] [1|2|3])',
    '(CAST({integer} AS BIGINT) * ({integer} % 100))',
    '({integer} [/|%] NULLIF({integer}, 0))',
    '({integer} [/|%] [2|3])',
    '(- {integer})',
    'abs({integer})',
    'CAST({integer} AS [BIGINT|INTEGER])',
    'CAST({decimal} AS BIGINT)',
    'CAST({boolean} AS INTEGER)',
    'length({text})',
    'strpos({text}, {text})',
    'CAST(EXTRACT([YEAR|MONTH|DAY|QUARTER|DOW|DOY|WEEK] FROM {date}) AS INTEGER)',
    'CAST(EXTRACT([YEAR|DAY|HOUR|MINUTE] FROM {timestamp}) AS INTEGER)',
    '({date} - {date})',
  ],
  decimal: [
    '({decimal} [+|-] {decimal})',
    '({decimal} [+|-] {integer})',
    'CAST({decimal} * {integer} AS DECIMAL(30, 4))',
    '(CAST({decimal} AS DECIMAL(24, 2)) * [0.5|1.25|-3])',
    'CAST(CAST({decimal} AS DECIMAL(18, 2)) * CAST({decimal} AS DECIMAL(19, 2)) AS DECIMAL(30, 4))',
    '(- {decimal})',
    '[abs|floor|ceil|round]({decimal})',
    'round({decimal}, 1)',
    'CAST({integer} AS DECIMAL(22, 2))',
    'CAST({decimal} AS DECIMAL(30, [0|1|4]))',
  ],
  double: [
    '({double} [+|-] {double})',
    '({double} [*|/] [2|4])',
    '(- {double})',
    '[abs|floor|ceil]({double})',
    'CAST({integer} % 1000 AS DOUBLE PRECISION)',
  ],
  text: [
    '({text} || {text})',
    '[upper|lower|trim|rtrim|md5]({text})',
    'substring({text} FROM [1|2|3] FOR [0|1|2])',
    '[left|right]({text}, [1|2|-1])',
    "replace({text}, ['a'|'ab'], {text})",
    'concat({text}, {integer})',
    'CAST({integer} AS TEXT)',
    'CAST({date} AS TEXT)',
  ],
  boolean: [],
  date: ['({date} [+|-] CAST({integer} % 400 AS INTEGER))', 'CAST({timestamp} AS DATE)'],
  timestamp: [
    "({timestamp} [+|-] INTERVAL ['1 day'|'1 month'|'90 minutes'|'1 year'])",
    "({date} [+|-] INTERVAL ['1' MONTH|'1' DAY])",
    "date_trunc(['year'|'month'|'hour'], {timestamp})",
    'CAST({date} AS TIMESTAMP)',
  ],
};

/** Forms that every family has, with `{same}` for the family itself. */
const GENERAL_FORMS = [
  'CASE WHEN {boolean} THEN {same} ELSE {same} END',
  'CASE WHEN {boolean} THEN {same} WHEN {boolean} THEN {same} END',
  'CASE {integer} WHEN 1 THEN {same} WHEN {integer} THEN {same} ELSE {same} END',
  'COALESCE({same}, {same})',
  'NULLIF({same}, {same})',
  '[GREATEST|LEAST]({same}, {same})',
];

/** `size` bounds how deeply operators nest. */
export function expression(scope: Scope, family: Family, size = 2): Fragment {
  const { dice } = scope;
  if (size <= 0) return leaf(scope, family);
  return dice.weighted(
    [5, () => leaf(scope, family)],
    [
      3,
      () => (family === 'boolean' ? predicate(scope, size - 1) : fillIn(scope, dice.pick(FORMS[family]), family, size)),
    ],
    [1.5, () => fillIn(scope, dice.pick(GENERAL_FORMS), family, size)],
    [mayNest(scope) ? 0.7 : 0, () => replaceable(scalarSubquery(scope, family), ...constants(family))],
  );
}

export function fillIn(scope: Scope, form: string, family: Family, size: number): Fragment {
  const chosen = form.replace(/\[(.*?)\]/g, (_, choices: string) => scope.dice.pick(choices.split('|')));
  const sameFamily: Fragment[] = [];
  const parts = chosen.split(/[{}]/).map((part) => {
    const wanted = part === 'same' ? family : part;
    if (!isFamily(wanted)) return part;
    const operand = expression(scope, wanted, size - 1);
    if (wanted === family) sameFamily.push(operand);
    return operand;
  });
  return replaceable(list(parts, '', Infinity), ...constants(family), ...sameFamily);
}

function isFamily(name: string): name is Family {
  return Object.hasOwn(FORMS, name);
}

function constants(family: Family): string[] {
  return [typedLiteral(family, ORDINARY_VALUES[family][1]), nullOf(family)];
}

function leaf({ dice, local, outer }: Scope, family: Family): Fragment {
  const candidates = ofFamily(dice.chance(0.2) && outer.length > 0 ? outer : local, family);
  if (candidates.length === 0 || dice.chance(0.15)) return literal(dice, family);
  return replaceable(sql`${dice.pick(candidates).sql}`, constants(family)[0]);
}
