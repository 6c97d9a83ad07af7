import type { ComputedView, DataType, Value } from '@planisphere/cascades';

const MAX_TEXT_LENGTH = 4096;

/** A value of a TEXT, BOOLEAN, INTEGER, BIGINT or DOUBLE column, or a Date for a TIMESTAMPTZ. Undefined is NULL. */
export type Field = string | number | boolean | Date | null | undefined;

/** A row of the view with these columns. */
export type RowOf<Columns> = Readonly<Record<keyof Columns, Field>>;

function valueOf(field: Field, type: DataType): Value {
  if (field instanceof Date) return field.getTime() * 1000;
  if (typeof field !== 'number' || type.kind === 'double') return field ?? null;
  return Number.isFinite(field) ? Math.round(field) : null;
}

/** The view `system.<name>`. An integer column rounds its numbers, and shows Infinity as NULL. */
export function systemView<Columns extends Readonly<Record<string, DataType>>>(
  name: string,
  types: Columns,
  rows: () => readonly RowOf<Columns>[],
): ComputedView {
  const columns = Object.entries(types).map(([name, type]) => ({ name, type }));
  return {
    name: `system.${name}`,
    columns,
    rows: () => rows().map((row) => columns.map(({ name, type }) => valueOf(row[name], type))),
  };
}

/** A slice alone would keep the whole of a long text in memory. */
export function shortened(text: string): string {
  return text.length > MAX_TEXT_LENGTH ? `${structuredClone(text.slice(0, MAX_TEXT_LENGTH))}…` : text;
}
