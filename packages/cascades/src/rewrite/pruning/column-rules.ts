import { aggregate, project } from '../../algebra/builders.js';
import { ColumnSet } from '../../algebra/column-set.js';
import type { Aggregate, Project } from '../../algebra/logical-plan.js';
import { propertiesOf } from '../../algebra/logical-properties.js';
import { mapAssignments } from '../../algebra/map-scalars.js';
import { renameColumns } from '../../algebra/rename-columns.js';
import type { Column, ColumnId } from '../../scalar/scalar.js';
import { substitute } from '../../scalar/traversal.js';
import { isIntegerType, sameType } from '../../types/coercion.js';
import type { PruningRule } from '../rule.js';

/**
 *     SELECT b FROM (SELECT a AS b FROM t)  =>  the scan of t reads a as b
 *
 * Nothing above reads the column by its old name, so no copy is needed.
 */
const renameInsteadOfCopy: PruningRule<Project> = {
  name: 'RenameInsteadOfCopy',
  on: ['project'],
  apply({ input, assignments }, needed) {
    const names = new Map<ColumnId, Column>();
    const rest = assignments.filter(({ column, value }) => {
      const isOnlyUse =
        value.kind === 'column' && !needed.has(value.id) && !names.has(value.id) && sameType(value.type, column.type);
      if (isOnlyUse) names.set(value.id, column);
      return !isOnlyUse;
    });
    if (names.size === 0) return undefined;
    return project(
      renameColumns(input, names),
      mapAssignments(rest, (value) => substitute(value, names)),
    );
  },
};

/**
 *     SELECT id, name, sum(x) FROM ... GROUP BY id, name  =>  SELECT id, any_value(name), sum(x) FROM ... GROUP BY id
 *
 * A key that the others determine has one value in each of their groups. The widest keys are the first to go.
 */
const reduceGroupKeys: PruningRule<Aggregate> = {
  name: 'ReduceGroupKeys',
  on: ['aggregate'],
  apply(plan, needed, { ids }) {
    const kept = determiningKeys(plan);
    if (kept.size === plan.keys.length) return undefined;
    const carried = plan.keys.filter(({ id }) => !kept.has(id) && needed.has(id));
    const sources = carried.map((column) => ids.columnLike(column));
    const names = new Map(carried.map(({ id }, index) => [id, sources[index]]));
    const renamed = renameColumns(plan, names);
    if (renamed.kind !== 'aggregate') return undefined;
    const picks = carried.map((column, index) => ({
      column,
      name: 'any_value',
      args: [sources[index]],
      distinct: false,
    }));
    return aggregate(
      renamed.input,
      plan.keys.filter(({ id }) => kept.has(id)),
      [...renamed.aggregates, ...picks],
    );
  },
};

/** One key always stays, since an aggregate without keys gives a row for no input. */
function determiningKeys({ input, keys }: Aggregate): ColumnSet {
  let kept = ColumnSet.of(keys);
  for (const { id } of keys.toReversed().sort((a, b) => keyCost(b) - keyCost(a))) {
    const others = kept.without(id);
    if (!others.isEmpty && propertiesOf(input).determinedBy(others).has(id)) kept = others;
  }
  return kept;
}

function keyCost({ type }: Column): number {
  if (type.kind === 'text' || type.kind === 'bytea') return 2;
  return isIntegerType(type) ? 0 : 1;
}

export const COLUMN_RULES: readonly PruningRule[] = [renameInsteadOfCopy, reduceGroupKeys];
