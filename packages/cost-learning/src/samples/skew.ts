import type { Catalog, ColumnStatistics, TableRelation } from '@planisphere/cascades';

/** A key is skewed when a row's own value has this many times the average value's rows. */
const MIN_SKEW = 1.5;
/** Fewer rows than this with one value may be an accident of the sample that the statistics came from. */
const MIN_COMMON_SHARE = 1 / 1500;

const verdicts = new WeakMap<ColumnStatistics, boolean>();

function isSkewed(statistics: ColumnStatistics): boolean {
  let verdict = verdicts.get(statistics);
  if (verdict !== undefined) return verdict;
  const { distinct = 1, nullFraction = 0, mostCommon = [] } = statistics;
  const shares = mostCommon.flatMap(({ fraction }) =>
    fraction < MIN_COMMON_SHARE ? [] : fraction / (1 - nullFraction),
  );
  const rest = shares.reduce((left, share) => left - share, 1);
  const collisions = shares.reduce((sum, share) => sum + share ** 2, rest ** 2 / Math.max(distinct - shares.length, 1));
  verdict = collisions * distinct >= MIN_SKEW;
  verdicts.set(statistics, verdict);
  return verdict;
}

/** The ids of the table's scanned columns in which some values are far commoner than others. */
export function skewedColumns({ scan }: TableRelation, catalog: Catalog): number[] {
  const columns = catalog.statistics(scan.table.name)?.columns ?? {};
  return scan.columns.flatMap(({ column, position }) => {
    const name = scan.table.columns[position]?.name;
    return Object.hasOwn(columns, name) && isSkewed(columns[name]) ? column.id : [];
  });
}
