import type { AggregateCall, Column } from '../scalar/scalar.js';
import { ColumnSet } from './column-set.js';
import { ROW_ID, type Join, type LogicalPlan } from './logical-plan.js';
import type { LogicalProperties } from './logical-properties.js';
import { isNeverNull, nullRejectedColumns } from './nullability.js';
import { columnOf } from './plan-structure.js';

const COUNTING_FUNCTIONS = new Set(['count', 'row_number', 'rank', 'dense_rank']);
const NULL_ONLY_WITHOUT_VALUES = new Set(['sum', 'avg', 'min', 'max', 'any_value']);

/** The output columns that hold no NULL. */
export function deriveNotNull(plan: LogicalPlan, inputs: readonly LogicalProperties[]): ColumnSet {
  const [input] = inputs;
  switch (plan.kind) {
    case 'scan':
      return columnsWhere(plan.columns, ({ position }) => position === ROW_ID || plan.table.columns[position].notNull);
    case 'values':
      return ColumnSet.of(
        plan.columns.filter((_, at) => plan.rows.every((row) => isNeverNull(row[at], ColumnSet.EMPTY))),
      );
    case 'series':
      return input.notNull.with(plan.index.id);
    case 'filter':
      return input.notNull.union(nullRejectedColumns(plan.conditions).intersect(input.output));
    case 'project':
      return input.notNull.union(columnsWhere(plan.assignments, ({ value }) => isNeverNull(value, input.notNull)));
    case 'join':
      return joinNotNull(plan, input, inputs[1]);
    case 'aggregate': {
      const results = columnsWhere(plan.aggregates, (call) => aggregateIsNeverNull(call, plan.keys, input));
      return ColumnSet.of(plan.keys).intersect(input.notNull).union(results);
    }
    case 'groupingSets':
      return ColumnSet.ofId(plan.setIndex.id);
    case 'window':
      return input.notNull.union(columnsWhere(plan.functions, ({ name }) => COUNTING_FUNCTIONS.has(name)));
    case 'limit':
      return input.notNull;
    case 'unionAll':
      return ColumnSet.of(
        plan.columns.filter((_, at) => plan.arms.every((arm, index) => inputs[index].notNull.has(arm.columns[at].id))),
      );
    case 'setOperation':
      return ColumnSet.of(plan.columns.filter((_, at) => input.notNull.has(plan.left.columns[at].id)));
    case 'share':
      return inputs[1].notNull;
    case 'sharedScan':
    case 'recursiveUnion':
      return ColumnSet.EMPTY;
  }
}

function joinNotNull(join: Join, left: LogicalProperties, right: LogicalProperties): ColumnSet {
  switch (join.type) {
    case 'inner': {
      const rejected = nullRejectedColumns(join.conditions).intersect(left.output.union(right.output));
      return left.notNull.union(right.notNull).union(rejected);
    }
    case 'semi':
      return left.notNull.union(nullRejectedColumns(join.conditions).intersect(left.output));
    case 'mark':
      return join.mark && !join.mark.test ? left.notNull.with(join.mark.column.id) : left.notNull;
    case 'left':
    case 'single':
    case 'anti':
      return left.notNull;
    case 'full':
      return ColumnSet.EMPTY;
  }
}

function aggregateIsNeverNull(call: AggregateCall, keys: readonly Column[], input: LogicalProperties): boolean {
  if (COUNTING_FUNCTIONS.has(call.name)) return true;
  const seesEveryGroup = keys.length > 0 && !call.filter;
  return seesEveryGroup && NULL_ONLY_WITHOUT_VALUES.has(call.name) && isNeverNull(call.args[0], input.notNull);
}

function columnsWhere<Holder extends { readonly column: Column }>(
  holders: readonly Holder[],
  holds: (holder: Holder) => boolean,
): ColumnSet {
  return ColumnSet.of(holders.filter(holds).map(columnOf));
}
