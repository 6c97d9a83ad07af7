import { limitExceeded, MAX_PARAMETERS } from '../limits.js';
import type { CaseBranch, Expression } from '../tree/expressions.js';
import { callOf, specialCall } from './calls.js';
import { qualifiedName } from './names.js';
import {
  after,
  at,
  choice,
  expect,
  expectAll,
  here,
  inParentheses,
  insist,
  list,
  listInParentheses,
  peek,
  pick,
  repeatWhile,
  type Rule,
  spanFrom,
  spanOf,
  when,
} from './notation.js';
import { expression, prefixOperation } from './operators.js';
import { subquery } from './queries.js';
import { atTypedLiteral, typedLiteral, typeName } from './types.js';

/** All that can stand before the first infix operator. */
export const primary: Rule<Expression> = choice('an expression', () => [
  numberLiteral,
  stringLiteral,
  bitString,
  parameter,
  () => ({ kind: 'null', span: spanOf(expect('NULL')) }),
  () => ({ kind: 'boolean', value: pick({ TRUE: true, FALSE: false }), span: spanOf(peek(0)) }),
  () => ({ kind: 'default', span: spanOf(expect('DEFAULT')) }),
  scalarSubquery,
  parenthesized,
  exists,
  caseExpression,
  cast,
  row,
  array,
  specialCall,
  prefixOperation,
  () => when(atTypedLiteral(), typedLiteral) ?? columnOrCall(),
]);

function numberLiteral(): Expression {
  const token = expect('number');
  return { kind: 'number', text: token.image, span: spanOf(token) };
}

function stringLiteral(): Expression {
  const token = expect('string');
  return { kind: 'string', value: token.image, span: spanOf(token) };
}

/** `X'1F'` is `'x1F'::bit`. */
function bitString(): Expression {
  const token = expect('bit string');
  const span = spanOf(token);
  const type = { name: 'bit', modifiers: [], intervalFields: undefined, array: false, span };
  return { kind: 'cast', operand: { kind: 'string', value: token.image, span }, type, span };
}

function parameter(): Expression {
  const position = Number(peek().image.slice(1));
  insist(position > 0, 'a parameter numbered from $1');
  const span = spanOf(expect('parameter'));
  if (position > MAX_PARAMETERS) throw limitExceeded(MAX_PARAMETERS, 'parameters', span);
  return { kind: 'parameter', position, span };
}

function scalarSubquery(): Expression {
  const start = here();
  return { kind: 'subquery', query: subquery(), span: spanFrom(start) };
}

function parenthesized(): Expression {
  const start = here();
  const items = listInParentheses(expression);
  return items.length === 1 ? items[0] : { kind: 'row', items, span: spanFrom(start) };
}

function exists(): Expression {
  const start = expect('EXISTS before (').startOffset;
  return { kind: 'exists', query: subquery(), span: spanFrom(start) };
}

function caseExpression(): Expression {
  const start = expect('CASE').startOffset;
  const operand = when(!at('WHEN'), expression);
  const branches = [caseBranch()];
  repeatWhile(
    () => at('WHEN'),
    () => branches.push(caseBranch()),
  );
  const otherwise = after('ELSE', expression);
  expect('END');
  return { kind: 'case', operand, branches, otherwise, span: spanFrom(start) };
}

function caseBranch(): CaseBranch {
  expect('WHEN');
  const condition = expression();
  expect('THEN');
  return { condition, result: expression() };
}

function cast(): Expression {
  const start = here();
  expectAll('CAST', '(');
  const operand = expression();
  expect('AS');
  const type = typeName();
  expect(')');
  return { kind: 'cast', operand, type, span: spanFrom(start) };
}

function row(): Expression {
  const start = expect('ROW before (').startOffset;
  const items = inParentheses(() => when(!at(')'), () => list(expression))) ?? [];
  return { kind: 'row', items, span: spanFrom(start) };
}

function array(): Expression {
  const start = here();
  expectAll('ARRAY', '[');
  const items = when(!at(']'), () => list(expression)) ?? [];
  expect(']');
  return { kind: 'array', items, span: spanFrom(start) };
}

function columnOrCall(): Expression {
  const start = here();
  const path = qualifiedName();
  const { qualifiers, name, span } = path;
  const star = after('.', (): Expression => {
    expect('*');
    return { kind: 'star', qualifiers: [qualifiers, name].flat(), span: spanFrom(start) };
  });
  return star ?? when(at('('), () => callOf(path)) ?? { kind: 'column', qualifiers, name, span };
}
