import { expression, fillIn } from './expressions.js';
import { type Fragment, list, replaceable, sql } from './fragment.js';
import { query } from './queries.js';
import { likelyFamily, mayNest, nested, ofFamily, type Operand, type Scope } from './scope.js';
import { type Family, literal } from './values.js';

const COMPARISONS = ['=', '=', '<>', '<>', '<', '<=', '<=', '>', '>=', '>='];

const TESTS = [
  "({text} [LIKE|NOT LIKE|ILIKE] ['a%'|'%a'|'%b%'|'_'|'a_%'|'%a%b%'|'%'|'ab'|''])",
  "({text} LIKE 'a!%' ESCAPE '!')",
  '({text} LIKE {text})',
  '({boolean} IS [TRUE|NOT TRUE|FALSE|NOT FALSE])',
  '({integer} [=|<|>=] {decimal})',
  '({integer} % 1000 [=|<|>=] {double})',
  '({date} [=|<|>=] {timestamp})',
];

export function predicate(scope: Scope, size = 2): Fragment {
  const { dice } = scope;
  const family = likelyFamily(scope);
  const value = (): Fragment => expression(scope, family, size - 1);
  const not = (): Fragment => dice.maybe(0.4, () => 'NOT ');
  const made = dice.weighted(
    [4, () => sql`(${value()} ${dice.pick(COMPARISONS)} ${value()})`],
    [3, () => sql`(${value()} ${dice.pick(COMPARISONS)} ${literal(dice, family)})`],
    [1.5, () => sql`(${value()} IS ${not()}NULL)`],
    [0.7, () => sql`(${value()} IS ${not()}DISTINCT FROM ${value()})`],
    [0.7, () => sql`(${value()} ${not()}BETWEEN ${value()} AND ${value()})`],
    [
      1,
      () =>
        sql`(${value()} ${not()}IN (${list(dice.several(1, 6, () => (dice.chance(0.8) ? literal(dice, family) : value())))}))`,
    ],
    [1.5, () => fillIn(scope, dice.pick(TESTS), 'boolean', size)],
    [size > 0 ? 4 : 0, () => connective(scope, size - 1)],
    [mayNest(scope) ? 3.5 : 0, () => subqueryTest(scope, family)],
  );
  return replaceable(made, 'TRUE', 'FALSE');
}

function connective(scope: Scope, size: number): Fragment {
  const { dice } = scope;
  const [first, second] = [predicate(scope, size), predicate(scope, size)];
  return dice.weighted(
    [3, () => sql`(${list([first, second], ' OR ')})`],
    [2, () => sql`(${list([first, second], ' AND ')})`],
    [1.5, () => replaceable(sql`(NOT ${first})`, first)],
    [0.5, () => sql`((${first} AND ${second}) OR (${first} AND ${predicate(scope, 0)}))`],
  );
}

function subqueryTest(scope: Scope, family: Family): Fragment {
  const { dice } = scope;
  const rows = query(nested(scope), [family]);
  const not = dice.maybe(0.45, () => 'NOT ');
  const value = (): Fragment => expression(scope, family, 1);
  return dice.weighted(
    [3, () => sql`(${not}EXISTS (${rows}))`],
    [3, () => sql`(${value()} ${not}IN (${rows}))`],
    [2, () => sql`(${value()} ${dice.pick(COMPARISONS)} ${dice.pick(['ANY', 'ALL'])} (${rows}))`],
  );
}

/** A comparison of a column from each side, mostly an equality, as in joins and correlations. */
export function link(scope: Scope, left: readonly Operand[], right: readonly Operand[]): Fragment {
  const { dice } = scope;
  const matched = left.filter(({ family }) => ofFamily(right, family).length > 0);
  if (matched.length === 0) return predicate(scope, 0);
  const column = dice.pick(matched);
  const operator = dice.pick([...Array(9).fill('='), 'IS NOT DISTINCT FROM', ...COMPARISONS]);
  return replaceable(sql`(${column.sql} ${operator} ${dice.pick(ofFamily(right, column.family)).sql})`, 'TRUE');
}
