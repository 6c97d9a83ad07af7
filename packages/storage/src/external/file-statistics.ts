import {
  type ColumnStatistics,
  comparatorFor,
  type DataType,
  isExactType,
  type TableStatistics,
  type Value,
} from '@planisphere/cascades';
import type { Analysis } from '../statistics/analysis.js';
import { toStatisticValue } from '../statistics/distribution.js';
import type { ExternalTable, FileSplit } from './external-table.js';

/** A split with less than this share of a column's range has values of its own, as in a sorted table. */
const CLUSTERED_SHARE = 0.75;
const SOLVING_STEPS = 40;

/** Some splits whose rows were read and analyzed. */
export interface Probe {
  readonly splits: readonly FileSplit[];
  readonly analysis: Analysis;
}

interface Extent {
  readonly min: NonNullable<Value>;
  readonly max: NonNullable<Value>;
}

function extentOf(splits: readonly FileSplit[], position: number, type: DataType): Extent | undefined {
  const compare = comparatorFor(type);
  let extent: Extent | undefined;
  for (const { columns, rowCount } of splits) {
    const { min, max, nullCount } = columns[position];
    if (nullCount === rowCount) continue;
    if (min == null || max == null) return undefined;
    extent = {
      min: extent && compare(extent.min, min) < 0 ? extent.min : min,
      max: extent && compare(extent.max, max) > 0 ? extent.max : max,
    };
  }
  return extent;
}

/** How many values the range has room for. */
function spanOf(extent: Extent | undefined, type: DataType): number {
  const isCountable = isExactType(type) || type.kind === 'date' || type.kind === 'boolean';
  return extent && isCountable ? Number(extent.max) - Number(extent.min) + 1 : Infinity;
}

/** The number of equally likely values of which so many draws show so many, and at most `most`. */
function populationOf(seen: number, draws: number, most: number): number {
  let [low, high] = [seen, most];
  for (let step = 0; step < SOLVING_STEPS; step++) {
    const middle = (low + high) / 2;
    if (-middle * Math.expm1(-draws / middle) < seen) low = middle;
    else high = middle;
  }
  return high;
}

/** One column of a table, as its splits and perhaps a probe show it. */
class ColumnFacts {
  private readonly type: DataType;
  private readonly extent: Extent | undefined;

  constructor(
    private readonly table: ExternalTable,
    private readonly position: number,
    private readonly probe: Probe | undefined,
  ) {
    this.type = table.definition.columns[position].type;
    this.extent = extentOf(table.splits, position, this.type);
  }

  statistics(): ColumnStatistics {
    const { table, position, probe, extent, type } = this;
    const range = extent &&
      type.kind !== 'boolean' && { min: toStatisticValue(extent.min, type), max: toStatisticValue(extent.max, type) };
    const probed = probe?.analysis.columns[position];
    if (probe?.splits.length === table.splits.length) return { ...range, ...probed };
    const nulls = table.splits.reduce((sum, { columns }) => sum + (columns[position].nullCount ?? NaN), 0);
    const distinct = this.distinct();
    return {
      ...(probe && this.isTypical(probe.splits) ? probed : probed && { width: probed.width }),
      ...range,
      ...(nulls <= table.rowCount && table.rowCount > 0 && { nullFraction: nulls / table.rowCount }),
      ...(distinct !== undefined && { distinct: Math.round(distinct) }),
    };
  }

  /** Whether the splits cover most of the column's range, as they do when its values lie in no order. */
  private isTypical(splits: readonly FileSplit[]): boolean {
    const [own, all] = [extentOf(splits, this.position, this.type), this.extent];
    if (!own || !all) return false;
    if (typeof all.min === 'string') return own.min === all.min || own.max === all.max;
    return Number(own.max) - Number(own.min) >= CLUSTERED_SHARE * (Number(all.max) - Number(all.min));
  }

  private distinct(): number | undefined {
    const { table, position, probe, type } = this;
    const bounds = table.splits.map(({ columns }) => columns[position]);
    if (
      bounds.every(
        ({ min, max, nullCount }, i) => (min != null && min === max) || nullCount === table.splits[i].rowCount,
      )
    )
      return new Set(bounds.flatMap(({ min }) => min ?? [])).size;
    const span = spanOf(this.extent, type);
    const most = Math.min(span, table.rowCount);
    const counted = table.splits.find(({ columns }) => columns[position].distinctCount);
    const splits = probe?.splits ?? (counted && [counted]);
    const seen = probe ? probe.analysis.columns[position].distinct : counted?.columns[position].distinctCount;
    if (!splits || !seen) return span < Infinity ? most : undefined;
    const draws = splits.reduce((sum, { rowCount }) => sum + rowCount, 0);
    const population = populationOf(Math.min(seen, most), draws, most);
    if (!this.extent || typeof this.extent.min === 'string' || this.isTypical(splits)) return population;
    const own = extentOf(splits, position, type) ?? this.extent;
    const share = (Number(own.max) - Number(own.min) + 1) / (Number(this.extent.max) - Number(this.extent.min) + 1);
    return Math.min(most, seen / Math.max(share || 0, draws / table.rowCount));
  }
}

/** From the footers, and from the rows of the probe if there is one. */
export function fileStatistics(table: ExternalTable, probe: Probe | undefined): TableStatistics {
  const columns = table.definition.columns.map(({ name }, position) => [
    name,
    new ColumnFacts(table, position, probe).statistics(),
  ]);
  return { rows: table.rowCount, columns: Object.fromEntries(columns) };
}
