import { formatValue, PlanisphereError, type TableDefinition, type Value } from '@planisphere/cascades';

const MAX_SHOWN_LENGTH = 80;

/** Some of a row's columns, by position, and their values. */
export interface RowKey {
  readonly columns: readonly number[];
  readonly values: readonly Value[];
}

/** A row of a batch that breaks a constraint by itself. */
export class RowViolation extends PlanisphereError {
  constructor(
    message: string,
    readonly row: number,
    readonly column: number | undefined,
  ) {
    super('CONSTRAINT_VIOLATION', message);
  }
}

/** A key that is repeated, missing or still referenced. */
export class KeyViolation extends PlanisphereError {
  constructor(
    message: string,
    readonly key: RowKey,
    readonly repeated: boolean,
  ) {
    super('CONSTRAINT_VIOLATION', message);
  }
}

/** As in `(a, b)=(1, x)`. */
export function describeKey(table: TableDefinition, { columns, values }: RowKey): string {
  const texts = values.map((value, i) => {
    const text = value === null ? 'NULL' : formatValue(value, table.columns[columns[i]].type);
    return text.length > MAX_SHOWN_LENGTH ? `${text.slice(0, MAX_SHOWN_LENGTH)}...` : text;
  });
  return `(${columns.map((position) => table.columns[position].name).join(', ')})=(${texts.join(', ')})`;
}
