import type { DataType } from '@planisphere/database';
import { orderKey, repeatsSuppliers, type Scale, scaleOf } from './scale.js';

/** The eight tables, each after those that it refers to. */
export const TABLE_NAMES = [
  'region',
  'nation',
  'part',
  'supplier',
  'partsupp',
  'customer',
  'orders',
  'lineitem',
] as const;

/** One of `TABLE_NAMES`. */
export type TableName = (typeof TABLE_NAMES)[number];

/** Decides a column's SQL type and how files spell it. A `quantity` is a decimal that is written without a fraction. */
export type ColumnKind = 'integer' | 'orderKey' | 'decimal' | 'quantity' | 'date' | 'text';

interface TableSchema {
  readonly columns: Readonly<Record<string, ColumnKind>>;
  readonly key: readonly string[];
  readonly replicated?: boolean;
}

export const SCHEMA: Readonly<Record<TableName, TableSchema>> = {
  region: {
    columns: { r_regionkey: 'integer', r_name: 'text', r_comment: 'text' },
    key: ['r_regionkey'],
    replicated: true,
  },
  nation: {
    columns: { n_nationkey: 'integer', n_name: 'text', n_regionkey: 'integer', n_comment: 'text' },
    key: ['n_nationkey'],
    replicated: true,
  },
  part: {
    columns: {
      p_partkey: 'integer',
      p_name: 'text',
      p_mfgr: 'text',
      p_brand: 'text',
      p_type: 'text',
      p_size: 'integer',
      p_container: 'text',
      p_retailprice: 'decimal',
      p_comment: 'text',
    },
    key: ['p_partkey'],
  },
  supplier: {
    columns: {
      s_suppkey: 'integer',
      s_name: 'text',
      s_address: 'text',
      s_nationkey: 'integer',
      s_phone: 'text',
      s_acctbal: 'decimal',
      s_comment: 'text',
    },
    key: ['s_suppkey'],
  },
  partsupp: {
    columns: {
      ps_partkey: 'integer',
      ps_suppkey: 'integer',
      ps_availqty: 'integer',
      ps_supplycost: 'decimal',
      ps_comment: 'text',
    },
    key: ['ps_partkey', 'ps_suppkey'],
  },
  customer: {
    columns: {
      c_custkey: 'integer',
      c_name: 'text',
      c_address: 'text',
      c_nationkey: 'integer',
      c_phone: 'text',
      c_acctbal: 'decimal',
      c_mktsegment: 'text',
      c_comment: 'text',
    },
    key: ['c_custkey'],
  },
  orders: {
    columns: {
      o_orderkey: 'orderKey',
      o_custkey: 'integer',
      o_orderstatus: 'text',
      o_totalprice: 'decimal',
      o_orderdate: 'date',
      o_orderpriority: 'text',
      o_clerk: 'text',
      o_shippriority: 'integer',
      o_comment: 'text',
    },
    key: ['o_orderkey'],
  },
  lineitem: {
    columns: {
      l_orderkey: 'orderKey',
      l_partkey: 'integer',
      l_suppkey: 'integer',
      l_linenumber: 'integer',
      l_quantity: 'quantity',
      l_extendedprice: 'decimal',
      l_discount: 'decimal',
      l_tax: 'decimal',
      l_returnflag: 'text',
      l_linestatus: 'text',
      l_shipdate: 'date',
      l_commitdate: 'date',
      l_receiptdate: 'date',
      l_shipinstruct: 'text',
      l_shipmode: 'text',
      l_comment: 'text',
    },
    key: ['l_orderkey', 'l_linenumber'],
  },
};

function typeOf(kind: ColumnKind, scale: Scale): { sql: string; type: DataType } {
  switch (kind) {
    case 'integer':
      return { sql: 'INTEGER', type: { kind: 'integer' } };
    case 'orderKey':
      return orderKey(scale.orders) < 2 ** 31 ? typeOf('integer', scale) : { sql: 'BIGINT', type: { kind: 'bigint' } };
    case 'decimal':
    case 'quantity':
      return { sql: 'DECIMAL(15,2)', type: { kind: 'decimal', precision: 15, scale: 2 } };
    case 'date':
      return { sql: 'DATE', type: { kind: 'date' } };
    case 'text':
      return { sql: 'VARCHAR', type: { kind: 'text' } };
  }
}

/** A table's columns, each with its type and how SQL spells that. */
export function columnTypes(table: TableName, scaleFactor: number): { name: string; sql: string; type: DataType }[] {
  return Object.entries(SCHEMA[table].columns).map(([name, kind]) => ({ name, ...typeOf(kind, scaleOf(scaleFactor)) }));
}

/** A table's `CREATE TABLE` statement, in standard SQL and with its primary key wherever the data has one. */
export function createTableSql(table: TableName, scaleFactor: number): string {
  const scale = scaleOf(scaleFactor);
  const { key } = SCHEMA[table];
  const parts = columnTypes(table, scaleFactor).map(({ name, sql }) => `${name} ${sql} NOT NULL`);
  if (table !== 'partsupp' || !repeatsSuppliers(scale)) parts.push(`PRIMARY KEY (${key.join(', ')})`);
  return `CREATE TABLE ${table} (${parts.join(', ')})`;
}

/** Keeps an order with its lines, and a part with its offers, in one partition. */
export function distributionSql(table: TableName): string {
  const { replicated, key } = SCHEMA[table];
  return replicated ? 'DISTRIBUTED REPLICATED' : `DISTRIBUTED BY (${key[0]})`;
}
