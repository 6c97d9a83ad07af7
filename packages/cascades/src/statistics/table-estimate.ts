import type { Scan } from '../algebra/logical-plan.js';
import { scannedColumns } from '../algebra/derive-dependencies.js';
import type { Catalog } from '../catalog/catalog.js';
import type { ColumnStatistics, TableStatistics } from '../catalog/statistics.js';
import type { Column, ColumnId } from '../scalar/scalar.js';
import type { DataType } from '../types/data-type.js';
import { type ColumnEstimate, defaultWidth, type Estimate, type Origin, plainColumn } from './estimate.js';
import { ValueDistribution } from './value-distribution.js';

const DEFAULT_ROWS = 1000;
const DEFAULT_DISTINCT = 200;
const DEFAULT_NULL_FRACTION = 0.01;

const distributions = new WeakMap<ColumnStatistics, ValueDistribution>();

/** A whole table, from its statistics where it has them and from its keys where it has not. */
export class TableEstimate implements Estimate, Origin {
  readonly rows: number;
  private readonly statistics: TableStatistics | undefined;

  constructor(
    private readonly scan: Scan,
    private readonly catalog: Catalog,
  ) {
    this.statistics = catalog.statistics(scan.table.name);
    this.rows = Math.max(this.statistics?.rows ?? DEFAULT_ROWS, 1);
  }

  get keys(): ColumnId[][] {
    return this.scan.table.uniqueKeys.flatMap((key) => {
      const columns = scannedColumns(this.scan, key.columns);
      return columns ? [columns.map((column) => column.id)] : [];
    });
  }

  column(column: Column): ColumnEstimate {
    const position = this.scan.columns.find((source) => source.column.id === column.id)?.position ?? -1;
    if (position < 0) return plainColumn(column, this, this.rows);
    const { name, notNull } = this.scan.table.columns[position];
    const known = this.statistics?.columns;
    const statistics = known && Object.hasOwn(known, name) ? known[name] : undefined;
    const counted = statistics?.distinct ?? this.distinctByKeys(position);
    const fallback = column.type.kind === 'boolean' ? 2 : DEFAULT_DISTINCT;
    const distinct = Math.max(Math.min(counted ?? fallback, this.rows), 1);
    const values = statistics && distributionOf(statistics, column.type, distinct);
    return {
      id: column.id,
      origin: this,
      distinct,
      domain: distinct,
      guessed: counted === undefined,
      nullFraction: statistics?.nullFraction ?? (notNull || statistics ? 0 : DEFAULT_NULL_FRACTION),
      width: statistics?.width ?? defaultWidth(column.type),
      sorted: statistics?.sorted ?? false,
      values,
      storedValues: values,
      mean: undefined,
    };
  }

  private distinctByKeys(position: number): number | undefined {
    const { uniqueKeys, foreignKeys } = this.scan.table;
    const isOnlyColumn = ({ columns }: { readonly columns: readonly number[] }): boolean =>
      columns.length === 1 && columns[0] === position;
    if (uniqueKeys.some(isOnlyColumn)) return this.rows;
    const reference = foreignKeys.find(isOnlyColumn);
    return reference && this.catalog.statistics(reference.referencedTable)?.rows;
  }
}

function distributionOf(statistics: ColumnStatistics, type: DataType, distinct: number): ValueDistribution {
  let distribution = distributions.get(statistics);
  if (!distribution) distributions.set(statistics, (distribution = new ValueDistribution(statistics, type, distinct)));
  return distribution;
}
