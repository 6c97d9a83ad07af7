import type { Expression } from '../tree/expressions.js';
import type { GroupBy, GroupingElement, NamedWindow, Select, SelectItem } from '../tree/queries.js';
import { star } from './calls.js';
import { ascend, descend } from './depth.js';
import { fromItem } from './from.js';
import { bareAlias, label, name } from './names.js';
import {
  after,
  at,
  choice,
  expect,
  expectAll,
  here,
  list,
  listInParentheses,
  pick,
  pickOptional,
  rule,
  type Rule,
  spanFrom,
  when,
} from './notation.js';
import { expression } from './operators.js';
import { windowSpecification } from './windows.js';

export const select: Rule<Select> = rule('Select', () => {
  const start = expect('SELECT').startOffset;
  const isDistinct = pickOptional({ DISTINCT: true, ALL: false }) ?? false;
  const distinctOn = when(isDistinct, () => after('ON', () => listInParentheses(expression)));
  return {
    kind: 'select',
    distinct: isDistinct && distinctOn === undefined,
    distinctOn: distinctOn ?? [],
    items: when(isDistinct || !at('FROM'), () => list(selectItem)) ?? [],
    from: after('FROM', () => list(fromItem)) ?? [],
    where: after('WHERE', expression),
    groupBy: after('GROUP', groupBy),
    having: after('HAVING', expression),
    windows: after('WINDOW', () => list(namedWindow)) ?? [],
    span: spanFrom(start),
  };
});

export const selectItem: Rule<SelectItem> = rule('SelectItem', () => {
  const everything = when(at('*'), star);
  if (everything) return { expression: everything, alias: undefined };
  return { expression: expression(), alias: after('AS', label) ?? bareAlias() };
});

function groupBy(): GroupBy {
  expect('BY');
  const distinct = pickOptional({ DISTINCT: true, ALL: false }) ?? false;
  return { distinct, elements: list(groupingElement) };
}

const groupingElement: Rule<GroupingElement> = choice<GroupingElement>('an expression to group by', () => [
  () => {
    const start = here();
    const kind = pick({ ROLLUP: 'rollup', CUBE: 'cube' } as const);
    return { kind, items: listInParentheses(expression), span: spanFrom(start) };
  },
  () => {
    const siblingHeight = descend();
    const start = here();
    expectAll('GROUPING', 'SETS');
    const sets = listInParentheses(groupingElement);
    ascend(siblingHeight);
    return { kind: 'groupingSets', sets, span: spanFrom(start) };
  },
  () => when(at('(') && at(')', 2), emptySet) ?? expression(),
]);

function emptySet(): Expression {
  const start = here();
  expectAll('(', ')');
  return { kind: 'row', items: [], span: spanFrom(start) };
}

function namedWindow(): NamedWindow {
  const windowName = name();
  expect('AS');
  return { name: windowName, specification: windowSpecification() };
}
