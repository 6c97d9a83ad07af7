import { IdSource } from './algebra/id-source.js';
import type { LogicalQuery } from './algebra/logical-plan.js';
import { bindSql } from './binder/bind.js';
import type { Catalog } from './catalog/catalog.js';
import { PlanisphereError } from './errors.js';
import type { Plan } from './plan/plan.js';

export interface OptimizeOptions {
  readonly catalog: Catalog;
  readonly partitions?: number | undefined;
  readonly parameters?: readonly unknown[] | undefined;
  readonly budget?: number | undefined;
  readonly disabledRules?: Iterable<string> | undefined;
}

export function optimize(sql: string, options: OptimizeOptions): Plan {
  const ids = new IdSource();
  return optimizeQuery(bindSql(sql, { ...options, ids }), ids, options);
}

export const optimizeQuery: (query: LogicalQuery, ids: IdSource, options: OptimizeOptions) => Plan = () => {
  throw new PlanisphereError('UNSUPPORTED', 'queries cannot be optimized');
};
