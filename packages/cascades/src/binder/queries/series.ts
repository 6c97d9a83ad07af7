import type { FunctionCall, TableFunction } from '@planisphere/sql-parser';
import type { IdSource } from '../../algebra/id-source.js';
import { resolveCall } from '../../functions/calls.js';
import { refuseArrayFunction } from '../../functions/registry.js';
import { constant } from '../../scalar/constant.js';
import { cast, commonTypeOf, compare } from '../../scalar/conversion.js';
import { scalarKey } from '../../scalar/key.js';
import { choose } from '../../scalar/logic.js';
import type { Column, Scalar } from '../../scalar/scalar.js';
import { isIntegerType } from '../../types/coercion.js';
import { BIGINT, INTEGER } from '../../types/data-type.js';
import { requirePlainCall } from '../expressions/calls.js';
import { bindExpression, isUntyped } from '../expressions/expression.js';
import { shareOperand } from '../expressions/shared-operands.js';
import { at, fail, failUnknown } from '../failures.js';
import { aliased, headingOf, namespaceOf } from '../names/namespace.js';
import { oneRow } from '../relation.js';
import { type Clause, inClause, recordReference, type Scope } from '../scope.js';
import type { FromClause } from './from.js';
import { PlanBuilder } from './plan-builder.js';
import type { Lift } from './select.js';

export const SERIES_FUNCTION = 'generate_series';

/** A call of `generate_series` that is waiting for its operator. */
export interface PendingSeries {
  /** Equal for calls with the same arguments. */
  readonly key: string;
  readonly column: Column;
  readonly count: Scalar;
  readonly valueAt: (index: Scalar, lift: Lift) => Scalar;
}

const SELECTED_ARGUMENTS: Clause = { name: `the arguments of ${SERIES_FUNCTION}`, aggregates: true, windows: true };
const ONE = constant(1, INTEGER);

/** Plain arithmetic, from which later stages can prove the values' range and order. */
function integerAt(start: Scalar, step: Scalar, index: Scalar): Scalar {
  const isUnit = step.kind === 'constant' && step.literal === 1;
  return resolveCall('+', [isUnit ? index : resolveCall('*', [index, step]), start]);
}

function bindSeries(node: FunctionCall, scope: Scope): PendingSeries {
  if (node.args.length < 2 || node.args.length > 3) {
    fail('UNKNOWN_FUNCTION', `${SERIES_FUNCTION} takes a start, a stop and an optional step`, node);
  }
  const [first, last, step = ONE] = node.args.map((arg) => shareOperand(bindExpression(arg, scope), arg, scope));
  const isCounting = [first, last, step].every((arg) => isUntyped(arg) || isIntegerType(arg.type));
  const integerType = isCounting ? commonTypeOf([first, last, step, ONE], SERIES_FUNCTION) : undefined;
  const written = [first, last, step].map((arg) => (integerType ? cast(arg, integerType) : arg));
  const count = resolveCall('series_count', written);
  const [start, , stride] = count.kind === 'call' && !integerType ? count.args : written;
  const valueAt = (index: Scalar, lift: Lift): Scalar =>
    integerType
      ? cast(integerAt(lift(start), lift(stride), index), integerType)
      : resolveCall('series_value', [lift(start), lift(stride), index]);
  const { type } = valueAt(constant(0, BIGINT), (scalar) => scalar);
  return {
    key: written.map(scalarKey).join(),
    column: scope.binding.ids.column(SERIES_FUNCTION, type),
    count,
    valueAt,
  };
}

/** A call in a select list, which repeats the row. */
export function bindSeriesValue(node: FunctionCall, scope: Scope): Scalar {
  if (!scope.clause.series) fail('INVALID_QUERY', `${SERIES_FUNCTION} cannot stand in ${scope.clause.name}`, node);
  const { series } = scope.block;
  const bound = bindSeries(node, inClause(scope, SELECTED_ARGUMENTS));
  const call = series.get(bound.key) ?? bound;
  series.set(bound.key, call);
  return recordReference(scope, scope, call.column, node);
}

/** Several series advance together, and the shorter ones end in NULLs. Gives the column that numbers the copies. */
export function addSeries(
  builder: PlanBuilder,
  calls: readonly PendingSeries[],
  lift: Lift,
  ids: IdSource,
): Column | undefined {
  if (calls.length === 0) return undefined;
  const isAlone = calls.length === 1;
  const counts = calls.map(({ count }) =>
    isAlone ? builder.argument(lift(count)) : builder.column(lift(count), 'count'),
  );
  const count = isAlone ? counts[0] : resolveCall('greatest', counts);
  const index = ids.column('index', BIGINT);
  builder.stack((input) => ({ kind: 'series', input, count, index }));
  calls.forEach(({ column, valueAt }, position) => {
    const value = valueAt(index, lift);
    const ended = constant(null, column.type);
    builder.assign(column, isAlone ? value : choose(compare('<', index, counts[position]), value, ended));
  });
  builder.build();
  return index;
}

/** A call in FROM. Its arguments may read the items to its left. */
export function bindTableFunction({ call, ordinality, alias }: TableFunction, scope: Scope): FromClause {
  if (call.name.text !== SERIES_FUNCTION) {
    if (/^read_/i.test(call.name.text))
      fail('UNSUPPORTED', `the path of ${call.name.text} must be a string literal`, call);
    at(call.name, () => refuseArrayFunction(call.name.text));
    failUnknown('UNKNOWN_FUNCTION', `table function ${call.name.text} does not exist`, call.name, [SERIES_FUNCTION]);
  }
  requirePlainCall(call);
  const series = at(call, () => bindSeries(call, scope));
  const builder = new PlanBuilder(oneRow(), scope);
  const index = addSeries(builder, [series], (scalar) => scalar, scope.binding.ids);
  const columns = [series.column];
  const names = [alias?.name.text ?? SERIES_FUNCTION];
  if (ordinality && index) {
    columns.push(builder.newColumn(resolveCall('+', [index, ONE]), 'ordinality'));
    names.push('ordinality');
  }
  const source = { name: SERIES_FUNCTION, heading: headingOf(names), column: (position: number) => columns[position] };
  return { plan: builder.build(), namespace: namespaceOf(aliased(source, alias)), orderBy: [] };
}
