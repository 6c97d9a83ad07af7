import type { Window } from '../../algebra/logical-plan.js';
import { constantValue } from '../../scalar/constant.js';
import type { AggregateCall, FrameBound, Scalar, SortKey, WindowCall, WindowFrame } from '../../scalar/scalar.js';
import { isFloatType } from '../../types/coercion.js';
import { comparedSql, scalarSql, sortKeySql, type Speller } from './scalars.js';
import { castSql, clause, refuseSql } from './words.js';

/** The last two arguments of these are the value and the direction of WITHIN GROUP. */
const ORDERED_SET = new Set(['percentile_cont', 'percentile_disc', 'mode']);

function orderSql(keys: readonly SortKey[], spell: Speller): string {
  return clause(
    ' ORDER BY ',
    keys.map((key) => sortKeySql(key, spell)),
  );
}

function invocationSql(call: AggregateCall | WindowCall, spell: Speller): string {
  const { name, column } = call;
  // PostgreSQL would add up REALs as REALs.
  const widens = column.type.kind === 'double' && name === 'sum';
  const args = call.args.map((arg) =>
    widens && arg.type.kind === 'real' ? castSql(scalarSql(arg, spell), column.type) : scalarSql(arg, spell),
  );
  const isDistinct = 'distinct' in call && call.distinct;
  if (name === 'median' || ORDERED_SET.has(name)) {
    if (isDistinct || 'frame' in call) refuseSql(`${name} with DISTINCT or OVER`);
    if (name === 'median') return `percentile_cont(0.5) WITHIN GROUP (ORDER BY ${args[0]})`;
    const direction = args.pop() === 'TRUE' ? ' DESC' : '';
    const value = args.pop();
    return `${name}(${args.join(', ')}) WITHIN GROUP (ORDER BY ${value}${direction})`;
  }
  const list = name === 'count' && args.length === 0 ? '*' : args.join(', ');
  const order = 'orderBy' in call ? orderSql(call.orderBy ?? [], spell) : '';
  // Before version 16 it has no any_value.
  if (name === 'any_value') return `${column.type.kind === 'boolean' ? 'bool_and' : 'min'}(${list})`;
  if (column.type.kind === 'boolean' && (name === 'min' || name === 'max'))
    return `bool_${name === 'min' ? 'and' : 'or'}(${list})`;
  return `${name}(${isDistinct ? 'DISTINCT ' : ''}${list}${order})`;
}

/** PostgreSQL gives NUMERIC for `avg` and the like of exact numbers. */
function withType(sql: string, { column: { type }, args }: AggregateCall | WindowCall): string {
  return isFloatType(type) && !args.every((arg) => isFloatType(arg.type)) ? castSql(sql, type) : sql;
}

function filteredSql(call: AggregateCall | WindowCall, spell: Speller): string {
  return invocationSql(call, spell) + (call.filter ? ` FILTER (WHERE ${scalarSql(call.filter, spell)})` : '');
}

export function aggregateSql(call: AggregateCall, spell: Speller): string {
  return withType(filteredSql(call, spell), call);
}

/** Takes the offset back out of a key that has been moved by it. */
function rangeBoundSql(moved: Scalar, descending: boolean, spell: Speller): string {
  if (moved.kind === 'cast') return rangeBoundSql(moved.operand, descending, spell);
  if (moved.kind === 'column') return 'CURRENT ROW';
  if (moved.kind !== 'call' || moved.args[1]?.kind !== 'constant') return refuseSql('this RANGE frame');
  return `${comparedSql(moved.args[1], spell)} ${(moved.name === '-') === descending ? 'FOLLOWING' : 'PRECEDING'}`;
}

function frameSql({ unit, start, end, exclude }: WindowFrame, orderBy: readonly SortKey[], spell: Speller): string {
  const boundSql = (bound: FrameBound, side: string): string => {
    if (bound.kind !== 'offset') return bound.kind === 'current' ? 'CURRENT ROW' : `UNBOUNDED ${side}`;
    if (unit === 'range') return rangeBoundSql(bound.value, orderBy[0].descending, spell);
    const distance = bound.value.kind === 'constant' ? Number(constantValue(bound.value)) : refuseSql('this frame');
    return distance === 0 ? 'CURRENT ROW' : `${Math.abs(distance)} ${distance < 0 ? 'PRECEDING' : 'FOLLOWING'}`;
  };
  const excluded = exclude ? ` EXCLUDE ${exclude.toUpperCase()}` : '';
  return `${unit.toUpperCase()} BETWEEN ${boundSql(start, 'PRECEDING')} AND ${boundSql(end, 'FOLLOWING')}${excluded}`;
}

export function windowSql(call: WindowCall, { partitionBy, orderBy }: Window, spell: Speller): string {
  const window = `${clause('PARTITION BY ', partitionBy.map(spell))}${orderSql(orderBy, spell)} ${frameSql(call.frame, orderBy, spell)}`;
  return withType(`${filteredSql(call, spell)} OVER (${window.trim()})`, call);
}
