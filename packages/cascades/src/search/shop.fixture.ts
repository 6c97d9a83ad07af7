import { Catalog } from '../catalog/catalog.js';
import type { PlanNode } from '../plan/physical-plan.js';

/** A small schema for tests, with a table for each kind of distribution and some columns stored in order. */
export const SHOP = Catalog.fromSql(
  `CREATE TABLE orders (id INTEGER PRIMARY KEY, customer INTEGER, total INTEGER, status INTEGER) DISTRIBUTED BY (id);
   CREATE TABLE items (order_id INTEGER, product INTEGER, price INTEGER) DISTRIBUTED BY (order_id);
   CREATE TABLE customers (id INTEGER PRIMARY KEY, region INTEGER, name TEXT);
   CREATE TABLE visits (customer INTEGER, page INTEGER, referrer INTEGER);
   CREATE TABLE regions (id INTEGER PRIMARY KEY, low INTEGER, high INTEGER) DISTRIBUTED REPLICATED`,
  {
    orders: {
      rows: 1_000_000,
      columns: { id: { sorted: true }, customer: { distinct: 50_000 }, status: { distinct: 3 } },
    },
    items: {
      rows: 4_000_000,
      columns: { order_id: { distinct: 1_000_000, sorted: true }, product: { distinct: 100_000 } },
    },
    customers: { rows: 50_000, columns: { region: { distinct: 20 } } },
    visits: {
      rows: 2_000_000,
      columns: {
        customer: { distinct: 50_000 },
        page: { distinct: 1000 },
        referrer: { distinct: 1_000_000, mostCommon: [{ value: 0, fraction: 0.4 }] },
      },
    },
    regions: { rows: 20 },
  },
);

/** The operators of a plan on one line, without projections. */
export function shapeOf(node: PlanNode): string {
  if (node.operator === 'Scan') return node.table;
  if (node.operator === 'Project') return shapeOf(node.children[0]);
  const name = node.operator === 'Custom' ? node.name : node.operator;
  const type = 'type' in node && node.type !== 'inner' ? `:${node.type}` : '';
  const index = 'indexConditions' in node ? [`${node.table}.${node.index}`] : [];
  return `${name}${type}(${[...node.children.map(shapeOf), ...index].join(', ')})`;
}
