import { ROW_ID, type Scan } from '../algebra/logical-plan.js';
import { constantValue } from '../scalar/constant.js';
import { scalarKey } from '../scalar/key.js';
import { MIRRORED_OPERATORS } from '../scalar/logic.js';
import type { Column, ColumnId, Constant, Scalar } from '../scalar/scalar.js';
import { operandsOf } from '../scalar/traversal.js';
import { typeName } from '../types/type-name.js';
import { type Hash, hashBag, hashList, hashPair, hashText } from './hash.js';

/** Names a column by what it is, rather than by its id in one query. */
export type Labeller = (column: Column) => Hash;

export function columnLabels({ table, columns }: Scan): Map<ColumnId, Hash> {
  const nameAt = (position: number): string => (position === ROW_ID ? '' : table.columns[position].name);
  return new Map(columns.map(({ column, position }) => [column.id, hashText(nameAt(position))]));
}

/** With `numbers`, the numeric constants are moved there, and the hash is that of the template that remains. */
export function hashScalar(scalar: Scalar, labelOf: Labeller, numbers?: number[]): Hash {
  const hashOf = (operand: Scalar): Hash => hashScalar(operand, labelOf, numbers);
  switch (scalar.kind) {
    case 'column':
      return labelOf(scalar);
    case 'constant': {
      const value = numbers && constantValue(scalar);
      return numbers && typeof value === 'number' && Number.isFinite(value)
        ? numbers.push(value)
        : hashConstant(scalar);
    }
    case 'comparison': {
      const [left, right] = [hashOf(scalar.left), hashOf(scalar.right)];
      const operator = hashText(left <= right ? scalar.operator : MIRRORED_OPERATORS[scalar.operator]);
      return hashPair(hashPair(operator, Math.min(left, right)), Math.max(left, right));
    }
    case 'and':
    case 'or':
      return hashPair(hashText(scalar.kind), hashBag(scalar.operands.map(hashOf)));
    case 'in':
      return hashPair(hashOf(scalar.operand), hashBag(scalar.values.map(hashConstant)));
    default: {
      const name = scalar.kind === 'call' ? `${scalar.name}()` : scalar.kind;
      const head = hashText(scalar.kind === 'cast' ? typeName(scalar.type) : name);
      return hashPair(head, hashList(operandsOf(scalar).map(hashOf)));
    }
  }
}

function hashConstant(constant: Constant): Hash {
  return hashText(scalarKey(constant));
}

/** A test of one column against constants, whose selectivity a histogram can tell. */
export interface SimpleTest {
  readonly column: Column;
  readonly form: 'lower' | 'upper' | 'exact';
}

export function asSimpleTest(condition: Scalar): SimpleTest | undefined {
  switch (condition.kind) {
    case 'not':
      return condition.operand.kind === 'comparison' ? undefined : asSimpleTest(condition.operand);
    case 'isNull':
    case 'in':
      return condition.operand.kind === 'column' ? { column: condition.operand, form: 'exact' } : undefined;
    case 'comparison': {
      const { operator, left, right } = condition;
      if (left.kind !== 'column' || right.kind !== 'constant') return undefined;
      if (operator === '>' || operator === '>=') return { column: left, form: 'lower' };
      return { column: left, form: operator === '<' || operator === '<=' ? 'upper' : 'exact' };
    }
    default:
      return undefined;
  }
}
