// Plans a query from a PostgreSQL server's own schema and statistics, and has the server follow that plan's join order.
import type { Client, QueryArrayResult } from 'pg';
import {
  Catalog,
  type ColumnStatistics,
  optimize,
  type Plan,
  referencedTables,
  type TableDescription,
  toSql,
} from 'planisphere/cascades';

interface ColumnRow {
  readonly name: string;
  readonly type: string;
  readonly not_null: boolean;
  readonly in_key: boolean;
  readonly table_rows: number;
  /** These are null until the table is analyzed. */
  readonly null_frac: number | null;
  readonly avg_width: number;
  readonly n_distinct: number;
  readonly common_values: string[] | null;
  readonly most_common_freqs: number[];
  readonly histogram: string[] | null;
}

const COLUMNS = `
  SELECT a.attname AS name, format_type(a.atttypid, a.atttypmod) AS type, a.attnotnull AS not_null,
    coalesce(a.attnum = ANY (k.conkey), false) AS in_key, c.reltuples AS table_rows,
    s.null_frac, s.avg_width, s.n_distinct, s.most_common_freqs,
    s.most_common_vals::text::text[] AS common_values, s.histogram_bounds::text::text[] AS histogram
  FROM pg_class c
  JOIN pg_namespace n ON n.oid = c.relnamespace
  JOIN pg_attribute a ON a.attrelid = c.oid AND a.attnum > 0 AND NOT a.attisdropped
  LEFT JOIN pg_constraint k ON k.conrelid = c.oid AND k.contype = 'p'
  LEFT JOIN pg_stats s ON (s.schemaname, s.tablename, s.attname, s.inherited) = (n.nspname, c.relname, a.attname, c.relhassubclass)
  WHERE c.oid = to_regclass($1)
  ORDER BY a.attnum`;

function statisticsOf(row: ColumnRow): ColumnStatistics {
  if (row.null_frac === null) return {};
  // The optimizer orders text by its bytes, and the server by a collation.
  const isText = /^(text|character)/.test(row.type);
  const byBytes = (a: string, b: string): number => Buffer.compare(Buffer.from(a), Buffer.from(b));
  return {
    nullFraction: row.null_frac,
    width: row.avg_width,
    // A negative count is a share of the rows, and 0 is unknown.
    distinct: row.n_distinct < 0 ? -row.n_distinct * row.table_rows : row.n_distinct || undefined,
    mostCommon: row.common_values?.map((value, position) => ({ value, fraction: row.most_common_freqs[position] })),
    histogram: (isText ? row.histogram?.toSorted(byBytes) : row.histogram) ?? undefined,
  };
}

async function describeTable(client: Client, name: string): Promise<TableDescription[]> {
  const { rows } = await client.query<ColumnRow>(COLUMNS, [name]);
  if (rows.length === 0) return [];
  const key = rows.filter((row) => row.in_key).map((row) => row.name);
  const columns = Object.fromEntries(rows.map((row) => [row.name, statisticsOf(row)]));
  return [
    {
      name: name.toLowerCase(),
      columns: rows.map((row) => ({ name: row.name, type: row.type, notNull: row.not_null })),
      primaryKey: key.length > 0 ? key : undefined,
      statistics: rows[0].table_rows < 0 ? undefined : { rows: rows[0].table_rows, columns },
    },
  ];
}

export async function planOn(client: Client, sql: string): Promise<Plan> {
  const tables: TableDescription[] = [];
  for (const name of referencedTables(sql)) tables.push(...(await describeTable(client, name)));
  return optimize(sql, { catalog: Catalog.fromObjects({ tables }) });
}

export async function runOn(client: Client, plan: Plan): Promise<QueryArrayResult> {
  await client.query('SET join_collapse_limit = 1');
  return client.query({ text: toSql(plan), rowMode: 'array' });
}
