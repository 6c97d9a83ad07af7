import type { FrameBound, OrderItem, WindowFrame, WindowSpecification } from '../tree/expressions.js';
import { ascend, descend } from './depth.js';
import { name } from './names.js';
import {
  after,
  at,
  choice,
  expect,
  expectAll,
  here,
  list,
  lookUp,
  pick,
  pickOptional,
  rule,
  type Rule,
  spanFrom,
  type TokenTable,
  when,
} from './notation.js';
import { expression } from './operators.js';

const FRAME_UNITS: TokenTable<WindowFrame['unit']> = { ROWS: 'rows', RANGE: 'range', GROUPS: 'groups' };

export const orderItem: Rule<OrderItem> = rule('OrderItem', () => ({
  expression: expression(),
  descending: pickOptional({ ASC: false, DESC: true }) ?? false,
  nulls: after('NULLS', () => pick({ FIRST: 'first', LAST: 'last' } as const)),
}));

export function orderBy(): OrderItem[] {
  expectAll('ORDER', 'BY');
  return list(orderItem);
}

export function optionalOrderBy(): OrderItem[] {
  return when(at('ORDER'), orderBy) ?? [];
}

/** What follows `OVER`. */
export const windowReference: Rule<WindowSpecification> = choice('a window', () => [
  windowSpecification,
  () => {
    const base = name();
    return { base, partitionBy: [], orderBy: [], frame: undefined, span: base.span };
  },
]);

export const windowSpecification: Rule<WindowSpecification> = rule('WindowSpecification', () => {
  const siblingHeight = descend();
  const start = expect('(').startOffset;
  const base = when(at('name') && !(at('PARTITION') && at('BY', 2)) && !atFrame(), name);
  const partitionBy = after('PARTITION', () => expectAll('BY') && list(expression)) ?? [];
  const order = optionalOrderBy();
  const frame = when(atFrame(), windowFrame);
  expect(')');
  ascend(siblingHeight);
  return { base, partitionBy, orderBy: order, frame, span: spanFrom(start) };
});

function atFrame(): boolean {
  return lookUp(FRAME_UNITS) !== undefined;
}

function windowFrame(): WindowFrame {
  const offset = here();
  const unit = pick(FRAME_UNITS);
  const bounds = after('BETWEEN', () => [frameBound(), expectAll('AND') && frameBound()]);
  const [start, end] = bounds ?? [frameBound(), { kind: 'currentRow' }];
  return { unit, start, end, exclude: after('EXCLUDE', exclusion), span: spanFrom(offset) };
}

const frameBound: Rule<FrameBound> = choice<FrameBound>('a frame bound', () => [
  () => expectAll('UNBOUNDED') && { kind: pick({ PRECEDING: 'unboundedPreceding', FOLLOWING: 'unboundedFollowing' }) },
  () => expectAll('CURRENT', 'ROW') && { kind: 'currentRow' },
  () => {
    const offset = expression();
    return { kind: pick({ PRECEDING: 'preceding', FOLLOWING: 'following' }), offset };
  },
]);

const exclusion = choice<WindowFrame['exclude']>('CURRENT ROW, GROUP, TIES or NO OTHERS', () => [
  () => expectAll('CURRENT', 'ROW') && 'current row',
  () => pick({ GROUP: 'group', TIES: 'ties' }),
  () => expectAll('NO', 'OTHERS') && undefined,
]);
