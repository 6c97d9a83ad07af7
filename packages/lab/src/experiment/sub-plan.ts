import type { EstimatorStep } from '@planisphere/cascades';
import { signatureOf } from '@planisphere/cost-learning';
import { digestOf } from '../measurement/digest.js';
import { stepSql } from './step-sql.js';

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
  const identity = signatureOf(step) ?? stepSql(step.plan)?.sql;
  return identity && digestOf(identity);
}

/** Gives undefined for a step that has no SQL of its own: one over a window, a series or a shared WITH query. */
export function describeStep(step: EstimatorStep): SubPlan | undefined {
  const [id, printed] = [stepId(step), stepSql(step.plan)];
  if (!id || !printed) return undefined;
  return { id, kind: step.kind, sql: printed.sql, tables: step.tables, predicates: printed.predicates };
}
