import { isVolatile } from '../functions/calls.js';
import type { Column, Scalar } from '../scalar/scalar.js';
import { ColumnSet } from './column-set.js';
import { addEquivalence, NO_DEPENDENCIES, type Dependencies, type Dependency } from './dependencies.js';
import {
  ROW_ID,
  type Aggregate,
  type Join,
  type LogicalPlan,
  type Project,
  type Scan,
  type SharedScan,
  type Window,
} from './logical-plan.js';
import { freeColumns, type LogicalProperties } from './logical-properties.js';
import { columnOf } from './plan-structure.js';

const ONE_ROW: Dependencies = { ...NO_DEPENDENCIES, key: ColumnSet.EMPTY };

/** Keys, functional dependencies and equivalences. They may mention columns that are no longer in the output. */
export function deriveDependencies(plan: LogicalPlan, inputs: readonly LogicalProperties[]): Dependencies {
  const [input] = inputs;
  switch (plan.kind) {
    case 'scan':
      return scanDependencies(plan);
    case 'values':
      return plan.rows.length <= 1 ? ONE_ROW : NO_DEPENDENCIES;
    case 'series':
      return { ...repeated(input), key: input.dependencies.key?.with(plan.index.id) };
    case 'filter':
      return restricted(input.dependencies, plan.conditions, input.output);
    case 'project':
      return projectDependencies(plan, input);
    case 'join':
      return joinDependencies(plan, input, inputs[1]);
    case 'aggregate':
      return aggregateDependencies(plan, input);
    case 'window':
      return windowDependencies(plan, input);
    case 'limit':
      return plan.count !== null && plan.count <= 1 ? withKey(input, ColumnSet.EMPTY) : input.dependencies;
    case 'setOperation':
      return plan.all ? NO_DEPENDENCIES : { ...NO_DEPENDENCIES, key: ColumnSet.of(plan.columns) };
    case 'recursiveUnion':
      return plan.distinct ? { ...NO_DEPENDENCIES, key: ColumnSet.of(plan.columns) } : NO_DEPENDENCIES;
    case 'share':
      return inputs[1].dependencies;
    case 'sharedScan': {
      const key = plan.key && scannedColumns(plan, plan.key);
      return { ...NO_DEPENDENCIES, key: key && ColumnSet.of(key) };
    }
    case 'groupingSets':
    case 'unionAll':
      return NO_DEPENDENCIES;
  }
}

/** The columns that read the given positions of a table, if the scan reads them all. */
export function scannedColumns(scan: Scan | SharedScan, positions: readonly number[]): Column[] | undefined {
  const columns: Column[] = [];
  for (const position of positions) {
    const source = scan.columns.find((candidate) => candidate.position === position);
    if (!source) return undefined;
    columns.push(source.column);
  }
  return columns;
}

function scanDependencies(scan: Scan): Dependencies {
  const keys: ColumnSet[] = [];
  const nullableKeys: ColumnSet[] = [];
  for (const { columns: positions, enforced } of scan.table.uniqueKeys) {
    const columns = enforced && scannedColumns(scan, positions);
    if (!columns) continue;
    const strict = positions.every((position) => scan.table.columns[position].notNull);
    (strict ? keys : nullableKeys).push(ColumnSet.of(columns));
  }
  const rowId = scannedColumns(scan, [ROW_ID]);
  if (rowId) keys.push(ColumnSet.of(rowId));
  const output = ColumnSet.of(scan.columns.map(columnOf));
  return { key: keys.at(0), nullableKeys, functional: keys.map((from) => ({ from, to: output })), equivalences: [] };
}

/** What conditions add: `a = b` makes two columns equivalent, and `a = 1` or `a IS NULL` makes one constant. */
function restricted(dependencies: Dependencies, conditions: readonly Scalar[], output: ColumnSet): Dependencies {
  let { equivalences, functional } = dependencies;
  let constants = ColumnSet.EMPTY;
  for (const condition of conditions) {
    if (condition.kind === 'isNull' && condition.operand.kind === 'column') {
      constants = constants.with(condition.operand.id);
    }
    if (!isEquality(condition) || condition.left.kind !== 'column' || !output.has(condition.left.id)) continue;
    const { left, right } = condition;
    if (right.kind === 'constant') constants = constants.with(left.id);
    else if (right.kind === 'column' && output.has(right.id)) {
      equivalences = addEquivalence(equivalences, ColumnSet.of([left, right]));
    }
  }
  if (!constants.isEmpty) functional = [...functional, { from: ColumnSet.EMPTY, to: constants.intersect(output) }];
  return { ...dependencies, equivalences, functional };
}

/** `=` or `IS NOT DISTINCT FROM`. */
export function isEquality(
  scalar: Scalar,
): scalar is Scalar & { readonly kind: 'comparison'; readonly operator: '=' | 'is not distinct from' } {
  return scalar.kind === 'comparison' && (scalar.operator === '=' || scalar.operator === 'is not distinct from');
}

