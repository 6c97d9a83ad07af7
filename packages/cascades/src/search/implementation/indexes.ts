import { boundOn, columnAt, fixesColumn, type Index, tableColumns } from '../../engine/table-access.js';
import type { JoinExpression, ScanExpression } from '../../memo/expression.js';
import type { Group } from '../../memo/group.js';
import { keyCondition } from '../../memo/join-predicate.js';
import type { JoinKey, TableRead } from '../../plan/physical-plan.js';
import { sameKey } from '../../properties/distribution.js';
import { ascending, satisfiesOrder } from '../../properties/order.js';
import { mapRequirement } from '../../properties/requirement.js';
import type { Scalar } from '../../scalar/scalar.js';
import { estimateMatches } from '../../statistics/join-estimate.js';
import { selectivityOfAll } from '../../statistics/selectivity.js';
import { StatedExpression } from '../physical-expression.js';
import type { Goal, ImplementationRule } from '../rule.js';
import { isStoredAsRequired, wouldDiverge } from './sources.js';

const RANGE_OPERATORS = new Set<string | undefined>(['<', '<=', '>', '>=']);

/** What an index is asked: a value for each of its leading columns, and then perhaps a range. */
interface Probe {
  readonly keys: readonly JoinKey[];
  readonly indexConditions: readonly Scalar[];
  /** The values that the conditions list, each of which is one call. */
  readonly calls: number;
}

/** Undefined if the index cannot be used with these conditions and join keys, or the table's key would be missing. */
function probeOf(
  index: Index,
  { scan, conditions, access }: ScanExpression,
  offered: readonly JoinKey[],
): Probe | undefined {
  const keys: JoinKey[] = [];
  const indexConditions: Scalar[] = [];
  const fixed = new Set<number>();
  let calls = 1;
  for (const position of index.positions) {
    const column = columnAt(scan, position);
    const key = column && offered.find(({ right, nulls }) => nulls === 'reject' && sameKey(right, column));
    const condition = conditions.find((candidate) => fixesColumn(candidate, column));
    if (key) keys.push(key);
    else if (condition) indexConditions.push(condition);
    else if (!index.ordered) return undefined;
    else {
      indexConditions.push(...conditions.filter((candidate) => RANGE_OPERATORS.has(boundOn(candidate, column))));
      break;
    }
    if (!key && condition?.kind === 'in') calls *= condition.values.length;
    fixed.add(position);
  }
  return access.requiredKey.every((position) => fixed.has(position)) ? { keys, indexConditions, calls } : undefined;
}

function readOf({ scan }: ScanExpression, index: Index, { indexConditions }: Probe): TableRead {
  return { table: scan.table.name, alias: scan.alias, reads: tableColumns(scan), index: index.name, indexConditions };
}

function otherConditions({ conditions }: ScanExpression, probe: Probe): Scalar[] {
  return conditions.filter((condition) => !probe.indexConditions.includes(condition));
}

/** Reads the rows that an index finds for constants. An ordered index also delivers its order. */
export const indexScan: ImplementationRule<ScanExpression> = {
  name: 'IndexScan',
  optional: true,
  implement(source, goal) {
    const { scan, table, access } = source;
    const { order } = goal.required;
    for (const index of access.indexes) {
      const probe = probeOf(index, source, []);
      if (!probe || !isStoredAsRequired(scan, goal) || wouldDiverge(goal, source.conditions)) continue;
      const columns = index.ordered ? index.positions.map((position) => columnAt(scan, position)) : [];
      const known = columns.includes(undefined) ? columns.slice(0, columns.indexOf(undefined)) : columns;
      const varying = known.flatMap((column) =>
        column && !probe.indexConditions.some((condition) => boundOn(condition, column) === '=')
          ? [ascending(column)]
          : [],
      );
      if (!satisfiesOrder(varying, order) || probe.indexConditions.length + order.length === 0) continue;
      const details = {
        operator: 'IndexScan',
        ...readOf(source, index, probe),
        conditions: otherConditions(source, probe),
      } as const;
      const tableRows = table.rows * selectivityOfAll(probe.indexConditions, table);
      goal.offer(
        new StatedExpression(goal, details, [], [], { tableRows, declaredCost: probe.calls * access.callCost }),
      );
    }
  },
};

/** Asks an index of one side for the matches of each row of the other. */
export const lookupJoin: ImplementationRule<JoinExpression> = {
  name: 'LookupJoin',
  optional: true,
  implement(join, goal) {
    if (goal.search.memo.context.access.size === 0) return;
    const { left, right, type, predicate } = join;
    offerLookups(join, left, right, predicate.keys, goal);
    if (type !== 'inner') return;
    const swapped = predicate.keys.map((key) => ({ ...key, left: key.right, right: key.left }));
    offerLookups(join, right, left, swapped, goal);
  },
};

function offerLookups(join: JoinExpression, outer: Group, inner: Group, keys: readonly JoinKey[], goal: Goal): void {
  const { type, predicate } = join;
  // Conditions that the source does not accept are tested on the pairs instead.
  const [top] = inner.expressions;
  const [source, unaccepted] = top.kind === 'filter' ? [top.input.expressions[0], top.conditions] : [top, []];
  if (source.kind !== 'scan' || type === 'full' || type === 'single' || type === 'mark') return;
  if (goal.search.memo.context.partitions > 1 && source.scan.table.distribution.kind !== 'replicated') return;
  const required = mapRequirement(goal.required, (column) => goal.group.equalColumnIn(outer, column));
  if (!required || wouldDiverge(goal, [...source.conditions, ...unaccepted, ...predicate.conditions])) return;
  for (const index of source.access.indexes) {
    const probe = probeOf(index, source, keys);
    if (!probe?.keys.length) continue;
    const unusedKeys = keys.filter((key) => !probe.keys.includes(key)).map(keyCondition);
    const details = {
      operator: 'LookupJoin',
      type,
      ...readOf(source, index, probe),
      keys: probe.keys,
      tableConditions: otherConditions(source, probe),
      conditions: [...unaccepted, ...unusedKeys, ...predicate.conditions],
    } as const;
    const { selectivity } = estimateMatches(probe.keys, probe.indexConditions, source.table.rows, {
      column: (column) => (outer.produces(column) ? outer : source.table).column(column),
    });
    const tableRows = outer.rows * source.table.rows * selectivity;
    const declaredCost = outer.rows * probe.calls * source.access.callCost;
    goal.offer(new StatedExpression(goal, details, [outer], [required], { tableRows, declaredCost }));
  }
}
