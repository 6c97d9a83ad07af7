/** A value as a query returns it: numbers as numbers, and decimals, dates and text as strings. */
export type StatisticValue = number | string | boolean;

/** What is known of one column's values. Each field may be left out. */
export interface ColumnStatistics {
  /** Distinct values, NULL aside. */
  readonly distinct?: number;
  readonly nullFraction?: number;
  readonly min?: StatisticValue;
  readonly max?: StatisticValue;
  /** Average bytes in a value. */
  readonly width?: number;
  /** Each with its share of all rows. */
  readonly mostCommon?: readonly { readonly value: StatisticValue; readonly fraction: number }[];
  /** Ascending bounds of equally filled buckets, over the values that are neither NULL nor among the most common. */
  readonly histogram?: readonly StatisticValue[];
  /** A promise, not an estimate: a scan gives this column ascending and without NULLs, within each partition. */
  readonly sorted?: boolean;
}

/** Plain JSON. Only `rows` is required. */
export interface TableStatistics {
  readonly rows: number;
  readonly columns?: Readonly<Record<string, ColumnStatistics>>;
}
