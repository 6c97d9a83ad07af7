import type { Expression } from './expressions.js';
import type { Located, Name } from './source.js';
import type { Option } from './statements.js';

/** `CREATE`, `ALTER` or `DROP` of one of the workload manager's objects. */
export interface WorkloadDefinition extends Located {
  readonly kind: 'workloadDefinition';
  readonly action: 'create' | 'alter' | 'drop';
  readonly object: 'resource pool' | 'workload group' | 'app workload group mapping';
  /** `IF NOT EXISTS` after `CREATE`, and `IF EXISTS` otherwise. */
  readonly isOptional: boolean;
  readonly name: Name;
  /** A group's `USING RESOURCE POOL`. */
  readonly pool: Name | undefined;
  readonly options: readonly Option[];
}

/** `CANCEL QUERY id`. */
export interface CancelQuery extends Located {
  readonly kind: 'cancelQuery';
  readonly id: Expression;
}
