import { type Catalog, type ColumnStatistics, optimize, type TableStatistics } from '@planisphere/cascades';
import { Database } from '@planisphere/database';
import { planTasks, readsOf, type SimulatedQuery } from '@planisphere/distributed';
import { loadTables, tpchQuery } from '@planisphere/tpch';

/** The data that is really generated. Its statistics are stretched to the scale that is simulated. */
const SAMPLE_SCALE = 0.01;
const FIXED_TABLES = ['nation', 'region'];
const GROWING_KEY = /_(part|supp|cust|order)key$/;

let sampleCatalog: Promise<Catalog> | undefined;

/** Plans one of TPC-H's queries, by its number. */
export type TpchPlanner = (query: number, partitions: number) => SimulatedQuery;

/** Plans for any scale, without the data. */
export async function tpchPlanner(scaleFactor: number): Promise<TpchPlanner> {
  const sample = await (sampleCatalog ??= loadSample());
  const statistics = sample.exportStatistics();
  for (const [table, known] of Object.entries(statistics)) {
    if (!FIXED_TABLES.includes(table)) statistics[table] = stretch(known, scaleFactor / SAMPLE_SCALE);
  }
  const catalog = sample.withStatistics(({ name }) => statistics[name]);
  return (query, partitions) => {
    const tasks = planTasks(optimize(tpchQuery(query, { scaleFactor }).sql, { catalog, partitions }));
    return { name: `Q${query}`, graph: tasks.graph, reads: readsOf(tasks, catalog) };
  };
}

async function loadSample(): Promise<Catalog> {
  const db = await Database.open({ threads: 1 });
  try {
    await loadTables(db, { scaleFactor: SAMPLE_SCALE });
    const statistics = db.catalog.exportStatistics();
    return db.catalog.withStatistics(({ name }) => statistics[name]);
  } finally {
    await db.close();
  }
}

/** Keys and columns that are nearly unique get more values as a table grows. Dates, flags and categories do not. */
function stretch({ rows, columns = {} }: TableStatistics, factor: number): TableStatistics {
  const stretchColumn = (name: string, column: ColumnStatistics): ColumnStatistics => {
    const { distinct = 0, width } = column;
    if (GROWING_KEY.test(name)) return { distinct: distinct * factor, nullFraction: 0, width };
    return distinct > 0.8 * rows ? { ...column, distinct: distinct * factor, mostCommon: [] } : column;
  };
  const stretched = Object.entries(columns).map(([name, column]) => [name, stretchColumn(name, column)] as const);
  return { rows: rows * factor, columns: Object.fromEntries(stretched) };
}
