import type {
  ArmExpression,
  LimitExpression,
  OperatorExpression,
  ProjectExpression,
  SeriesExpression,
  SharedScanExpression,
  WindowExpression,
} from '../memo/expression.js';
import { constantValue } from '../scalar/constant.js';
import type { Column, ColumnId } from '../scalar/scalar.js';
import { clampRows, distinctRows, type Estimate, plainColumn, restricted, revised, thinned } from './estimate.js';
import { AggregateEstimate } from './aggregate-estimate.js';
import { FilterEstimate } from './filter-estimate.js';
import { estimateScalar } from './scalar-estimate.js';
import { ValueDistribution } from './value-distribution.js';

const DEFAULT_SERIES_LENGTH = 100;
const RECURSION_ROUNDS = 10;
/** The window functions that count up from 1 in each partition. */
const RANKING = new Set(['row_number', 'rank', 'dense_rank']);

/** What is expected of an operator other than a join, given what is expected of its inputs. */
export function estimateOperator(expression: OperatorExpression, partitions: number): Estimate {
  switch (expression.kind) {
    case 'scan': {
      const { table, conditions } = expression;
      return conditions.length > 0 ? new FilterEstimate(table, conditions) : table;
    }
    case 'values':
      return estimateValues(clampRows(expression.rows.length));
    case 'series':
      return estimateSeries(expression);
    case 'filter':
      return new FilterEstimate(expression.input, expression.conditions);
    case 'project':
      return estimateProject(expression);
    case 'aggregate':
      return new AggregateEstimate(expression, expression.phase === 'local' ? partitions : 1);
    case 'window':
      return estimateWindow(expression);
    case 'limit':
      return estimateLimit(expression, expression.phase === 'local' ? partitions : 1);
    case 'unionAll':
      return estimateUnion(expression.columns, expression.arms, 1);
    case 'recursiveUnion':
      return estimateUnion(expression.columns, [expression.anchor, expression.step], RECURSION_ROUNDS);
    case 'share':
      return expression.body;
    case 'sharedScan':
      return estimateSharedScan(expression);
  }
}

function estimateValues(rows: number): Estimate {
  const origin = { rows, keys: [] };
  return { rows, column: (column) => plainColumn(column, origin, rows) };
}

function estimateSeries({ input, count, index }: SeriesExpression): Estimate {
  const length = clampRows(count.kind === 'constant' ? Number(constantValue(count)) : DEFAULT_SERIES_LENGTH);
  const indexEstimate = plainColumn(index, { rows: length, keys: [] }, length);
  return {
    rows: clampRows(input.rows * length),
    column: (column) => (column.id === index.id ? indexEstimate : input.column(column)),
  };
}

function estimateProject({ input, assignments }: ProjectExpression): Estimate {
  return {
    rows: input.rows,
    column(column) {
      const assignment = assignments.find((candidate) => candidate.column.id === column.id);
      if (!assignment) return input.column(column);
      const { value } = assignment;
      return value.kind === 'column' ? input.column(value) : restricted(estimateScalar(value, input), input.rows);
    },
  };
}

function estimateWindow({ input, partitionBy, functions }: WindowExpression): Estimate {
  const origin = { rows: clampRows(input.rows), keys: [] };
  return {
    rows: input.rows,
    column(column) {
      const call = functions.find((candidate) => candidate.column.id === column.id);
      if (!call) return input.column(column);
      if (!RANKING.has(call.name)) return plainColumn(column, origin, origin.rows);
      const keys = partitionBy.map((key) => input.column(key));
      const max = Math.min(Math.round(origin.rows / distinctRows(keys, origin.rows)), Number.MAX_SAFE_INTEGER);
      const values = new ValueDistribution({ min: 1, max }, column.type, max);
      return revised(plainColumn(column, origin, max), { values });
    },
  };
}

function estimateLimit({ input, offset, count }: LimitExpression, copies: number): Estimate {
  const rows = clampRows(Math.min(input.rows - offset, (count ?? Infinity) * copies));
  return { rows, column: (column) => thinned(input.column(column), input.rows, rows) };
}

/** Every arm but the first runs `rounds` times. */
function estimateUnion(columns: readonly Column[], arms: readonly ArmExpression[], rounds: number): Estimate {
  const rows = clampRows(arms.reduce((sum, { group }, position) => sum + group.rows * (position > 0 ? rounds : 1), 0));
  const origin = { rows, keys: [] };
  return {
    rows,
    column(column) {
      const position = columns.findIndex((candidate) => candidate.id === column.id);
      const parts = arms.map((arm) => arm.group.column(arm.columns[position]));
      const widest = parts.reduce((most, part) => (part.distinct > most.distinct ? part : most));
      // Arms mostly draw on the same values, unless each gives a constant.
      const distinct = Math.max(widest.distinct, parts.filter((part) => part.domain === 1).length) * rounds;
      const domain = Math.max(Math.min(widest.domain, rows), distinct);
      return revised(widest, { id: column.id, origin, distinct, domain, sorted: false, values: undefined });
    },
  };
}

function estimateSharedScan({ shared, columns, key }: SharedScanExpression): Estimate {
  const { group, columns: stored } = shared.definition;
  const idsAt = (position: number): ColumnId[] =>
    columns.filter((source) => source.position === position).map((source) => source.column.id);
  const keyIds = key?.flatMap(idsAt);
  const origin = { rows: clampRows(group.rows), keys: keyIds && keyIds.length === key?.length ? [keyIds] : [] };
  return {
    rows: group.rows,
    column({ id }) {
      const position = columns.find((source) => source.column.id === id)?.position ?? 0;
      return revised(group.column(stored[position]), { id, origin, sorted: false });
    },
  };
}
