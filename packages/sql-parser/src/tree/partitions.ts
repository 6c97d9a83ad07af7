import type { Expression } from './expressions.js';
import type { Located, Name, QualifiedName } from './source.js';

/** `PARTITION BY {RANGE | LIST} (column) [(PARTITION name ..., ...)]`. */
export interface Partitioning extends Located {
  readonly method: 'range' | 'list';
  readonly column: Name;
  readonly partitions: readonly PartitionDefinition[];
}

/** `PARTITION name` and its values. */
export interface PartitionDefinition {
  readonly name: Name;
  readonly values: PartitionValues;
}

/** `LESS THAN (to)`, `FROM (from) TO (to)`, `IN (values)` or `DEFAULT`. `MINVALUE` and `MAXVALUE` are undefined. */
export type PartitionValues = Located &
  (
    | { readonly kind: 'below'; readonly to: Expression | undefined }
    | { readonly kind: 'between'; readonly from: Expression | undefined; readonly to: Expression | undefined }
    | { readonly kind: 'list'; readonly values: readonly Expression[] }
    | { readonly kind: 'default' }
  );

/** What an `AlterPartitions` does. */
export type PartitionChange =
  | { readonly action: 'add'; readonly partitions: readonly PartitionDefinition[] }
  | { readonly action: 'drop' | 'truncate'; readonly names: readonly Name[]; readonly ifExists: boolean };

/** `ALTER TABLE name {ADD | DROP | TRUNCATE} PARTITION ...`. */
export interface AlterPartitions extends Located {
  readonly kind: 'alterPartitions';
  readonly table: QualifiedName;
  readonly ifExists: boolean;
  readonly change: PartitionChange;
}

/** `CREATE TABLE name PARTITION OF parent {FOR VALUES ... | DEFAULT}`. */
export interface CreatePartition extends Located {
  readonly kind: 'createPartition';
  readonly table: QualifiedName;
  readonly ifNotExists: boolean;
  readonly parent: QualifiedName;
  readonly values: PartitionValues;
}
