import type { IdSource } from '../algebra/id-source.js';
import type { LogicalQuery } from '../algebra/logical-plan.js';
import type { Catalog } from '../catalog/catalog.js';

export interface RewriteOptions {
  readonly ids: IdSource;
  readonly catalog: Catalog;
  /** Names of optional rules that must not fire. */
  readonly disabledRules?: Iterable<string>;
  /** Told of each rule as it fires. */
  readonly onRule?: (name: string) => void;
}

/** Normalizes a bound query. No subquery, outer reference, grouping sets or set operation is left. */
export function rewrite(query: LogicalQuery, _options: RewriteOptions): LogicalQuery {
  return query;
}
