import type { ComparisonOperator } from '@planisphere/cascades';
import { commonForm, LASTING_TEXT } from '../values/form.js';
import type { KernelBuilder } from './kernel-builder.js';
import { asText, convert, type Operand } from './operand.js';

export type OrderOperator = Exclude<ComparisonOperator, 'is not distinct from'>;

const JAVASCRIPT_OPERATORS = { '=': '===', '<>': '!==', '<': '<', '<=': '<=', '>': '>', '>=': '>=' } as const;

/** Brings two operands to one form, without merging dictionaries. */
export function align(kernel: KernelBuilder, left: Operand, right: Operand): [Operand, Operand] {
  const [leftForm, rightForm] = [left.form, right.form];
  if (leftForm.kind === 'code' && rightForm.kind === 'code' && leftForm.dictionary === rightForm.dictionary)
    return [left, right];
  const form = leftForm.kind === 'code' && rightForm.kind === 'code' ? LASTING_TEXT : commonForm([leftForm, rightForm]);
  return [convert(kernel, left, form), convert(kernel, right, form)];
}

/** NaN equals itself and is the largest. */
function compareFloats(operator: OrderOperator, left: string, right: string): string {
  const atMost = (a: string, b: string): string => `(${a} <= ${b} || ${b} !== ${b})`;
  const equal = `(${left} === ${right} || (${left} !== ${left} && ${right} !== ${right}))`;
  const [forward, backward] = [atMost(left, right), atMost(right, left)];
  return { '=': equal, '<>': `!${equal}`, '<=': forward, '>=': backward, '<': `!${backward}`, '>': `!${forward}` }[
    operator
  ];
}

/** A JavaScript condition on two operands. It is safe, but meaningless, when one is NULL. */
export function comparison(kernel: KernelBuilder, operator: OrderOperator, first: Operand, second: Operand): string {
  const [left, right] = align(kernel, first, second);
  const symbol = JAVASCRIPT_OPERATORS[operator];
  const isEquality = operator === '=' || operator === '<>';
  switch (left.form.kind) {
    case 'float':
      return compareFloats(operator, left.code, right.code);
    case 'text': {
      const texts = `${left.code}, ${left.length}, ${right.code}, ${right.length}`;
      return isEquality ? `${operator === '=' ? '' : '!'}equalTexts(${texts})` : `(compareTexts(${texts}) ${symbol} 0)`;
    }
    case 'interval':
      return `(compareIntervals(${left.code}, ${right.code}) ${symbol} 0)`;
    case 'string':
      if (!isEquality) return `(compareStrings(${left.code}, ${right.code}) ${symbol} 0)`;
      break;
    default:
  }
  return `(${left.code} ${symbol} ${right.code})`;
}

/** The condition that two operands are equal or both NULL. */
export function notDistinct(kernel: KernelBuilder, left: Operand, right: Operand): string {
  const equal = comparison(kernel, '=', left, right);
  if (!left.isNull && !right.isNull) return equal;
  const [leftNull, rightNull] = [left.isNull ?? '0', right.isNull ?? '0'];
  return `(${leftNull} === ${rightNull} && (${leftNull} === 1 || ${equal}))`;
}

function hashOne(kernel: KernelBuilder, hash: string, operand: Operand): string {
  const { form, code } = operand;
  switch (form.kind) {
    case 'integer':
      return `${form.lane === 'int32' ? 'hashInt32' : 'hashExact'}(${hash}, ${code})`;
    case 'code':
      return `hashInt32(${hash}, ${code})`;
    case 'float':
      return `hashFloat(${hash}, ${code})`;
    case 'wide':
      return `hashWide(${hash}, ${code})`;
    case 'interval':
      return `hashInterval(${hash}, ${code})`;
    case 'text':
    case 'string': {
      const text = asText(kernel, operand);
      return `hashText(${hash}, ${text.code}, ${text.length})`;
    }
  }
}

/** Names the hash of some keys. Dictionary codes are hashed as they are. */
export function hashOf(kernel: KernelBuilder, keys: readonly Operand[]): string {
  return keys.reduce((hash, key) => {
    const present = hashOne(kernel, hash, key);
    return kernel.constant('hash', key.isNull ? `${key.isNull} ? hashInt32(${hash}, NULL_WORD) : ${present}` : present);
  }, '0');
}
