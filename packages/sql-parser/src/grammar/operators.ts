import { BINARY_PRECEDENCE, Precedence, UNARY_PRECEDENCE } from '../precedence.js';
import { indexed } from '../tokens/vocabulary.js';
import type {
  BinaryOperator,
  Expression,
  IsTest,
  PatternMatch,
  QuantifiedOperator,
  UnaryOperator,
} from '../tree/expressions.js';
import { plainCall } from './calls.js';
import { ascend, descend, grow } from './depth.js';
import { qualifiedName } from './names.js';
import {
  accept,
  action,
  after,
  at,
  choice,
  expect,
  expectAll,
  here,
  inParentheses,
  insist,
  listInParentheses,
  lookUp,
  peek,
  pick,
  pickOptional,
  repeatWhile,
  rule,
  type Rule,
  spanFrom,
  type TokenTable,
  when,
} from './notation.js';
import { primary } from './primaries.js';
import { subquery } from './queries.js';
import { typeName } from './types.js';

/** A rule for what follows a left operand, which began at the given offset. */
type Infix = Rule<Expression, [left: Expression, start: number]>;

/** The same, for operators that `NOT` may precede. */
type NegatableInfix = Rule<Expression, [left: Expression, start: number, negated: boolean]>;

const PREFIX_OPERATORS: TokenTable<UnaryOperator> = {
  NOT: 'not',
  '-': '-',
  '+': '+',
  '~': '~',
  '@': '@',
  '|/': '|/',
  '||/': '||/',
};

// prettier-ignore
const QUANTIFIABLE_OPERATORS: TokenTable<BinaryOperator & QuantifiedOperator> = {
  '=': '=', '<>': '<>', '!=': '<>', '<': '<', '<=': '<=', '>': '>', '>=': '>=',
  '~': '~', '~*': '~*', '!~': '!~', '!~*': '!~*',
};

// prettier-ignore
const ARITHMETIC_OPERATORS: TokenTable<BinaryOperator> = {
  '+': '+', '-': '-', '*': '*', '/': '/', '%': '%', '^': '^',
  '||': '||', '^@': '^@', '&': '&', '|': '|', '#': '#', '<<': '<<', '>>': '>>',
};

const LIKE_SYMBOLS: TokenTable<{ readonly operator: 'like' | 'ilike'; readonly negated: boolean }> = {
  '~~': { operator: 'like', negated: false },
  '~~*': { operator: 'ilike', negated: false },
  '!~~': { operator: 'like', negated: true },
  '!~~*': { operator: 'ilike', negated: true },
};

const QUANTIFIERS: TokenTable<'any' | 'all'> = { ANY: 'any', SOME: 'any', ALL: 'all' };
const TESTS: TokenTable<IsTest['test']> = { NULL: 'null', TRUE: 'true', FALSE: 'false', UNKNOWN: 'unknown' };

const { is, membership, other } = Precedence;

// prettier-ignore
const INFIX_PRECEDENCE = indexed({
  ...BINARY_PRECEDENCE,
  OR: Precedence.or, AND: Precedence.and, IS: is, ISNULL: is, NOTNULL: is, '!=': Precedence.comparison,
  NOT: membership, BETWEEN: membership, IN: membership, LIKE: membership, ILIKE: membership, SIMILAR: membership,
  '~~': other, '~~*': other, '!~~': other, '!~~*': other, OVERLAPS: other,
  AT: Precedence.timeZone, COLLATE: Precedence.collate, '::': Precedence.cast,
} satisfies TokenTable<number>);

function nextPrecedence(): number {
  return INFIX_PRECEDENCE[peek().kind.index] ?? Precedence.none;
}

export function expression(): Expression {
  return tighterThan(Precedence.none);
}

/** An expression that stops before `IN`, `NOT`, `AND` and the like, which the caller has a use for. */
export function arithmetic(): Expression {
  return tighterThan(membership);
}

/** Precedence climbing: an expression whose operators all bind more tightly than the given level. */
const tighterThan: Rule<Expression, [level: number]> = rule('Expression', (level) => {
  const siblingHeight = descend();
  const start = here();
  let left = primary();
  grow();
  repeatWhile(
    () => nextPrecedence() > level,
    () => {
      left = infixOperation(left, start);
      grow();
    },
  );
  ascend(siblingHeight);
  return left;
});

export const prefixOperation = rule('PrefixOperation', (): Expression => {
  const start = here();
  const operator = pick(PREFIX_OPERATORS);
  const isBeforeNumber = at('number');
  const operand = tighterThan(UNARY_PRECEDENCE[operator]);
  // The least value of an integer type has no positive counterpart to negate.
  if (operator === '-' && isBeforeNumber && operand.kind === 'number') {
    return { kind: 'number', text: `-${operand.text}`, span: spanFrom(start) };
  }
  return { kind: 'unary', operator, operand, span: spanFrom(start) };
});

