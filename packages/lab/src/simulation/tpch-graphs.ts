import { type Catalog, type ColumnStatistics, optimize, type TableStatistics } from '@planisphere/cascades';
import { Database } from '@planisphere/database';
import { planTasks, readsOf, type SimulatedQuery } from '@planisphere/distributed';
import { loadTables, tpchQuery } from '@planisphere/tpch';

/** The data that is really generated. Its statistics are stretched to the scale that is simulated. */
const SAMPLE_SCALE = 0.01;
const FIXED_TABLES = ['nation', 'region'];
const GROWING_KEY = /_(part|supp|cust|order)key$/;

/** Plans TPC-H's queries for any scale and number of partitions, without the data. */
export class TpchGraphs {
  private constructor(
    private readonly catalog: Catalog,
    private readonly scaleFactor: number,
  ) {}

  static async at(scaleFactor: number): Promise<TpchGraphs> {
    const db = await Database.open({ threads: 1 });
    try {
      await loadTables(db, { scaleFactor: SAMPLE_SCALE });
      const statistics = db.catalog.exportStatistics();
      for (const [table, sample] of Object.entries(statistics)) {
        if (!FIXED_TABLES.includes(table)) statistics[table] = stretch(sample, scaleFactor / SAMPLE_SCALE);
      }
      return new TpchGraphs(
        db.catalog.withStatistics(({ name }) => statistics[name]),
        scaleFactor,
      );
    } finally {
      await db.close();
    }
  }

  plan(number: number, partitions: number): SimulatedQuery {
    const { catalog, scaleFactor } = this;
    const tasks = planTasks(optimize(tpchQuery(number, { scaleFactor }).sql, { catalog, partitions }));
    return { name: `Q${number}`, graph: tasks.graph, reads: readsOf(tasks, catalog) };
  }
}

/** Keys and columns that are nearly unique get more values as a table grows. Dates, flags and names of things do not. */
function stretch({ rows, columns = {} }: TableStatistics, factor: number): TableStatistics {
  const stretchColumn = (name: string, column: ColumnStatistics): ColumnStatistics => {
    const { distinct = 0, width } = column;
    if (GROWING_KEY.test(name)) return { distinct: distinct * factor, nullFraction: 0, width };
    return distinct > 0.8 * rows ? { ...column, distinct: distinct * factor, mostCommon: [] } : column;
  };
  const stretched = Object.entries(columns).map(([name, column]) => [name, stretchColumn(name, column)] as const);
  return { rows: rows * factor, columns: Object.fromEntries(stretched) };
}
