import {
  type Column,
  type ColumnId,
  columnsOf,
  comparatorFor,
  type Comparison,
  constant,
  constantValue,
  isFloatType,
  isVolatile,
  MIRRORED_OPERATORS,
  type Scalar,
  simplifyScalar,
  substitute,
  type Value,
} from '@planisphere/cascades';
import { plainColumn } from '../operators/join/filter-routes.js';
import type { JoinFilter } from '../operators/join/join-filter.js';
import { valueReader } from '../values/lanes.js';
import { viewColumn } from './relation.js';
import type { SplitBounds, TableSplit } from './split-table.js';

/** A scan compares this many build rows with its splits, and keeps the splits that it has not come to by then. */
const MAX_KEY_TESTS = 2 ** 21;
/** Of a larger build side, only the least and greatest keys count. */
const MAX_SEARCHED_ROWS = 2 ** 15;

/** A column's position in the table. */
export type Positions = ReadonlyMap<ColumnId, number>;

/** One split, as the conditions of a scan see it. */
class SplitTest {
  constructor(
    private readonly split: TableSplit,
    private readonly positions: Positions,
  ) {}

  /** False only if the condition is TRUE for no row. */
  mayHold(condition: Scalar): boolean {
    switch (condition.kind) {
      case 'and':
        return condition.operands.every((operand) => this.mayHold(operand));
      case 'or':
        return condition.operands.some((operand) => this.mayHold(operand));
      default:
        return this.boundsAllow(condition) && this.constantsAllow(condition);
    }
  }

  /** False only if no value of the column stands in that relation to the given one. */
  mayCompare(column: Column, operator: Comparison['operator'], value: Value): boolean {
    const { min, max, excludesMin, excludesMax, nullCount } = this.boundsOf(column);
    if (value === null) return operator === 'is not distinct from' && nullCount !== 0;
    if (nullCount === this.split.rowCount) return false;
    const compare = comparatorFor(column.type);
    const least = min == null ? -1 : compare(min, value) || (excludesMin ? 1 : 0);
    const greatest = max == null ? 1 : compare(max, value) || (excludesMax ? -1 : 0);
    switch (operator) {
      case '<':
        return least < 0;
      case '<=':
        return least <= 0;
      case '>':
        return greatest > 0;
      case '>=':
        return greatest >= 0;
      case '<>':
        return least !== 0 || greatest !== 0;
      default:
        return least <= 0 && greatest >= 0;
    }
  }

  private boundsOf({ id }: Column): SplitBounds {
    return this.split.columns[this.positions.get(id) ?? -1] ?? {};
  }

  private boundsAllow(condition: Scalar): boolean {
    switch (condition.kind) {
      case 'comparison': {
        const { left, right, operator } = condition;
        const [column, other] = right.kind === 'constant' ? [plainColumn(left), right] : [plainColumn(right), left];
        if (!column || other.kind !== 'constant') return true;
        return this.mayCompare(column, other === right ? operator : MIRRORED_OPERATORS[operator], constantValue(other));
      }
      case 'in': {
        const column = plainColumn(condition.operand);
        return !column || condition.values.some((value) => this.mayCompare(column, '=', constantValue(value)));
      }
      case 'isNull':
        return condition.operand.kind !== 'column' || this.boundsOf(condition.operand).nullCount !== 0;
      default:
        return true;
    }
  }

  /** Any condition can be worked out on columns that have one value, as a folder's partition columns have. */
  private constantsAllow(condition: Scalar): boolean {
    const values = new Map<ColumnId, Scalar>();
    for (const column of columnsOf(condition)) {
      const { min, max, nullCount } = this.boundsOf(column);
      if (nullCount === this.split.rowCount) values.set(column.id, constant(null, column.type));
      // The bounds of floats do not tell 0 from -0.
      else if (nullCount === 0 && min != null && min === max && (min !== 0 || !isFloatType(column.type)))
        values.set(column.id, constant(min, column.type));
      else return true;
    }
    if (isVolatile(condition)) return true;
    const outcome = simplifyScalar(substitute(condition, values));
    return outcome.kind !== 'constant' || outcome.literal === true;
  }
}

export function splitsPassing<Split extends TableSplit>(
  splits: readonly Split[],
  conditions: readonly Scalar[],
  positions: Positions,
): Split[] {
  return splits.filter((split) => {
    const test = new SplitTest(split, positions);
    return conditions.every((condition) => test.mayHold(condition));
  });
}

function mayOverlap(test: SplitTest, { column, build, key }: JoinFilter): boolean {
  const { form } = build.keys[key].layout;
  if (form.kind !== 'integer' || column.type.kind === 'boolean') return true;
  return test.mayCompare(column, '>=', form.min) && test.mayCompare(column, '<=', form.max);
}

/** The filters are all of one build side. A split stays if one row of it fits the split in all of their keys. */
function splitsJoining<Split extends TableSplit>(
  splits: readonly Split[],
  filters: readonly JoinFilter[],
  positions: Positions,
): Split[] {
  const { rowCount, keys } = filters[0].build;
  if (rowCount > MAX_SEARCHED_ROWS) {
    return splits.filter((split) => filters.every((filter) => mayOverlap(new SplitTest(split, positions), filter)));
  }
  const readers = filters.map(({ column, key }) => valueReader(viewColumn(keys[key], rowCount), column.type));
  // Each search goes on from the last match, so that keys and splits in the same order are passed over once.
  let [row, budget] = [0, MAX_KEY_TESTS];
  return splits.filter((split) => {
    const test = new SplitTest(split, positions);
    const fits = ({ column }: JoinFilter, index: number): boolean => test.mayCompare(column, '=', readers[index](row));
    for (let tried = 0; tried < rowCount; tried++, row = (row + 1) % rowCount) {
      if (budget-- <= 0 || filters.every(fits)) return true;
    }
    return false;
  });
}

/** The splits that may hold a row which every join keeps. */
export function splitsMatching<Split extends TableSplit>(
  splits: readonly Split[],
  filters: readonly JoinFilter[],
  positions: Positions,
): readonly Split[] {
  const byBuild = new Map<JoinFilter['build'], JoinFilter[]>();
  for (const filter of filters) byBuild.set(filter.build, [...(byBuild.get(filter.build) ?? []), filter]);
  return [...byBuild.values()].reduce((kept, together) => splitsJoining(kept, together, positions), splits);
}
