import { expression } from './expressions.js';
import { type Fragment, list, render, replaceable, sql } from './fragment.js';
import { predicate } from './predicates.js';
import { likelyFamily, mayBeCorrelated, type Operand, type Scope } from './scope.js';
import type { Family } from './values.js';

/** `over` makes it a window function. */
export function aggregate(outerScope: Scope, family: Family, over?: Fragment): Fragment {
  // An aggregate of outer columns alone would belong to the outer query.
  const scope = { ...outerScope, outer: [], depth: outerScope.dice.chance(0.2) ? outerScope.depth : 0 };
  const { dice } = scope;
  const call = (name: string, argument: Fragment): Fragment => {
    const distinct = dice.maybe(over || argument === '*' ? 0 : 0.2, () => 'DISTINCT ');
    const filter = dice.maybe(
      scope.local.every(({ isColumn }) => isColumn) ? 0.15 : 0,
      () => sql` FILTER (WHERE ${predicate(scope, 1)})`,
    );
    return sql`${name}(${distinct}${argument})${filter}${over ?? ''}`;
  };
  const value = (of = family): Fragment => expression(scope, of, 1);
  const weightFor = (weight: number, ...families: Family[]): number => (families.includes(family) ? weight : 0);
  return dice.weighted(
    [family === 'boolean' ? 0 : 2, () => call(dice.pick(['min', 'max']), value())],
    [weightFor(1, 'boolean'), () => call(dice.pick(['bool_and', 'bool_or']), value())],
    [weightFor(2, 'integer'), () => call('count', '*')],
    [weightFor(2, 'integer'), () => call('count', value(likelyFamily(scope)))],
    [weightFor(3, 'integer'), () => sql`CAST(${call('sum', value())} AS BIGINT)`],
    [weightFor(3, 'decimal'), () => sql`CAST(${call('sum', value())} AS DECIMAL(30, 4))`],
    [weightFor(3, 'double'), () => call('sum', value())],
    [over ? 0 : weightFor(1, 'text'), () => orderedText(value())],
    [
      over ? 0 : weightFor(0.3, 'integer', 'text'),
      () => sql`percentile_disc(0.5) WITHIN GROUP (ORDER BY ${nonConstant(value())})`,
    ],
  );
}

function orderedText(value: Fragment): string {
  const text = render(nonConstant(value));
  return `string_agg(${text}, ',' ORDER BY ${text})`;
}

/** A bare literal means a position, or is refused, in `ORDER BY` and `GROUP BY`. */
function nonConstant(value: Fragment): Fragment {
  return sql`COALESCE(${value}, NULL)`;
}

/** An aggregate whose last digits depend on the order of the rows. */
export function inexactAggregate(scope: Scope): Fragment {
  const { dice } = scope;
  const value = expression({ ...scope, outer: [], depth: 0 }, dice.pick(['integer', 'decimal'] as const), 1);
  const name = dice.pick(['avg', 'avg', 'avg', 'var_pop', 'stddev_samp']);
  return name === 'avg' ? sql`avg(${value} % 1000)` : sql`${name}(${value} % 10)`;
}

/** The keys of a `GROUP BY`, its text, and the `grouping` calls that it allows. */
export function grouping(scope: Scope): { operands: Operand[]; clause: Fragment } {
  const { dice } = scope;
  const columns = dice.shuffled(scope.local).slice(0, dice.between(1, 3));
  if (mayBeCorrelated(scope) || dice.chance(0.7)) {
    const keys = columns.map((column) => (dice.chance(0.25) ? computedKey(scope, column) : column));
    return { operands: keys, clause: sql` GROUP BY ${list(keys.map((key) => key.sql))}` };
  }
  const names = columns.map((column) => render(column.sql));
  const subset = (): string => `(${names.filter(() => dice.chance(0.5)).join(', ')})`;
  const sets = dice.weighted(
    [2, () => sql`${dice.pick(['ROLLUP', 'CUBE'])} (${list(names)})`],
    [1, () => sql`GROUPING SETS (${list([`(${names.join(', ')})`, ...dice.several(1, 3, subset)])})`],
    [0.5, () => sql`${dice.pick(names)}, ROLLUP (${list(names)})`],
  );
  const flags: Operand = { sql: `grouping(${names.join(', ')})`, family: 'integer', isColumn: false };
  const keys = columns.map((column) => ({ ...column, isColumn: false }));
  return { operands: [...keys, flags], clause: sql` GROUP BY ${replaceable(sets, list(names))}` };
}

function computedKey(scope: Scope, { sql: column, family }: Operand): Operand {
  const other = expression({ ...scope, outer: [], depth: 0 }, family, 1);
  return { sql: render(sql`${scope.dice.pick(['COALESCE', 'NULLIF'])}(${column}, ${other})`), family, isColumn: false };
}
