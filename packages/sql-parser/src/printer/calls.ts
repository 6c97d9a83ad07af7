import type { FrameBound, FunctionCall, OrderItem, WindowFrame, WindowSpecification } from '../tree/expressions.js';
import { printAfter, printExpression } from './expressions.js';
import { clause, commas, printName, quoteName, words } from './words.js';

const CLOCK_FUNCTIONS = new Set(['current_date', 'current_time', 'current_timestamp', 'localtime', 'localtimestamp']);

/** Keywords that can be called as functions without quotes. */
const CALLABLE_KEYWORDS = new Set(['grouping', 'left', 'overlay', 'replace', 'right', 'substring']);

export function printCall(call: FunctionCall): string {
  const inside = words(call.distinct && 'DISTINCT', commas(call.args, printExpression), printOrderBy(call.orderBy));
  const suffix = words(
    call.withinGroup.length > 0 && `WITHIN GROUP (${printOrderBy(call.withinGroup)})`,
    call.filter && `FILTER (${printAfter('WHERE', call.filter)})`,
    call.over && `OVER ${printWindowReference(call.over)}`,
  );
  const isPlain = suffix === '' && !call.distinct && call.orderBy.length === 0 && call.args[0]?.kind !== 'star';
  const name = call.name.text;
  if (isPlain && CLOCK_FUNCTIONS.has(name) && call.args.length < 2)
    return name.toUpperCase() + (inside && `(${inside})`);
  if (isPlain && CALLABLE_KEYWORDS.has(name) && inside !== '') return `${name}(${inside})`;
  if (isPlain && name === 'extract' && call.args.length === 2) {
    const [field] = call.args;
    if (field.kind === 'string' && /^[a-z]+$/.test(field.value)) {
      return `EXTRACT(${inside.replace(', ', ' FROM ')})`;
    }
  }
  return words(`${quoteName(name)}(${inside})`, suffix);
}

export function printOrderBy(items: readonly OrderItem[]): string {
  return clause('ORDER BY', items, printOrderItem);
}

export function printOrderItem({ expression, descending, nulls }: OrderItem): string {
  return words(printExpression(expression), descending && 'DESC', nulls && `NULLS ${nulls.toUpperCase()}`);
}

function printWindowReference(window: WindowSpecification): string {
  const { base, partitionBy, orderBy, frame } = window;
  return base && partitionBy.length + orderBy.length === 0 && !frame ? printName(base) : printWindow(window);
}

export function printWindow({ base, partitionBy, orderBy, frame }: WindowSpecification): string {
  const partitions = clause('PARTITION BY', partitionBy, printExpression);
  return `(${words(base && printName(base), partitions, printOrderBy(orderBy), frame && printFrame(frame))})`;
}

function printFrame({ unit, start, end, exclude }: WindowFrame): string {
  const bounds = `BETWEEN ${printBound(start)} AND ${printBound(end)}`;
  return words(unit.toUpperCase(), bounds, exclude && `EXCLUDE ${exclude.toUpperCase()}`);
}

function printBound(bound: FrameBound): string {
  switch (bound.kind) {
    case 'unboundedPreceding':
      return 'UNBOUNDED PRECEDING';
    case 'currentRow':
      return 'CURRENT ROW';
    case 'unboundedFollowing':
      return 'UNBOUNDED FOLLOWING';
    case 'preceding':
    case 'following':
      return `${printExpression(bound.offset)} ${bound.kind.toUpperCase()}`;
  }
}
