import type { Column, ColumnId } from '../scalar/scalar.js';
import type { DataType } from '../types/data-type.js';
import type { ValueDistribution } from './value-distribution.js';

/** Keeps the product of two row counts finite. */
export const MAX_ROWS = 1e100;

/** The table or step in which a column's values first appear. Columns of one origin vary together. */
export interface Origin {
  readonly rows: number;
  readonly keys: readonly (readonly ColumnId[])[];
}

export interface ColumnEstimate {
  readonly id: ColumnId;
  readonly origin: Origin;
  /** Distinct values, NULL aside. At least 1. */
  readonly distinct: number;
  /** The values that those were drawn from. Filters on other columns lower `distinct` and leave this. */
  readonly domain: number;
  /** Whether `domain` is a default rather than a statistic. */
  readonly guessed: boolean;
  readonly nullFraction: number;
  /** Average bytes in a value. */
  readonly width: number;
  /** Whether the column is stored in ascending order, so that some plan may deliver it so without sorting. */
  readonly sorted: boolean;
  readonly values: ValueDistribution | undefined;
  /** The stored column's `values`. They still say which values can occur after a filter has changed their shares. */
  readonly storedValues: ValueDistribution | undefined;
  /** Of a count or a sum, which has no `values`. */
  readonly mean: number | undefined;
}

export interface ColumnSource {
  column(column: Column): ColumnEstimate;
}

/** What is expected of a relation. */
export interface Estimate extends ColumnSource {
  readonly rows: number;
}

export function clampRows(rows: number): number {
  return Math.min(Math.max(rows, 1), MAX_ROWS);
}

export function defaultWidth({ kind }: DataType): number {
  switch (kind) {
    case 'boolean':
      return 1;
    case 'smallint':
    case 'integer':
    case 'real':
    case 'date':
      return 4;
    case 'text':
    case 'bytea':
    case 'interval':
      return 16;
    default:
      return 8;
  }
}

/** A column of which only the number of distinct values is known. */
export function plainColumn({ id, type }: Column, origin: Origin, distinct: number): ColumnEstimate {
  const domain = Math.max(distinct, 1);
  const width = defaultWidth(type);
  return {
    id,
    origin,
    distinct: domain,
    domain,
    guessed: false,
    nullFraction: 0,
    width,
    sorted: false,
    values: undefined,
    storedValues: undefined,
    mean: undefined,
  };
}

/** A copy with some fields changed. It is several times as fast as spreading, for objects with fractional fields. */
export function revised(base: ColumnEstimate, changes: Partial<ColumnEstimate>): ColumnEstimate {
  return {
    id: changes.id ?? base.id,
    origin: changes.origin ?? base.origin,
    distinct: changes.distinct ?? base.distinct,
    domain: changes.domain ?? base.domain,
    guessed: changes.guessed ?? base.guessed,
    nullFraction: changes.nullFraction ?? base.nullFraction,
    width: changes.width ?? base.width,
    sorted: changes.sorted ?? base.sorted,
    values: 'values' in changes ? changes.values : base.values,
    storedValues: 'storedValues' in changes ? changes.storedValues : base.storedValues,
    mean: 'values' in changes ? changes.mean : base.mean,
  };
}

/** The column after `rowsBefore` rows are cut to `rowsAfter` by something that does not look at it. */
export function thinned(column: ColumnEstimate, rowsBefore: number, rowsAfter: number): ColumnEstimate {
  if (rowsAfter >= rowsBefore) return column;
  const copies = Math.max(rowsBefore / column.distinct, 1);
  const surviving = -Math.expm1(copies * Math.log1p(-rowsAfter / rowsBefore));
  return surviving > 0.999 ? column : revised(column, { distinct: Math.max(column.distinct * surviving, 1) });
}

/** The column with at most so many values, by something that looks at it or at what it depends on. */
export function restricted(column: ColumnEstimate, mostValues: number): ColumnEstimate {
  if (mostValues >= column.domain) return column;
  const domain = Math.max(mostValues, 1);
  return revised(column, { domain, distinct: Math.min(column.distinct, domain), values: undefined });
}

/** The columns in groups of one origin. */
export function byOrigin(columns: readonly ColumnEstimate[]): ColumnEstimate[][] {
  const groups: ColumnEstimate[][] = [];
  for (const column of columns) {
    const group = groups.find((members) => members[0].origin === column.origin);
    if (group) group.push(column);
    else groups.push([column]);
  }
  return groups;
}

/** The combinations that columns of one origin can take. */
export function jointDomain(columns: readonly ColumnEstimate[]): number {
  const product = columns.reduce((combinations, { domain }) => combinations * domain, 1);
  return Math.max(Math.min(product, columns[0].origin.rows), 1);
}

/** The number of different combinations of the columns in `rows` rows. */
export function distinctRows(columns: readonly ColumnEstimate[], rows: number): number {
  const origins = byOrigin(columns);
  let combinations = 1;
  for (const related of origins) {
    const surviving = related.reduce((least, { distinct, domain }) => Math.min(least, distinct / domain), 1);
    const atLeast = related.reduce((most, { distinct }) => Math.max(most, distinct), 1);
    const hasNull = related.some(({ nullFraction }) => nullFraction > 0);
    combinations = clampRows(combinations * (Math.max(jointDomain(related) * surviving, atLeast) + Number(hasNull)));
  }
  // Independent columns fill their combinations at random, so some are drawn twice.
  const drawn = origins.length > 1 ? -combinations * Math.expm1(-rows / combinations) : combinations;
  return clampRows(Math.min(drawn, rows));
}
