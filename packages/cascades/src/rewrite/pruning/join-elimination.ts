import { filter, join, project } from '../../algebra/builders.js';
import type { ColumnSet } from '../../algebra/column-set.js';
import { matchesAtMostOne, scannedColumns } from '../../algebra/derive-dependencies.js';
import type { Filter, Join, LogicalPlan, Scan } from '../../algebra/logical-plan.js';
import { freeColumnsOfAll, outputOf, propertiesOf } from '../../algebra/logical-properties.js';
import { nullRejectedColumns } from '../../algebra/nullability.js';
import { inputsOf } from '../../algebra/plan-structure.js';
import type { ForeignKey } from '../../catalog/table.js';
import { cast } from '../../scalar/conversion.js';
import { isNull, not } from '../../scalar/logic.js';
import type { Column, Scalar } from '../../scalar/scalar.js';
import { partition } from '../expressions.js';
import type { PruningRule } from '../rule.js';
import { hasExactlyOneRow } from '../subqueries/hoister.js';

/**
 *     SELECT l.* FROM l LEFT JOIN r ON r.id = l.a  =>  SELECT * FROM l
 *
 * The join gives each left row once, and nothing that it adds is read. The same goes for an unread subquery.
 */
const eliminateUnusedJoin: PruningRule<Join> = {
  name: 'EliminateUnusedJoin',
  on: ['join'],
  apply({ type, left, right, conditions, mark }, needed) {
    if (mark) return needed.has(mark.column.id) ? undefined : left;
    if (outputOf(right).intersects(needed)) return undefined;
    const keepsEachRowOnce =
      type === 'single' ||
      (type === 'left' && matchesAtMostOne(conditions, propertiesOf(right))) ||
      (type === 'inner' && conditions.length === 0 && hasExactlyOneRow(right));
    return keepsEachRowOnce ? left : undefined;
  },
};

/**
 *     SELECT o.* FROM orders o JOIN customer c ON c.id = o.customer  =>  SELECT * FROM orders WHERE customer IS NOT NULL
 *
 * An enforced foreign key without a NULL has exactly one match in the whole of the table that it refers to.
 */
const eliminateForeignKeyJoin: PruningRule<Join> = {
  name: 'EliminateForeignKeyJoin',
  on: ['join'],
  apply({ type, left, right, conditions }, needed) {
    if (type !== 'inner' && type !== 'semi') return undefined;
    return (
      withoutParent(left, right, conditions, needed) ??
      (type === 'inner' ? withoutParent(right, left, conditions, needed) : undefined)
    );
  },
};

function withoutParent(
  child: LogicalPlan,
  parent: LogicalPlan,
  conditions: readonly Scalar[],
  needed: ColumnSet,
): LogicalPlan | undefined {
  if (parent.kind !== 'scan' || conditions.length === 0) return undefined;
  const parentOutput = outputOf(parent);
  if (!parentOutput.intersect(needed).isSubsetOf(freeColumnsOfAll(conditions))) return undefined;

  const pairs = conditions.flatMap((condition) => equatedColumns(condition, parentOutput) ?? []);
  const source = pairs.length === conditions.length ? scanOf(child, pairs[0].child) : undefined;
  if (!source?.table.foreignKeys.some((key) => isJoinedOn(key, source, parent, pairs))) return undefined;

  const { notNull } = propertiesOf(child);
  const present = pairs.filter((pair) => !notNull.has(pair.child.id)).map((pair) => not(isNull(pair.child)));
  const copies = pairs.map((pair) => ({ column: pair.parent, value: cast(pair.child, pair.parent.type) }));
  return project(filter(child, present), copies);
}

interface ColumnPair {
  readonly child: Column;
  readonly parent: Column;
}

function equatedColumns(condition: Scalar, parentOutput: ColumnSet): ColumnPair | undefined {
  if (condition.kind !== 'comparison' || condition.operator !== '=') return undefined;
  const { left, right } = condition;
  if (left.kind !== 'column' || right.kind !== 'column') return undefined;
  return parentOutput.has(left.id) ? { child: right, parent: left } : { child: left, parent: right };
}

/** The scan that defines an output column, if one does. */
function scanOf(plan: LogicalPlan, column: Column): Scan | undefined {
  if (plan.kind === 'scan') return plan;
  const input = inputsOf(plan).find((candidate) => outputOf(candidate).has(column.id));
  return input && scanOf(input, column);
}

function isJoinedOn(key: ForeignKey, child: Scan, parent: Scan, pairs: readonly ColumnPair[]): boolean {
  if (!key.enforced || key.referencedTable !== parent.table.name || key.columns.length !== pairs.length) return false;
  const referring = scannedColumns(child, key.columns);
  const referenced = scannedColumns(parent, key.referencedColumns);
  if (!referring || !referenced) return false;
  return referring.every(({ id }, index) =>
    pairs.some((pair) => pair.child.id === id && pair.parent.id === referenced[index].id),
  );
}

/**
 *     SELECT l.* FROM l LEFT JOIN r ON r.a = l.a WHERE r.a IS NULL  =>  l ANTI JOIN r ON r.a = l.a
 *
 * The column is never NULL in a match, so the filter keeps just the rows without one.
 */
const convertLeftToAntiJoin: PruningRule<Filter> = {
  name: 'ConvertLeftToAntiJoin',
  on: ['filter'],
  apply({ input, conditions }, needed) {
    if (input.kind !== 'join' || input.type !== 'left') return undefined;
    const { output, notNull } = propertiesOf(input.right);
    const present = notNull.union(nullRejectedColumns(input.conditions).intersect(output));
    const [tests, rest] = partition(
      conditions,
      (condition) =>
        condition.kind === 'isNull' && condition.operand.kind === 'column' && present.has(condition.operand.id),
    );
    if (tests.length === 0 || needed.union(freeColumnsOfAll(rest)).intersects(output)) return undefined;
    return filter(join('anti', input.left, input.right, input.conditions), rest);
  },
};

export const JOIN_ELIMINATION_RULES: readonly PruningRule[] = [
  eliminateUnusedJoin,
  eliminateForeignKeyJoin,
  convertLeftToAntiJoin,
];