function projectDependencies(project: Project, input: LogicalProperties): Dependencies {
  let { equivalences } = input.dependencies;
  const functional = [...input.dependencies.functional];
  for (const { column, value } of project.assignments) {
    if (value.kind === 'column' && input.output.has(value.id)) {
      equivalences = addEquivalence(equivalences, ColumnSet.of([column, value]));
    } else if (value.kind !== 'subquery' && !isVolatile(value)) {
      functional.push({ from: freeColumns(value), to: ColumnSet.ofId(column.id) });
    }
  }
  return { ...input.dependencies, equivalences, functional };
}

function aggregateDependencies(aggregate: Aggregate, input: LogicalProperties): Dependencies {
  if (aggregate.keys.length === 0) return ONE_ROW;
  // What holds among the input's rows holds among one row from each group, and `any_value` of a column that the keys
  // determine is that row's.
  const key = ColumnSet.of(aggregate.keys);
  let dependencies = withKey(input, key);
  for (const { name, args, column, filter } of aggregate.aggregates) {
    const [source] = args;
    if (name !== 'any_value' || filter || source.kind !== 'column' || !input.determinedBy(key).has(source.id)) continue;
    const equivalences = addEquivalence(dependencies.equivalences, ColumnSet.of([column, source]));
    dependencies = { ...dependencies, equivalences };
  }
  return dependencies;
}

function windowDependencies(window: Window, input: LogicalProperties): Dependencies {
  const rowNumber = window.functions.find((call) => call.name === 'row_number');
  return rowNumber ? withKey(input, ColumnSet.of([...window.partitionBy, rowNumber.column])) : input.dependencies;
}

/** Takes a new key. The old one still determines it, and so is still found by `isKey`. */
function withKey(input: LogicalProperties, key: ColumnSet): Dependencies {
  const { dependencies } = input;
  if (!dependencies.key) return { ...dependencies, key };
  const functional = [...dependencies.functional, { from: dependencies.key, to: input.output.union(key) }];
  return { ...dependencies, key, functional };
}

/** What is left when rows may be repeated: a key is only a determinant. */
function repeated(input: LogicalProperties): Dependencies {
  const { key, functional, equivalences } = input.dependencies;
  const all = key ? [...functional, { from: key, to: input.output.union(key) }] : functional;
  return { key: undefined, nullableKeys: [], functional: all, equivalences };
}

/** A row of NULLs breaks a dependency unless its determinant tells that row from the others. */
function nullExtended(side: LogicalProperties): Dependency[] {
  return repeated(side).functional.filter(({ from }) => from.intersects(side.notNull));
}

function joinDependencies(join: Join, left: LogicalProperties, right: LogicalProperties): Dependencies {
  if (join.type === 'semi') return restricted(left.dependencies, join.conditions, left.output);
  if (join.type === 'anti' || join.type === 'mark') return left.dependencies;
  if (join.type === 'full') return { ...NO_DEPENDENCIES, functional: [...nullExtended(left), ...nullExtended(right)] };
  // A lateral side's dependencies hold only among the matches of one left row.
  if (right.outer.intersects(left.output)) return right.atMostOneRow ? left.dependencies : repeated(left);

  const fromLeft = repeated(left);
  const combined: Dependencies = {
    ...joinKeys(join, left, right),
    functional: fromLeft.functional.concat(join.type === 'inner' ? repeated(right).functional : nullExtended(right)),
    equivalences: fromLeft.equivalences.concat(right.dependencies.equivalences),
  };
  return join.type === 'inner' ? restricted(combined, join.conditions, left.output.union(right.output)) : combined;
}

function joinKeys(
  join: Join,
  left: LogicalProperties,
  right: LogicalProperties,
): Pick<Dependencies, 'key' | 'nullableKeys'> {
  const leftKey = left.dependencies.key;
  const rightKey = right.dependencies.key;
  if (join.type === 'single' || (leftKey && matchesAtMostOne(join.conditions, right))) return left.dependencies;
  if (join.type === 'inner' && rightKey && matchesAtMostOne(join.conditions, left)) return right.dependencies;
  return { key: leftKey && rightKey && leftKey.union(rightKey), nullableKeys: [] };
}

/** Whether a join's conditions let each row of the other side match no more than one row of `side`. */
export function matchesAtMostOne(conditions: readonly Scalar[], side: LogicalProperties): boolean {
  let bound = ColumnSet.EMPTY;
  let notNull = ColumnSet.EMPTY;
  for (const condition of conditions) {
    if (!isEquality(condition)) continue;
    const { left, right, operator } = condition;
    const [column, value] = left.kind === 'column' && side.output.has(left.id) ? [left, right] : [right, left];
    if (column.kind !== 'column' || !side.output.has(column.id)) continue;
    if (freeColumns(value).intersects(side.output) || isVolatile(value)) continue;
    bound = bound.with(column.id);
    if (operator === '=') notNull = notNull.with(column.id);
  }
  return side.isUniqueWhereNotNull(bound, notNull);
}
