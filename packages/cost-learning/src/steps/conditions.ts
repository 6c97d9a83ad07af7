import {
  type Column,
  type ColumnId,
  constantValue,
  mapOperands,
  ROW_ID,
  type Scalar,
  scalarKey,
  type Scan,
} from '@planisphere/cascades';
import { type Hash, hashText } from './hash.js';

/** Names a column by what it is, rather than by its id in one query. */
export type Labeller = (column: Column) => Hash;

export function columnLabels({ table, columns }: Scan): Map<ColumnId, Hash> {
  const nameAt = (position: number): string => (position === ROW_ID ? '' : table.columns[position].name);
  return new Map(columns.map(({ column, position }) => [column.id, hashText(nameAt(position))]));
}

/** With `numbers`, the numeric constants are moved there, and the hash is that of the template that remains. */
export function hashScalar(scalar: Scalar, labelOf: Labeller, numbers?: number[]): Hash {
  const relabel = (node: Scalar): Scalar => {
    if (node.kind === 'column') return { ...node, id: labelOf(node) };
    if (node.kind !== 'constant' || !numbers) return mapOperands(node, relabel);
    const value = constantValue(node);
    if (typeof value !== 'number' || !Number.isFinite(value)) return node;
    return { kind: 'column', id: -numbers.push(value), name: '', type: node.type };
  };
  return hashText(scalarKey(relabel(scalar)));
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
