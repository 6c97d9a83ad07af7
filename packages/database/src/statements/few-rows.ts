import {
  type Column,
  columnsOf,
  compileScalar,
  evaluateConstant,
  hasSubquery,
  isFloatType,
  isVolatile,
  type LogicalPlan,
  type LogicalQuery,
  mayRunAway,
  type Scalar,
  scalarsOf,
  type Scan,
  type Value,
} from '@planisphere/cascades';
import { columnFromValues, type RowBatch } from '@planisphere/runtime';
import { type Draft, type Equality, findRows } from '@planisphere/storage';

const MAX_ROWS = 64;

type Step = Extract<LogicalPlan, { kind: 'project' | 'filter' }>;

interface Rows {
  readonly columns: readonly Column[];
  readonly rows: readonly (readonly Value[])[];
}

function isBrief(scalar: Scalar): boolean {
  return !hasSubquery(scalar) && !mayRunAway(scalar);
}

function equalityIn(condition: Scalar, { columns }: Scan): Equality | undefined {
  if (condition.kind !== 'comparison' || condition.operator !== '=') return undefined;
  const { left, right } = condition;
  const [key, other] = left.kind === 'column' ? [left, right] : [right, left];
  const position = columns.find(({ column }) => key.kind === 'column' && column.id === key.id)?.position;
  if (position === undefined || isFloatType(key.type) || columnsOf(other).length > 0 || isVolatile(other))
    return undefined;
  const value = evaluateConstant(other);
  return typeof value === 'number' ? { position, value } : undefined;
}

async function lookUp(
  scan: Scan,
  steps: readonly Step[],
  outputs: readonly Column[],
  draft: Draft,
): Promise<Rows | undefined> {
  const needed = new Set([...steps.flatMap(scalarsOf).flatMap(columnsOf), ...outputs].map(({ id }) => id));
  const reads = scan.columns.filter(({ column }) => needed.has(column.id));
  for (const condition of steps[0]?.kind === 'filter' ? steps[0].conditions : []) {
    const equality = equalityIn(condition, scan);
    const rows =
      equality && (await findRows(draft.snapshot.version(scan.table.name), equality, reads, MAX_ROWS, draft.jobs));
    if (rows) return { columns: reads.map(({ column }) => column), rows };
  }
  return undefined;
}

function apply({ columns, rows }: Rows, step: Step): Rows {
  const evaluators = scalarsOf(step).map((scalar) => compileScalar(scalar, columns));
  if (step.kind === 'filter')
    return { columns, rows: rows.filter((row) => evaluators.every((test) => test(row) === true)) };
  return {
    columns: [...columns, ...step.assignments.map(({ column }) => column)],
    rows: rows.map((row) => [...row, ...evaluators.map((evaluate) => evaluate(row))]),
  };
}

/**
 * The rows of a write that lists its values, or finds a few rows by an equality. Planning and compiling it would take
 * several times as long as all the rest, so its expressions are interpreted. Of any other write it gives undefined.
 */
export async function fewRowsOf(
  { plan, outputs, orderBy }: LogicalQuery,
  draft: Draft,
): Promise<RowBatch[] | undefined> {
  const steps: Step[] = [];
  let source = plan;
  for (; source.kind === 'project' || source.kind === 'filter'; source = source.input) steps.unshift(source);
  if (orderBy.length > 0 || !draft.jobs.isBrief(MAX_ROWS) || !steps.flatMap(scalarsOf).every(isBrief)) return undefined;
  const columns = outputs.map(({ column }) => column);
  let found: Rows | undefined;
  if (source.kind === 'scan' && !source.table.files) found = await lookUp(source, steps, columns, draft);
  if (source.kind === 'values' && scalarsOf(source).every(isBrief)) {
    found = { columns: source.columns, rows: source.rows.map((row) => row.map(evaluateConstant)) };
  }
  if (!found) return undefined;
  const { columns: layout, rows } = steps.reduce(apply, found);
  if (rows.length === 0) return [];
  const valuesOf = (column: Column): Value[] => rows.map(compileScalar(column, layout));
  return [{ rowCount: rows.length, columns: columns.map((column) => columnFromValues(valuesOf(column), column.type)) }];
}
