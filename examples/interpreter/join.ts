import {
  and,
  compare,
  compileKey,
  compileScalar,
  type HashJoinOperator,
  isNull,
  type LookupJoinOperator,
  type NestedLoopJoinOperator,
  or,
  type Row,
  TRUE,
} from 'planisphere/cascades';
import type { Relation } from './interpreter.js';

export function groupBy(rows: readonly Row[], keyOf: (row: Row) => string): Map<string, Row[]> {
  const groups = new Map<string, Row[]>();
  for (const row of rows) {
    const key = keyOf(row);
    if (!groups.get(key)?.push(row)) groups.set(key, [row]);
  }
  return groups;
}

/** A hash join. Without keys all right rows share one bucket, which makes it a nested loop. */
export function join(
  node: HashJoinOperator | NestedLoopJoinOperator | LookupJoinOperator,
  left: Relation,
  right: Relation,
): Relation {
  const allKeys = 'keys' in node ? node.keys : [];
  const mark = 'mark' in node ? node.mark : undefined;
  // The key of an IN gives NULL in place of no match, so it is tested on every pair.
  const keys = allKeys.filter(({ nulls }) => nulls !== 'unknown');
  const inTest = allKeys.length > keys.length ? compare('=', allKeys[0].left, allKeys[0].right) : undefined;

  const both = [...left.columns, ...right.columns];
  const buckets = groupBy(
    right.rows,
    compileKey(
      keys.map((key) => key.right),
      right.columns,
    ),
  );
  const keyOf = compileKey(
    keys.map((key) => key.left),
    left.columns,
  );
  const hasNullKey = compileScalar(
    or(keys.filter(({ nulls }) => nulls === 'reject').map((key) => isNull(key.left))),
    left.columns,
  );
  const isMatch = compileScalar(and(node.conditions), both);
  const test = compileScalar(inTest ?? mark?.test ?? TRUE, both);
  const unmatched = new Set(node.type === 'full' ? right.rows : []);

  const rows = left.rows.flatMap((row): Row[] => {
    const candidates = hasNullKey(row) ? [] : (buckets.get(keyOf(row)) ?? []);
    const matches = candidates.filter((other) => isMatch([...row, ...other]) === true);
    if (node.type === 'semi') return matches.length > 0 ? [row] : [];
    if (node.type === 'anti') return matches.length > 0 ? [] : [row];
    const pairs = matches.map((other) => [...row, ...other]);
    if (node.type === 'mark') {
      const outcomes = pairs.map(test);
      return [[...row, outcomes.includes(true) || (outcomes.includes(null) ? null : false)]];
    }
    if (node.type === 'single' && matches.length > 1) throw new Error('A subquery gave more than one row');
    for (const other of matches) unmatched.delete(other);
    return matches.length > 0 || node.type === 'inner' ? pairs : [[...row, ...right.columns.map(() => null)]];
  });
  for (const other of unmatched) rows.push([...left.columns.map(() => null), ...other]);
  return { columns: mark ? [...left.columns, mark.column] : both, rows };
}
