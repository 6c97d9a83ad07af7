import type { Block, ColumnId, Scalar } from '@planisphere/cascades';

function fixedColumn(condition: Scalar): ColumnId | undefined {
  if (condition.kind !== 'comparison' || condition.operator !== '=') return undefined;
  const { left, right } = condition;
  const [side, other] = left.kind === 'constant' ? [right, left] : [left, right];
  return side.kind === 'column' && other.kind === 'constant' ? side.id : undefined;
}

/** Whether a step reads one table, and gives a value for each column of an enforced key. It then has one row at most. */
export function isKeyLookup({ relations, conditions }: Block): boolean {
  const [first] = relations;
  if (relations.length !== 1 || first.kind !== 'table') return false;
  const { table, columns: reads } = first.scan;
  const fixed = [...first.conditions, ...conditions].map(fixedColumn);
  const isFixed = (wanted: number): boolean =>
    reads.some(({ column, position }) => position === wanted && fixed.includes(column.id));
  return table.uniqueKeys.some(({ enforced, columns }) => enforced && columns.every(isFixed));
}
