import type { Column, SortKey } from '../scalar/scalar.js';

/** Rows sorted by the first key, then by the second, and so on, within each partition. */
export type Order = readonly SortKey[];

export const UNORDERED: Order = [];

export function ascending(column: Column): SortKey {
  return { column, descending: false, nullsFirst: false };
}

/** Whether rows in the `delivered` order are also in the `required` one. */
export function satisfiesOrder(delivered: Order, required: Order): boolean {
  if (required.length > delivered.length) return false;
  for (let position = 0; position < required.length; position++) {
    const a = delivered[position];
    const b = required[position];
    if (a.column.id !== b.column.id || a.descending !== b.descending || a.nullsFirst !== b.nullsFirst) return false;
  }
  return true;
}

/** Gives an input's column that equals an output column, if it has one. */
export type ColumnMapping = (column: Column) => Column | undefined;

/** The order of an input that puts the output in this order. */
export function mapOrder(order: Order, toInput: ColumnMapping): Order | undefined {
  if (order.length === 0) return order;
  const mapped: SortKey[] = [];
  for (const key of order) {
    const column = toInput(key.column);
    if (!column) return undefined;
    mapped.push(column === key.column ? key : { ...key, column });
  }
  return mapped;
}
