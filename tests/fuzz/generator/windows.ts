import { aggregate } from './aggregates.js';
import type { Dice } from './dice.js';
import { expression } from './expressions.js';
import { type Fragment, list, render, sql } from './fragment.js';
import { ofFamily, type Operand, type Scope } from './scope.js';
import type { Family } from './values.js';

export function sortKey(dice: Dice, key: Fragment): string {
  return `${render(key)}${dice.pick(['', '', ' DESC'])}${dice.pick(['', '', '', ' NULLS FIRST', ' NULLS LAST'])}`;
}

/** A window function whose result is the same in whatever order ties come. */
export function peerWindow(scope: Scope, family: Family): Fragment {
  const { dice, local } = scope;
  const someKeys = (): Fragment => list(dice.several(1, 2, () => sortKey(dice, dice.pick(local).sql)));
  const integers = ofFamily(local, 'integer');
  const range = (): Fragment =>
    sql`ORDER BY ${sortKey(dice, sql`CAST(${dice.pick(integers).sql} % 1000 AS INTEGER)`)}${frame(dice, 'RANGE')}`;
  return dice.weighted(
    [2, () => aggregate(scope, family, over(scope, ''))],
    [2, () => aggregate(scope, family, over(scope, sql`ORDER BY ${someKeys()}`))],
    [1, () => aggregate(scope, family, over(scope, sql`ORDER BY ${someKeys()}${frame(dice, 'GROUPS')}`))],
    [integers.length > 0 ? 2 : 0, () => aggregate(scope, family, over(scope, range()))],
    [
      family === 'integer' ? 3 : 0,
      () => sql`${dice.pick(['rank', 'dense_rank'])}()${over(scope, sql`ORDER BY ${someKeys()}`)}`,
    ],
  );
}

/**
 * A window function that depends on the position of each row. Its order leaves only equal rows
 * tied, so one of these in a select list has one right answer; two could pair up differently.
 */
export function positionalWindow(scope: Scope, family: Family): Fragment {
  const { dice } = scope;
  const order = `ORDER BY ${totalOrder(dice, scope.local)}`;
  const value = (): Fragment => expression({ ...scope, outer: [], depth: 0 }, family, 1);
  const framed = (): Fragment => over(scope, sql`${order}${frame(dice, 'ROWS')}`);
  const offset = (): Fragment => dice.maybe(0.5, () => `, ${dice.between(0, 3)}`);
  return dice.weighted(
    [3, () => aggregate(scope, family, framed())],
    [2, () => sql`${dice.pick(['lag', 'lead'])}(${value()}${offset()})${over(scope, order)}`],
    [1, () => sql`${dice.pick(['first_value', 'last_value'])}(${value()})${framed()}`],
    [0.5, () => sql`nth_value(${value()}, 2)${framed()}`],
    [
      family === 'integer' ? 4 : 0,
      () => sql`${dice.pick(['row_number()', 'row_number()', 'ntile(3)'])}${over(scope, order)}`,
    ],
  );
}

function totalOrder(dice: Dice, operands: readonly Operand[]): string {
  return dice
    .shuffled(operands)
    .map((operand) => sortKey(dice, operand.sql))
    .join(', ');
}

function over({ dice, local }: Scope, order: Fragment): Fragment {
  const partition = dice.maybe(0.6, () => sql`PARTITION BY ${list(dice.several(1, 2, () => dice.pick(local).sql))} `);
  return sql` OVER (${partition}${order})`;
}

const BOUNDS = [
  'UNBOUNDED PRECEDING',
  '3 PRECEDING',
  '1 PRECEDING',
  'CURRENT ROW',
  '1 FOLLOWING',
  '2 FOLLOWING',
  'UNBOUNDED FOLLOWING',
];

function frame(dice: Dice, unit: string): Fragment {
  const start = dice.between(0, BOUNDS.length - 2);
  const end = dice.between(Math.max(start, 1), BOUNDS.length - 1);
  return ` ${unit} BETWEEN ${BOUNDS[start]} AND ${BOUNDS[end]}`;
}
