import type { FromItem, Join, JoinCondition, TableAlias } from '../tree/queries.js';
import { callOf } from './calls.js';
import { ascend, descend, grow } from './depth.js';
import { atFileReader, fileReader } from './files.js';
import { nameList, optionalAlias, optionalNameList, qualifiedName } from './names.js';
import {
  accept,
  acceptAll,
  at,
  choice,
  expect,
  expectAll,
  here,
  insist,
  lookUp,
  pickOptional,
  repeatWhile,
  rule,
  type Rule,
  spanFrom,
  type TokenTable,
  when,
} from './notation.js';
import { expression } from './operators.js';
import { subquery } from './queries.js';

const OUTER_JOINS: TokenTable<Join['type']> = { LEFT: 'left', RIGHT: 'right', FULL: 'full' };
const INNER_JOINS: TokenTable<Join['type']> = { INNER: 'inner', CROSS: 'cross' };
const JOIN_STARTS: TokenTable<unknown> = { ...OUTER_JOINS, ...INNER_JOINS, NATURAL: true, JOIN: true };

export const fromItem: Rule<FromItem> = rule('FromItem', () => {
  const siblingHeight = descend();
  const start = here();
  let item = tablePrimary();
  repeatWhile(
    () => lookUp(JOIN_STARTS) !== undefined,
    () => {
      item = join(item, start);
      grow();
    },
  );
  ascend(siblingHeight);
  return item;
});

const join: Rule<Join, [left: FromItem, start: number]> = rule('Join', (left, start) => {
  const natural = accept('NATURAL');
  insist(!natural || !at('CROSS'), 'JOIN');
  const outer = pickOptional(OUTER_JOINS);
  when(outer !== undefined, () => accept('OUTER'));
  const type = outer ?? pickOptional(INNER_JOINS) ?? 'inner';
  expect('JOIN');
  // In `a JOIN b JOIN c ON x ON y`, the inner join comes before the outer one's condition.
  const qualified = when(!natural && type !== 'cross', () => ({ right: fromItem(), condition: joinCondition() }));
  const right = qualified?.right ?? tablePrimary();
  const condition: JoinCondition | undefined = natural ? { kind: 'natural' } : qualified?.condition;
  return { kind: 'join', type, left, right, condition, alias: undefined, span: spanFrom(start) };
});

const joinCondition = choice<JoinCondition>('ON or USING', () => [
  () => expectAll('ON') && { kind: 'on', expression: expression() },
  () => expectAll('USING') && { kind: 'using', columns: nameList() },
]);

function tablePrimary(): FromItem {
  const start = here();
  return tableSource(start, accept('LATERAL'));
}

const tableSource: Rule<FromItem, [start: number, lateral: boolean]> = choice('a table', () => [
  (start, lateral) => ({ kind: 'derived', lateral, query: subquery(), alias: tableAlias(), span: spanFrom(start) }),
  (start) => ({ kind: 'file', path: expect('string').image, options: [], alias: tableAlias(), span: spanFrom(start) }),
  parenthesizedJoin,
  tableOrFunction,
]);

function parenthesizedJoin(start: number): FromItem {
  expect('(');
  const item = fromItem();
  insist(item.kind === 'join' && item.alias === undefined, 'JOIN');
  expect(')');
  const alias = tableAlias();
  return alias ? { ...item, alias, span: spanFrom(start) } : item;
}

function tableOrFunction(start: number): FromItem {
  accept('ONLY');
  const file = when(atFileReader(), fileReader);
  if (file) return { kind: 'file', ...file, alias: tableAlias(), span: spanFrom(start) };
  const table = qualifiedName();
  const tableFunction = when(at('('), (): FromItem => {
    const call = callOf(table);
    const ordinality = when(at('ORDINALITY', 2), () => acceptAll('WITH', 'ORDINALITY')) ?? false;
    return { kind: 'function', call, ordinality, alias: tableAlias(), span: spanFrom(start) };
  });
  if (tableFunction) return tableFunction;
  const chosen = when(at('PARTITION') && at('(', 2), () => expectAll('PARTITION') && { partitions: nameList() });
  return { kind: 'table', table, ...chosen, alias: tableAlias(), span: spanFrom(start) };
}

function tableAlias(): TableAlias | undefined {
  const name = optionalAlias();
  const columns = when(name !== undefined, optionalNameList);
  return name && columns && { name, columns };
}