const infixOperation: Infix = choice('an operator', () => [
  comparison,
  (left, start) => binary(left, start, pick(ARITHMETIC_OPERATORS)),
  (left, start) => logical(left, start, 'AND'),
  (left, start) => logical(left, start, 'OR'),
  isOperation,
  (operand, start) => {
    const negated = pick({ ISNULL: false, NOTNULL: true });
    return { kind: 'is', operand, negated, test: 'null', span: spanFrom(start) };
  },
  (left, start) => negatable(left, start, accept('NOT')),
  (left, start) => {
    const { operator, negated } = pick(LIKE_SYMBOLS);
    return patternMatch(left, start, negated, operator, other);
  },
  (operand, start) => {
    expect('::');
    return { kind: 'cast', operand, type: typeName(), span: spanFrom(start) };
  },
  (operand, start) => {
    expect('COLLATE');
    return { kind: 'collate', operand, collation: qualifiedName().name, span: spanFrom(start) };
  },
  (left, start) => {
    expectAll('AT', 'TIME', 'ZONE');
    return plainCall('timezone', [tighterThan(Precedence.timeZone), left], start);
  },
  overlaps,
]);

function binary(left: Expression, start: number, operator: BinaryOperator): Expression {
  const level = BINARY_PRECEDENCE[operator];
  const right = tighterThan(level);
  if (level === Precedence.comparison) insist(nextPrecedence() !== level, 'AND or OR between comparisons');
  return { kind: 'binary', operator, left, right, span: spanFrom(start) };
}

function comparison(left: Expression, start: number): Expression {
  const operator = pick(QUANTIFIABLE_OPERATORS);
  return optionalQuantified(left, start, operator) ?? binary(left, start, operator);
}

function optionalQuantified(operand: Expression, start: number, operator: QuantifiedOperator): Expression | undefined {
  return when(lookUp(QUANTIFIERS) !== undefined, (): Expression => {
    const quantifier = pick(QUANTIFIERS);
    const query = when(at('( before query'), subquery);
    if (query) return { kind: 'quantifiedQuery', operator, quantifier, operand, query, span: spanFrom(start) };
    const array = inParentheses(expression);
    return { kind: 'quantifiedArray', operator, quantifier, operand, array, span: spanFrom(start) };
  });
}

function logical(first: Expression, start: number, keyword: 'AND' | 'OR'): Expression {
  const operator = keyword === 'AND' ? 'and' : 'or';
  const operands = [first];
  const next = (): void => {
    expect(keyword);
    operands.push(tighterThan(Precedence[operator]));
  };
  next();
  repeatWhile(() => at(keyword), next);
  return { kind: 'logical', operator, operands, span: spanFrom(start) };
}

function isOperation(operand: Expression, start: number): Expression {
  expect('IS');
  const negated = accept('NOT');
  const distinctness = after('DISTINCT', () => {
    expect('FROM');
    return binary(operand, start, negated ? 'is not distinct from' : 'is distinct from');
  });
  return distinctness ?? { kind: 'is', operand, negated, test: pick(TESTS), span: spanFrom(start) };
}

const negatable: NegatableInfix = choice('IN, BETWEEN, LIKE, ILIKE or SIMILAR TO', () => [
  inOperation,
  between,
  (left, start, negated) => patternMatch(left, start, negated, pick({ LIKE: 'like', ILIKE: 'ilike' }), membership),
  (left, start, negated) => {
    expectAll('SIMILAR', 'TO');
    return patternMatch(left, start, negated, 'similar to', membership);
  },
]);

function inOperation(operand: Expression, start: number, negated: boolean): Expression {
  expect('IN');
  const query = when(at('( before query'), subquery);
  if (query) return { kind: 'inQuery', operand, negated, query, span: spanFrom(start) };
  return { kind: 'inList', operand, negated, items: listInParentheses(expression), span: spanFrom(start) };
}

function between(operand: Expression, start: number, negated: boolean): Expression {
  expect('BETWEEN');
  const symmetric = pickOptional({ SYMMETRIC: true, ASYMMETRIC: false }) ?? false;
  const low = tighterThan(Precedence.not);
  expect('AND');
  return { kind: 'between', operand, negated, symmetric, low, high: arithmetic(), span: spanFrom(start) };
}

function patternMatch(
  operand: Expression,
  start: number,
  negated: boolean,
  operator: PatternMatch['operator'],
  level: number,
): Expression {
  const quantified =
    operator === 'similar to' ? undefined : optionalQuantified(operand, start, negated ? `not ${operator}` : operator);
  if (quantified) return quantified;
  const pattern = tighterThan(level);
  const escape = after('ESCAPE', arithmetic);
  return { kind: 'like', operator, operand, negated, pattern, escape, span: spanFrom(start) };
}

function overlaps(left: Expression, start: number): Expression {
  const period = action(() => (left.kind === 'row' ? left.items : []));
  action(() => insist(period.length === 2, 'a pair (start, end) before OVERLAPS'));
  expectAll('OVERLAPS', '(');
  const otherStart = expression();
  expect(',');
  const otherEnd = expression();
  expect(')');
  return action(() => plainCall('overlaps', [...period, otherStart, otherEnd], start));
}
