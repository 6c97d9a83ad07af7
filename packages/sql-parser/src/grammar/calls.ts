import { unsupported } from '../errors/unsupported.js';
import type { Expression, FunctionCall, Star } from '../tree/expressions.js';
import type { TokenName } from '../tokens/vocabulary.js';
import type { Name, QualifiedName } from '../tree/source.js';
import {
  action,
  after,
  at,
  choice,
  expect,
  expectAll,
  here,
  inParentheses,
  list,
  pick,
  pickOptional,
  rule,
  type Rule,
  spanFrom,
  spanOf,
  type TokenTable,
  when,
} from './notation.js';
import { arithmetic, expression } from './operators.js';
import { optionalOrderBy, orderBy, windowReference } from './windows.js';

const CLOCK_FUNCTIONS: TokenTable<string> = {
  CURRENT_DATE: 'current_date',
  CURRENT_TIME: 'current_time',
  CURRENT_TIMESTAMP: 'current_timestamp',
  LOCALTIME: 'localtime',
  LOCALTIMESTAMP: 'localtimestamp',
};

const BUILT_IN_SCHEMAS = new Set(['pg_catalog', 'public']);

/** The call that a piece of special syntax stands for, which ends at the last token taken. */
export function plainCall(text: string, args: readonly Expression[], start: number): FunctionCall {
  const span = spanFrom(start);
  const name = { text, span };
  return {
    kind: 'call',
    name,
    args,
    distinct: false,
    orderBy: [],
    withinGroup: [],
    filter: undefined,
    over: undefined,
    span,
  };
}

export function star(): Star {
  return { kind: 'star', qualifiers: [], span: spanOf(expect('*')) };
}

/** All that follows the name of a function. */
export const callOf: Rule<FunctionCall, [path: QualifiedName]> = rule('Call', (path) => {
  expect('(');
  const distinct = pickOptional({ DISTINCT: true, ALL: false }) ?? false;
  const args = when(at('*'), () => [star()]) ?? when(distinct || !at(')'), () => list(expression)) ?? [];
  const order = optionalOrderBy();
  expect(')');
  const withinGroup = after('WITHIN', withinGroupOrder) ?? [];
  const filter = after('FILTER', filterCondition);
  const over = after('OVER', windowReference);
  return action(() => {
    const span = spanFrom(path.span.start);
    return { kind: 'call', name: functionName(path), args, distinct, orderBy: order, withinGroup, filter, over, span };
  });
});

function functionName({ qualifiers, name, span }: QualifiedName): Name {
  const schema = qualifiers.at(-1)?.text;
  if (schema !== undefined && !BUILT_IN_SCHEMAS.has(schema.toLowerCase())) {
    throw unsupported('a function in another schema', span);
  }
  return { text: name.text.toLowerCase(), span };
}

function withinGroupOrder(): FunctionCall['withinGroup'] {
  expect('GROUP');
  return inParentheses(orderBy);
}

function filterCondition(): Expression {
  expectAll('(', 'WHERE');
  const condition = expression();
  expect(')');
  return condition;
}

/** The functions that SQL gives a syntax of their own. */
export const specialCall: Rule<FunctionCall> = choice('a function', () => [
  clock,
  () => keywordCall('EXTRACT', 'extract', extractArguments),
  () => keywordCall('SUBSTRING', 'substring', substringArguments),
  () => keywordCall('POSITION', 'strpos', positionArguments),
  () => keywordCall('OVERLAY', 'overlay', overlayArguments),
  trim,
]);

function keywordCall(keyword: TokenName, name: string, args: Rule<Expression[]>): FunctionCall {
  const start = expect(keyword).startOffset;
  return plainCall(name, inParentheses(args), start);
}

function clock(): FunctionCall {
  const start = here();
  const name = pick(CLOCK_FUNCTIONS);
  const args = when(at('('), () => inParentheses(() => when(!at(')'), () => [expression()])));
  return plainCall(name, args ?? [], start);
}

function extractArguments(): Expression[] {
  const field = when(at('string'), () => expect('string')) ?? expect('name');
  expect('FROM');
  return [{ kind: 'string', value: field.image.toLowerCase(), span: spanOf(field) }, expression()];
}

function furtherArguments(): Expression[] {
  return after(',', () => list(expression)) ?? [];
}

function substringArguments(): Expression[] {
  const text = expression();
  const early = after('FROM', expression);
  const length = after('FOR', expression);
  const from = early ?? when(length !== undefined, () => after('FROM', expression));
  if (length) return [text, from ?? { kind: 'number', text: '1', span: length.span }, length];
  return from ? [text, from] : [text, ...furtherArguments()];
}

function positionArguments(): Expression[] {
  const sought = arithmetic();
  expect('IN');
  return [arithmetic(), sought];
}

function overlayArguments(): Expression[] {
  const text = expression();
  const placed = after('PLACING', () => {
    const replacement = expression();
    expect('FROM');
    return [replacement, expression(), ...(after('FOR', () => [expression()]) ?? [])];
  });
  return [text, ...(placed ?? furtherArguments())];
}

function trim(): FunctionCall {
  const start = here();
  expectAll('TRIM', '(');
  const name = pickOptional({ BOTH: 'btrim', LEADING: 'ltrim', TRAILING: 'rtrim' }) ?? 'btrim';
  const before = when(!at('FROM'), () => list(expression)) ?? [];
  const following = after('FROM', () => list(expression)) ?? [];
  expect(')');
  return plainCall(name, [...following, ...before], start);
}
