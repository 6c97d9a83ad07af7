import { type ColumnId, type EstimatorStep, inputsOf, type LogicalPlan, printScalar } from '@planisphere/cascades';
import { quoteName } from '@planisphere/database';
import { digestOf } from '../measurement/digest.js';

/** A step that the search asks about, as plain data. */
export interface SubPlan {
  /** The same in every query and run that has this step, whatever the aliases and the order of joins and predicates. */
  readonly id: string;
  readonly kind: EstimatorStep['kind'];
  /** A query that gives as many rows. */
  readonly sql: string;
  readonly tables: readonly string[];
  readonly predicates: readonly string[];
}

export function stepId(step: EstimatorStep): string | undefined {
  const identity = step.signature ?? step.sql;
  return identity && digestOf(identity);
}

function scannedNames(plan: LogicalPlan): [ColumnId, string][] {
  if (plan.kind !== 'scan') return inputsOf(plan).flatMap(scannedNames);
  const { alias, table, columns } = plan;
  return columns.map(({ column, position }) => [
    column.id,
    `${quoteName(alias)}.${quoteName(table.columns[position].name)}`,
  ]);
}

/** Gives undefined for a step that has no SQL of its own, such as one round of a recursion. */
export function describeStep(step: EstimatorStep): SubPlan | undefined {
  const [id, sql] = [stepId(step), step.sql];
  if (!id || !sql) return undefined;
  const names = new Map(scannedNames(step.plan));
  const predicates = step.predicates.map((predicate) =>
    printScalar(predicate, ({ id, name }) => names.get(id) ?? quoteName(name), Infinity),
  );
  return { id, kind: step.kind, sql, tables: step.tables, predicates };
}
