import { quoteString } from '@planisphere/database';
import type { RefreshSet } from '../generator/refresh-sets.js';

/** The statements of one transaction, which any engine can run. The first concerns `orders`. */
export interface RefreshFunction {
  readonly name: 'RF1' | 'RF2';
  readonly statements: readonly string[];
  /** How many orders it must insert or delete. */
  readonly orders: number;
}

/** RF1, which inserts new sales, and RF2, which deletes old ones. */
export type RefreshPair = readonly [RefreshFunction, RefreshFunction];

/** The functions that apply a set whose files are CSV. */
export function refreshFunctions(set: RefreshSet): RefreshPair {
  const copy = (table: 'orders' | 'lineitem'): string =>
    `COPY ${table} FROM ${quoteString(set[table].path)} (FORMAT csv, HEADER true)`;
  const keys = `(SELECT o_orderkey FROM ${quoteString(set.delete.path)})`;
  const deletes = [
    `DELETE FROM orders WHERE o_orderkey IN ${keys}`,
    `DELETE FROM lineitem WHERE l_orderkey IN ${keys}`,
  ];
  return [
    { name: 'RF1', statements: [copy('orders'), copy('lineitem')], orders: set.orders.rows },
    { name: 'RF2', statements: deletes, orders: set.delete.rows },
  ];
}
