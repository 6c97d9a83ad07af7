import type { BinaryOperator, UnaryOperator } from './tree/expressions.js';

/** PostgreSQL's levels of precedence, loosest first. */
export const Precedence = {
  none: 0,
  or: 1,
  and: 2,
  not: 3,
  is: 4,
  comparison: 5,
  /** `BETWEEN`, `IN`, `LIKE`, `ILIKE` and `SIMILAR TO`. */
  membership: 6,
  /** `||`, `~` and every other operator without a level of its own. */
  other: 7,
  sum: 8,
  product: 9,
  power: 10,
  timeZone: 11,
  collate: 12,
  sign: 13,
  cast: 14,
  primary: 15,
} as const;

const { is, comparison, other, sum, product, power, sign } = Precedence;

// prettier-ignore
export const BINARY_PRECEDENCE: Readonly<Record<BinaryOperator, number>> = {
  'is distinct from': is, 'is not distinct from': is,
  '=': comparison, '<>': comparison, '<': comparison, '<=': comparison, '>': comparison, '>=': comparison,
  '||': other, '~': other, '~*': other, '!~': other, '!~*': other, '^@': other,
  '&': other, '|': other, '#': other, '<<': other, '>>': other,
  '+': sum, '-': sum,
  '*': product, '/': product, '%': product,
  '^': power,
};

// prettier-ignore
export const UNARY_PRECEDENCE: Readonly<Record<UnaryOperator, number>> = {
  not: Precedence.not,
  '~': other, '@': other, '|/': other, '||/': other,
  '-': sign, '+': sign,
};
